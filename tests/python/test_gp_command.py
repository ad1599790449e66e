import csv
import json
import re
import shlex
import signal

import pytest
from gp_support import QUICK, flags, measurements, outcome, with_a_pole, write_table

from ecga.plot import settings

TABLE = ("--data", "t.csv", "--target-column", "y")
TREE = (*flags(QUICK["tree"]), "--seed", 1)
methods = pytest.mark.parametrize("method", QUICK)


@pytest.fixture(autouse=True)
def table(tmp_path):
    return write_table(tmp_path / "t.csv", measurements())


def rows_in(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_the_summary_gives_the_formula_and_both_errors(ecga):
    result = ecga.json("gp", *TABLE, *TREE)
    out, err = ecga.end("gp", *TABLE, *TREE)
    rows = dict(re.split(r"  +", line, maxsplit=1) for line in out.splitlines())
    assert rows["formula"] == f"y = {result['formula']}"
    assert rows["inputs"] == ", ".join(map(repr, result["inputs"]))
    assert rows["size"] == f"{result['formula_size']} nodes"
    for label, error, r2, count in [
        ("training error", "best_fitness", "r2", 48),
        ("held-out error", "held_out_error", "held_out_r2", 12),
    ]:
        words = f"{result[error]:.6g}, the mean square over {count} rows; R² {result[r2]:.6g}"
        assert rows[label] == words
    assert " a second" in rows["operations"]
    assert re.search(r"generation 12  best \S+  held out \S+  size \d+", err)


def test_the_summary_of_a_multiplexer_counts_wrong_cases(ecga):
    out, _ = ecga.end("gp", "--problem", "multiplexer-6", "--seed", 1)
    assert "0 of 64 cases are wrong" in out


def test_every_option_has_a_flag_and_may_come_from_a_config_file(ecga, tmp_path):
    options = {"population": 40, "max_size": 21, "parsimony": 0.01, "tune": 2, "patience": 9}
    options |= {"tournament": 3, "crossover": 0.5, "mutation": 0.25, "max_generations": 2}
    lines = [f"{name} = {value}" for name, value in options.items()]
    lines += ["data = t.csv", "target_column = y", "functions = +, *, sin", "scaling = off"]
    (tmp_path / "gp.cfg").write_text("\n".join([*lines, "ignore-columns = c", "held_out = 0.5"]))
    result = ecga.json("gp", "--config", "gp.cfg", "--engine", "interpreter")
    options |= {"functions": ["add", "mul", "sin"], "scaling": False, "inputs": ["a", "b"]}
    del options["max_generations"]
    assert {name: result[name] for name in options} == options
    assert len(result["held_out_rows"]) == 30
    linear = ecga.json("gp", "--method", "linear", "--step", 0.01, "--max-generations", 1)
    assert (linear["step"], linear["tournament"]) == (0.01, None)


def test_the_split_follows_its_own_seed(ecga):
    def held(*words):
        return ecga.json("gp", *TABLE, "--max-generations", 0, *words)["held_out_rows"]

    assert held("--seed", 1) == held("--seed", 2) != held("--split-seed", 1)
    assert held("--held-out", 0) == []


def test_a_table_as_a_spreadsheet_saves_it_gives_the_same_run(ecga, tmp_path, table):
    lines = table.read_text().replace(",", ";").replace(".", ",").splitlines()
    notes = ['"note; or, remark"', *(f'"row {i}"' for i in range(1, len(lines)))]
    text = "".join(f"{line};{note}\r\n" for line, note in zip(lines, notes, strict=True))
    (tmp_path / "saved.csv").write_bytes(text.encode("utf-8-sig"))
    saved = ("--data", "saved.csv", "--target-column", "y", "--ignore-columns", notes[0])
    assert outcome(ecga.json("gp", *saved, *TREE)) == outcome(ecga.json("gp", *TABLE, *TREE))


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        ("a,mass,y\n1,2,3\n4,heavy,6\n7,8,9\n", ["line 3", "'mass'", "'heavy'"]),
        ("a,mass,y\n1,2,3\n4,,6\n7,8,9\n", ["line 3", "'mass'", "empty"]),
        ("a,mass,z\n1,2,3\n4,5,6\n7,8,9\n", ["target column 'y'", "mass"]),
        ("a,mass,y\n1,2,3\n4,1e300,6\n7,8,9\n", ["'mass'", "32-bit"]),
        ("a,y\n1,2\n", ["too few"]),
        ("a,b,y\n1,2,3\n4,5,\n7,8,9\n", ["empty: fill it in, or remove the row\n"]),
        ("a,b,y\n1,2,3\n4,5,tall\n7,8,9\n", ["correct it, or remove the row\n"]),
        ("a,b,y\n1,2,no\n4,5,yes\n7,8,no\n", ["write the column as numbers\n"]),
        ("a,y\n1,2\n,5\n7,8\n", ["empty: fill it in, or remove the row\n"]),
        ("a,b,c,y\nu,1,2,no\nv,4,5,yes\n", ["--ignore-columns a\n"]),
        ("x,2019,z\n1,2,3\n4,5,6\n", ["line 1", "'2019' passes for data: put a letter"]),
    ],
)
def test_a_fault_in_the_table_is_named(ecga, table, text, phrases):
    table.write_text(text)
    message = ecga.refusal("gp", *TABLE)
    assert [phrase for phrase in ["'t.csv'", *phrases] if phrase not in message] == [], message


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--data", "t.csv"), "with --target-column; the columns are 'a', 'b', 'c', 'y'"),
        (("t.csv",), "a file goes after --data"),
        (("--data", "t.csv", "--target", "y"), "--target: 'y' is not an error"),
        (("--data", "missing.csv", "--target", "y"), "--target-column"),
        (("--data", "missing.csv", "--target-column", "y"), "'missing.csv'"),
        ((*TABLE, "--ignore-columns", "d"), "'d'"),
        ((*TABLE, "--ignore-columns", "a,y"), "'y' is among those to ignore"),
        ((*TABLE, "--ignore-columns", '"a'), "not closed"),
        ((*TABLE, "--held-out", 20), "--held-out"),
        ((*TABLE, "--problem", "pagie"), "--problem: it does not go with --data"),
        ((*TABLE, "--log", "t.csv"), "not a log"),
        (("--held-out", 0.5), "--held-out: it needs --data"),
        (("--problem", "sextik"), "'sextic'"),
        (("--problem", "pagie", "--cases", 10), "square"),
        (("--method", "lineer"), "'linear'"),
        (("--functions", "add,tan"), "'tan'"),
        (("--scaling", "maybe"), "--scaling"),
        (("--method", "linear", "--engine", "ptx"), "GPU"),
    ],
)
def test_bad_options_get_one_clear_line(ecga, words, message):
    assert message in ecga.refusal("gp", *words)


def test_other_commands_hint_at_their_flags_too(ecga):
    assert "a file goes after --file," in ecga.refusal("solve", "a.cnf")
    sweep = ("sweep", "--optimiser", "gp")
    assert "--data" in ecga.refusal(*sweep, "t.csv")
    assert "--target-column" in ecga.refusal(*sweep, "--data", "t.csv", "--target", "y")


def test_the_advice_to_ignore_columns_can_be_pasted(ecga, table):
    write_table(table, measurements() | {n: ["text"] * 60 for n in ("p, q", "it's", '5" nail')})
    advice = shlex.split(ecga.refusal("gp", *TABLE).partition("out with ")[2])
    assert ecga.json("gp", *TABLE, *TREE, *advice)["inputs"] == ["a", "b", "c"]


def test_a_header_may_hold_numbers_beside_a_target_that_is_a_word(ecga, table):
    plain = ecga.json("gp", *TABLE, *TREE)
    write_table(table, dict(zip(["a", 2019, 2020, "y"], measurements().values(), strict=True)))
    result = ecga.json("gp", *TABLE, *TREE)
    assert result["inputs"] == ["a", "2019", "2020"]
    assert (result["cases"], result["r2"]) == (plain["cases"], pytest.approx(plain["r2"]))
    assert "'2020' passes for data" in ecga.refusal("gp", *TABLE[:3], 2020)
    assert "'2019' passes for data" in ecga.refusal("gp", *TABLE[:2], "--ignore-columns", 2019)


def test_a_formula_that_is_not_finite_on_a_held_out_row_is_reported(ecga, table):
    write_table(table, with_a_pole(ecga.json("gp", *TABLE, *TREE)["held_out_rows"][0]))
    words = (*TABLE, *TREE, "--functions", "log,add", "--quiet")
    out, err = ecga.end("gp", *words)
    assert re.search("held-out error +not finite: ", out)
    assert "warning: the formula is not finite on some held-out row" in err
    out, same = ecga.end("gp", *words, "--json")
    assert (json.loads(out)["held_out_error"], same) == (None, err)

    sweep = ("sweep", "--optimiser", "gp", *words, "--runs", 2)
    assert "2 ended in a formula that is not finite" in ecga.end(*sweep)[0]
    (row,) = json.loads(ecga.end(*sweep, "--json")[0])["summary"]
    assert (row["mean_held_out_error"], row["held_out_not_finite"]) == (None, 2)


def test_the_log_and_its_table_keep_the_formula_as_text(ecga, tmp_path, table):
    columns = measurements()
    write_table(table, {"a": columns["a"], "y": -7 - 2.5 * columns["a"]})
    ecga.json("gp", *TABLE, *TREE, "--out", "d")
    line = json.loads((tmp_path / "d/generations.jsonl").read_text().splitlines()[-1])
    assert line["formula"].startswith("-")
    assert rows_in(tmp_path / "d/generations.csv")[-1]["formula"] == "'" + line["formula"]


def test_a_sweep_names_and_shows_both_errors(ecga, tmp_path):
    sweep = ("sweep", "--optimiser", "gp", *TABLE, *TREE, "--tournament", "3,5", "--runs", 2)
    out, _ = ecga.end(*sweep, "--out", "d", "--plot")
    errors = [float(row["held_out_error"]) for row in rows_in(tmp_path / "d/runs.csv")]
    mean = (errors[0] + errors[1]) / 2
    first = dict(
        zip(*(re.split("  +", line.strip()) for line in out.splitlines()[:2]), strict=True)
    )
    assert float(first["mean held-out error"]) == pytest.approx(mean)
    summary = ecga.json(*sweep, "--out", "d")["summary"][0]
    assert summary["mean_held_out_error"] == pytest.approx(mean)
    assert float(first["mean training error"]) == pytest.approx(summary["mean_fitness"])
    drawing = (tmp_path / "d/outcomes.svg").read_text()
    assert "Training error" in drawing
    assert "Held-out error" in drawing
    assert "held-out error" not in ecga.end(*sweep, "--held-out", 0)[0]


@methods
def test_resuming_needs_no_other_flag(ecga, tmp_path, method):
    words = ("gp", *TABLE, "--ignore-columns", "c", "--held-out", 0.3, "--split-seed", 5)
    words += ("--functions", "+,*,exp", "--patience", 4, "--seed", 1)
    ecga.json(*words, *flags(QUICK[method] | {"max_generations": 5}), "--checkpoint", "saved")
    whole = ecga.json(*words, *flags(QUICK[method]))
    ecga.directory = tmp_path / "elsewhere"
    ecga.directory.mkdir()
    resumed = ecga.json("gp", "--resume", "../saved", "--max-generations", whole["generations"])
    assert outcome(resumed) == outcome(whole)


def test_resuming_says_that_the_table_has_changed(ecga, table):
    ecga.json("gp", *TABLE, *TREE, "--checkpoint", "saved")
    assert "population" in ecga.refusal("gp", "--resume", "saved", "--population", 64)
    write_table(table, measurements(seed=1))
    assert "t.csv' as it was then, and that has changed" in ecga.refusal("gp", "--resume", "saved")


def test_an_interrupt_still_prints_the_best(ecga):
    process = ecga.start("gp", *TABLE, "--max-seconds", 60, "--json")
    process.stderr.readline()
    process.send_signal(signal.SIGINT)
    result = json.loads(process.communicate()[0])
    assert (process.returncode, result["stop_reason"]) == (130, "interrupted")
    assert result["formula"]


def test_names_stay_text_in_every_output(ecga, tmp_path):
    target = '=$x^2$, "<b>" \x1b[2J'
    names = ["@a", "b\x1b[2J", "c", target]
    write_table(tmp_path / "t.csv", dict(zip(names, measurements().values(), strict=True)))
    words = ("gp", "--data", "t.csv", "--target-column", target, *TREE)
    out, err = ecga.end(*words, "--log", "log", "--out", "d", "--plot", "--ioh", "ioh")
    assert "\x1b" not in out + err
    assert "'=$x^2$, \"<b>\" \\x1b[2J' = " in out
    lines = [json.loads(line) for line in (tmp_path / "log").read_text().splitlines()]
    assert [(line["generation"], line["target_column"]) for line in lines] == [
        (generation, target) for generation in range(13)
    ]
    assert rows_in(tmp_path / "d/generations.csv")[0]["target_column"].startswith("'=$x^2$")
    drawing = (tmp_path / "d/convergence.svg").read_text()
    assert "held-out rows" in drawing
    assert "<b>" not in drawing
    assert "\x1b" not in drawing
    (index,) = tmp_path.glob("ioh/*/*.json")
    assert json.loads(index.read_text())["scenarios"][0]["runs"][0]["best"]["x"] == []


def test_a_sweeps_row_is_the_run_of_the_command(ecga, tmp_path):
    common = (*TABLE, "--population", 36, "--max-generations", 4)
    lists = ("--method", "tree,linear", "--tournament", "3,5", "--split-seed", "1,2")
    sweep = ("sweep", "--optimiser", "gp", *common, *lists, "--out", "d")
    assert ecga.json(*sweep, "--runs", 1)["new_runs"] == 6
    assert ecga.json(*sweep, "--runs", 2)["new_runs"] == 6
    for row in rows_in(tmp_path / "d/runs.csv")[::5]:
        own = {
            name: row[name] for name in ("method", "tournament", "split_seed", "seed") if row[name]
        }
        alone = ecga.json("gp", *common, *flags(own))
        assert row["formula"].removeprefix("'") == alone["formula"]
        assert float(row["held_out_error"]) == alone["held_out_error"]
    grid = json.loads((tmp_path / "d/manifest.json").read_text())["grid"]
    assert set(grid) - set(settings.SETTING) == {"runs"}

    write_table(tmp_path / "t.csv", measurements(seed=1))
    assert "'t.csv' has changed" in ecga.refusal(*sweep, "--runs", 3)


def test_a_sweep_takes_lists_of_built_in_problems(ecga):
    sweep = ("sweep", "--optimiser", "gp", "--population", 16, "--max-generations", 1, "--runs", 1)
    result = ecga.json(*sweep, "--problem", "sextic,pagie", "--cases", "16,25")
    assert [(row["problem"], row["length"], row["cases"]) for row in result["summary"]] == [
        ("sextic", 1, 16),
        ("sextic", 1, 25),
        ("pagie", 2, 16),
        ("pagie", 2, 25),
    ]
