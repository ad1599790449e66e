import csv
import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest

from ecga.plot import linkage, style
from ecga.plot.__main__ import main
from ecga.plot.directory import figures

SETTING = {"problem": "trap", "length": 10, "search": "exact", "schema": 1}


def write(path, rows):
    path.parent.mkdir(exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(SETTING | rows[0]))
        writer.writeheader()
        writer.writerows(SETTING | row for row in rows)


def run(**cells):
    return {
        "run": 1,
        "requested_population": "",
        "solved": "true",
        "generations": 4,
        "evaluations": 500,
        "seconds": 2,
        "model_seconds": 1,
        "history": "[[1,3],[500,10]]",
        "groups": "[[0,1],[2]]",
        "status": "ok",
    } | cells


def draw(directory):
    with style.house_style():
        return {name: figure for name, figure in figures(directory) if figure}


def legend(axes):
    return [text.get_text() for text in axes.get_legend().get_texts()]


def curves(axes):
    """Lines with markers. Intervals and fits have none."""
    return [line.get_xydata().tolist() for line in axes.lines if line.get_markevery()]


def test_scaling_fits_the_solved_lengths_and_skips_failed_runs(tmp_path):
    rows = [run(length=n, evaluations=3 * n**2 + off) for n in (10, 20, 40) for off in (-9, 9)]
    rows += [run(length=80, solved="false"), run(length=160, status="failed", evaluations="")]
    write(tmp_path / "runs.csv", rows)
    axes = draw(tmp_path)["scaling"].axes[0]
    assert curves(axes) == [[[10, 300], [20, 1200], [40, 4800], [80, 500]]]
    assert legend(axes) == ["exact: exponent 2.00"]
    assert (axes.get_xscale(), axes.get_yscale()) == ("log", "log")


def test_speedup_is_for_one_model_over_the_reference(tmp_path):
    slow = run(search="reference", model_seconds=60, generations=3)
    write(tmp_path / "runs.csv", [slow, run(), run(search="gm", generations=8), run(length=20)])
    axes = draw(tmp_path)["speedup"].axes[0]
    assert curves(axes) == [[[10, 80]], [[10, 160]]]
    assert legend(axes) == ["exact", "gm"]


def test_success_is_the_share_solved_by_each_population(tmp_path):
    outcomes = [(100, "false"), (100, "true"), (200, "true")]
    write(tmp_path / "runs.csv", [run(requested_population=n, solved=s) for n, s in outcomes])
    assert curves(draw(tmp_path)["success"].axes[0]) == [[[100, 0.5], [200, 1]]]


def test_optimisers_are_named_without_their_own_defaults(tmp_path):
    rivals = [("run", "exact", 16), ("ga", "", 2), ("solve", "", "")]
    rows = [
        run(optimiser=name, search=search, tournament=size, length=n, best_fitness=n, sense="min")
        for name, search, size in rivals
        for n in (10, 20)
    ]
    write(tmp_path / "runs.csv", rows)
    drawn = draw(tmp_path)
    assert "speedup" not in drawn
    assert [text.split(":")[0] for text in legend(drawn["scaling"].axes[0])] == [
        "GA",
        "ECGA",
        "solve",
    ]
    axes = drawn["outcomes"].axes[1]
    assert [line.get_xydata().tolist() for line in axes.lines] == 3 * [[[2, 20]]]
    assert axes.get_ylabel() == "Fitness (lower is better)"


@pytest.mark.parametrize(("second", "shown"), [("x.cnf", "b/x.cnf"), ("y.cnf", "y.cnf")])
def test_files_make_no_series_and_show_their_paths_only_as_namesakes(tmp_path, second, shown):
    files = [("a", "x.cnf", 10), ("b", second, 20)]
    write(tmp_path / "runs.csv", [run(problem=f, path=f"{d}/{f}", length=n) for d, f, n in files])
    drawn = draw(tmp_path)
    assert "scaling" not in drawn
    assert drawn["convergence"].axes[1].get_title("left") == f"{shown}, 20 bits"


@pytest.mark.parametrize(("last", "scale"), [(5, "linear"), (1e-9, "log"), (0, "symlog")])
def test_a_fitness_that_falls_towards_zero_gets_a_logarithmic_axis(tmp_path, last, scale):
    values = ["", 100, last or 1e-9, last]
    rows = [
        {"generation": g, "evaluations": g + 1, "best_fitness": value, "sense": "min"}
        for g, value in enumerate(values)
    ]
    write(tmp_path / "generations.csv", rows)
    (figure,) = draw(tmp_path).values()
    assert [y for _, y in curves(figure.axes[0])[0]] == values[1:]
    assert figure.axes[0].get_yscale() == scale
    assert not any("$" in label.get_text() for label in figure.axes[0].get_yticklabels())


def test_a_bisection_shows_the_commands_own_fit(tmp_path):
    needs = [(20, 4, 100), (80, 16, 800), (320, 64, "")]
    rows = [{"length": n, "blocks": m, "population": p, "evaluations": p} for n, m, p in needs]
    write(tmp_path / "summary.csv", rows)
    fit = {"coefficient": 1, "exponent": 1.49, "exponent_low": 1.4, "exponent_high": 1.6}
    write(tmp_path / "fits.csv", [{"quantity": "population"} | fit])
    figure = draw(tmp_path)["scaling"]
    assert legend(figure.axes[0]) == [
        "exact: exponent 1.49 (1.40 to 1.60)",
        "m log m for m blocks: exponent 1.50",
    ]
    assert any("no population found for 1 of 3" in text.get_text() for text in figure.texts)


def test_a_comparison_shows_means_by_generation_and_whole_runs(tmp_path):
    model = {"search": "gm", "generation": 1, "blocks": 4, "cost_above_exact": 5, "seconds": 1}
    rows = [model | {"run": r, "blocks_found": r, "identical": r == 1} for r in (1, 2)]
    write(tmp_path / "models.csv", rows)
    write(tmp_path / "bisect/summary.csv", [{"population": 700, "evaluations": 9000}])
    drawn = draw(tmp_path)
    panels = {axes.get_title("left"): curves(axes) for axes in drawn["accuracy"].axes}
    assert panels["True blocks found"] == [[[1, 0.375]]]
    assert panels["Identical to the exact model"] == [[[1, 0.5]]]
    assert [axes.patches[0].get_width() for axes in drawn["whole-runs"].axes] == [700, 9000]


def test_the_linkage_matrix_is_the_share_of_models_that_link_a_pair(tmp_path):
    progress = {"length": 4, "evaluations": 1, "best_fitness": 1, "population_best": 1}
    models = [[], [[0, 2], [1, 3]], [[0, 2], [1], [3]]]
    rows = [progress | {"generation": g, "groups": json.dumps(m)} for g, m in enumerate(models)]
    write(tmp_path / "generations.csv", rows)
    plain, by_group = (axes.images[0].get_array() for axes in draw(tmp_path)["linkage"].axes[:2])
    assert plain.tolist() == [[0, 0, 1, 0], [0, 0, 0, 0.5], [1, 0, 0, 0], [0, 0.5, 0, 0]]
    assert by_group.tolist() == [[0, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 0.5], [0, 0, 0.5, 0]]


def test_a_long_strings_matrix_stays_small_and_keeps_each_link():
    cells = linkage.matrix(linkage.count_pairs(Counter({(0, 49_999): 3})), range(50_000))
    assert cells.shape == (250, 250)
    assert (cells[0, -1], cells[-1, 0], cells.sum()) == (3, 3, 6)


def test_users_text_stays_text(tmp_path):
    names = {"'=1+1": "=1+1", "_mine": "_mine", '$\\x$, "b"': '$\\x$, "b"', "<a>\x01&": "<a> &"}
    rows = [run(problem=p, length=n, history="", groups="") for p in names for n in (10, 20)]
    write(tmp_path / "runs.csv", rows)
    assert main([str(tmp_path), "--quiet"]) == 0
    texts = list(ElementTree.parse(tmp_path / "scaling.svg").getroot().itertext())
    for name in names.values():
        assert any(text.startswith(f"{name}: exponent") for text in texts)
    assert (tmp_path / "scaling.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"groups": "[[0,10]]"}, "line 2: groups is '[[0,10]]', but the variables are 0 to 9"),
        ({"groups": "[[0,1],[2"}, "line 2: groups"),
        ({"history": "[[1]]"}, "line 2: history"),
        ({"status": "failed"}, "no finished results"),
    ],
)
def test_bad_rows_get_one_line_and_no_figure(tmp_path, capsys, cells, message):
    write(tmp_path / "runs.csv", [run(**cells)])
    assert main([str(tmp_path)]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert [path.name for path in tmp_path.iterdir()] == ["runs.csv"]


def test_a_directory_without_results_is_refused(tmp_path, capsys):
    assert main([str(tmp_path)]) == 2
    assert "holds none of" in capsys.readouterr().err


def test_without_matplotlib_it_says_what_to_install(tmp_path):
    package = Path(__file__).parents[2] / "python"
    ended = subprocess.run(
        [sys.executable, "-S", "-m", "ecga.plot", tmp_path],
        env=os.environ | {"PYTHONPATH": str(package)},
        capture_output=True,
        text=True,
    )
    assert ended.returncode == 1
    assert ended.stderr.endswith("-m pip install matplotlib\n")
