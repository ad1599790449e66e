import ast
import dataclasses
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from gp_support import (
    ON_CPU,
    QUICK,
    by_sympy,
    flags,
    measurements,
    outcome,
    with_a_pole,
    write_table,
)

import ecga

TREE = QUICK["tree"] | ON_CPU | {"seed": 1}
COLUMNS = measurements()
methods = pytest.mark.parametrize("method", QUICK)


@pytest.fixture
def table(tmp_path):
    return write_table(tmp_path / "t.csv", COLUMNS)


@methods
def test_results_and_progress_are_those_of_the_program(cli, tmp_path, table, method):
    options = QUICK[method] | {"target_column": "y", "seed": 1}
    seen = []
    result = dataclasses.asdict(ecga.gp(table, callback=seen.append, **options, **ON_CPU))
    fields = cli.json("gp", "--data", table, *flags(options), "--log", "log")
    assert result.keys() ^ fields.keys() == {"feasible", "repaired_solution"}
    shared = [n for n in result.keys() & fields.keys() if not n.endswith(("seconds", "bytes"))]
    assert {name: result[name] for name in shared} == {name: fields[name] for name in shared}

    lines = [json.loads(line) for line in (tmp_path / "log").read_text().splitlines()]
    for progress, line in zip(map(dataclasses.asdict, seen), lines, strict=True):
        assert progress.keys() - line.keys() == {"best_solution", "feasible"}
        assert all(progress[n] == line[n] for n in progress.keys() & line.keys() - {"seconds"})
    values = by_sympy(seen[-1].formula, COLUMNS) - COLUMNS["y"]
    assert seen[-1].held_out_error == pytest.approx(np.mean(values[result["held_out_rows"]] ** 2))


def test_a_file_a_frame_and_arrays_give_the_same_run(table):
    frame = pd.DataFrame(COLUMNS)
    whole = ecga.gp(str(table), target_column="y", **TREE)
    for result in [
        ecga.gp(frame.assign(note="text"), target_column="y", ignore_columns="note", **TREE),
        ecga.gp(frame[["a", "b", "c"]], frame["y"], **TREE),
        ecga.gp({name: list(cells) for name, cells in COLUMNS.items()}, target_column="y", **TREE),
    ]:
        assert outcome(vars(result)) == outcome(vars(whole))
    unnamed = ecga.gp(frame[["a", "b", "c"]].to_numpy(), frame[["y"]].to_numpy(), **TREE)
    assert (unnamed.best_fitness, unnamed.inputs) == (whole.best_fitness, ["x0", "x1", "x2"])
    assert pickle.loads(pickle.dumps(whole)).formula == whole.formula
    assert whole.formula in repr(whole)


def test_an_input_may_be_named_y():
    result = ecga.gp({"y": [1, 2, 3, 4]}, [2, 4, 6, 8], held_out=0, **TREE)
    assert (result.inputs, result.solved) == (["y"], True)


@methods
def test_thread_counts_agree(method):
    columns = measurements(rows=700)
    options = QUICK[method] | {"target_column": "y", "seed": 2, "backend": "cpu"}
    one, three = (ecga.gp(columns, threads=threads, **options) for threads in (1, 3))
    assert outcome(vars(one)) == outcome(vars(three))


def test_python_and_the_program_resume_each_other(cli, tmp_path):
    table = write_table(tmp_path / "t.csv", COLUMNS | {'d, "e"': COLUMNS["a"]})
    own = {
        "target_column": "y",
        "held_out": 0.25,
        "split_seed": 3,
        "ignore_columns": ['d, "e"', "c"],
    }
    whole = ecga.gp(table, **own, **TREE)
    ecga.gp(table, checkpoint=tmp_path / "saved", **own, **TREE | {"max_generations": 2})
    cli.json("gp", "--resume", "saved", "--max-generations", 6)
    resumed = ecga.gp(resume=tmp_path / "saved", max_generations=12, **ON_CPU)
    assert outcome(vars(resumed)) == outcome(vars(whole))


def test_a_built_in_problem_resumes_alone(tmp_path):
    ecga.gp("pagie", cases=25, checkpoint=tmp_path / "saved", **TREE | {"max_generations": 2})
    resumed = ecga.gp(resume=tmp_path / "saved", max_generations=12, **ON_CPU)
    assert outcome(vars(resumed)) == outcome(vars(ecga.gp(problem="pagie", cases=25, **TREE)))


def test_a_run_of_arrays_resumes_with_the_same_arrays_alone(tmp_path):
    x, y, saved = COLUMNS["a"], COLUMNS["y"], tmp_path / "saved"
    ecga.gp(x, y, held_out=0.5, checkpoint=saved, **TREE | {"max_generations": 2})
    with pytest.raises(ecga.InputError, match="of arrays"):
        ecga.gp(resume=saved, **ON_CPU)
    with pytest.raises(ecga.InputError, match="checkpoint of the problem"):
        ecga.gp(x, y + 1, resume=saved, **ON_CPU)
    resumed = ecga.gp(x, y, resume=saved, max_generations=12, **ON_CPU)
    assert outcome(vars(resumed)) == outcome(vars(ecga.gp(x, y, held_out=0.5, **TREE)))


def test_another_thread_runs_meanwhile_and_ctrl_c_keeps_the_best(python):
    out, _ = python("""
        import os, signal, threading, ecga
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            ecga.gp("pagie", target=-1, max_seconds=60, backend="cpu", threads=1)
        except KeyboardInterrupt as interrupt:
            print(interrupt.result.stop_reason, bool(interrupt.result.formula))
    """)
    assert out == "interrupted True\n"


def test_advice_about_a_file_names_a_keyword_that_works(table):
    write_table(table, COLUMNS | {"it's a\\b": ["text"] * 60})
    with pytest.raises(ecga.InputError, match="ignore_columns=") as caught:
        ecga.gp(table, target_column="y", **TREE)
    names = ast.literal_eval(str(caught.value).partition("ignore_columns=")[2])
    assert ecga.gp(table, target_column="y", ignore_columns=names, **TREE).inputs == list("abc")


def test_the_decimal_mark_settles_a_doubt_in_python_the_program_and_a_sweep(cli, tmp_path):
    path = tmp_path / "t.tsv"
    path.write_text("x\ty\n" + "".join(f"{x}\t{x + 0.125}\n" for x in range(1, 20)))
    with pytest.raises(ecga.InputError, match="give decimal='point' for decimals"):
        ecga.gp(path, target_column="y")
    saved = tmp_path / "ckpt"
    result = ecga.gp(path, target_column="y", decimal="point", checkpoint=saved, **TREE)
    assert result.formula == cli.json("gp", "--resume", saved)["formula"] == "x + 0.125"
    words = ("--data", path, "--target-column", "y", "--decimal", "comma", "--seed", 1)
    assert cli.json("gp", *words)["formula"] == "1000*x + 125"
    assert cli.json("sweep", "--optimiser", "gp", *words, "--runs", 1)["summary"][0]["solved"] == 1


def test_an_input_that_is_the_target_warns():
    frame = pd.DataFrame(COLUMNS)
    with pytest.warns(UserWarning, match="the input 'y' equals y") as caught:
        ecga.gp(frame, frame["y"], **TREE)
    assert caught[0].filename == __file__


def test_a_formula_that_is_not_finite_on_a_held_out_row_warns():
    held = ecga.gp(COLUMNS, target_column="y", **TREE).held_out_rows
    with pytest.warns(UserWarning, match="not finite on some held-out row"):
        result = ecga.gp(with_a_pole(held[0]), target_column="y", functions=["log", "add"], **TREE)
    assert result.held_out_error == np.inf


Y = [1, 2, 3]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "needs data"),
        ({"data": "sextik"}, "'sextic'"),
        ({"data": "missing.csv", "target_column": "y"}, "missing.csv"),
        ({"data": "missing.csv", "y": Y}, "y is for arrays"),
        ({"data": "sextic", "held_out": 0.5}, "held_out is for data"),
        ({"data": COLUMNS}, "target_column.*the columns are 'a', 'b', 'c', 'y'"),
        ({"data": COLUMNS, "y": "y"}, "give target_column='y'"),
        ({"data": "t.csv", "y": "y"}, "give target_column='y'"),
        ({"data": COLUMNS, "target": "y"}, "give target_column='y'"),
        ({"data": COLUMNS, "target_column": "z"}, "target column 'z'"),
        ({"data": COLUMNS, "target_column": 3}, "target_column must be text"),
        ({"data": COLUMNS, "target_column": "y", "ignore_columns": ["d"]}, "no column 'd'"),
        ({"data": COLUMNS, "target_column": "y", "ignore_columns": [0]}, "must hold names"),
        ({"data": COLUMNS, "target_column": "y", "y": COLUMNS["y"]}, "does not go with y"),
        ({"data": COLUMNS, "problem": "sextic"}, "problem does not go with data"),
        ({"data": [[1, 2], [3, "tall"], [5, 6]], "y": Y}, "row 1, column 'x1' is 'tall'"),
        ({"data": pd.DataFrame({"a": [1, None, 3]}), "y": Y}, "row 1, column 'a' is nan"),
        ({"data": pd.DataFrame({"a": ["1", "2", "3"]}), "y": Y}, "row 0, column 'a' is '1'"),
        ({"data": pd.DataFrame([[1, 2]] * 3, columns=["a", "a"]), "y": Y}, "named 'a'"),
        ({"data": Y, "y": [1, None, 3]}, "row 1, column 'y' is None"),
        ({"data": Y, "y": [1, 2]}, "length 3, but 'y' has 2"),
        ({"data": Y, "y": [[1, 2]] * 3}, "one value for each row"),
        ({"data": [1j, 2, 3], "y": Y}, "real numbers"),
        ({"data": np.ones((3, 1, 1)), "y": Y}, "rows and columns"),
        ({"data": np.ones((0, 2)), "y": []}, "rows"),
        ({"data": {}}, "no columns"),
        ({"data": "sextic", "functions": ["add", 3]}, "functions"),
        ({"data": "sextic", "scaling": "yes"}, "true or false"),
    ],
)
def test_bad_input_is_an_error_that_names_it(options, words):
    with pytest.raises(ecga.InputError, match=words):
        ecga.gp(**options, **ON_CPU)
