import csv

import pytest

SWEEP = ("sweep", "--problem", "onemax,hiff,trap", "--length", 16, "--runs", 1, "--seed", 1)


def settings_in(directory):
    rows = csv.DictReader((directory / "runs.csv").read_text().splitlines())
    return [(row["problem"], row["order"]) for row in rows]


def test_orders_multiply_only_the_problems_that_use_them(ecga, tmp_path):
    assert ecga.json(*SWEEP, "--order", 4, "--out", "d")["new_runs"] == 3
    assert ecga.json(*SWEEP, "--order", "4,2", "--out", "d", "--ioh", "ioh")["new_runs"] == 1
    expected = [("hiff", ""), ("onemax", ""), ("trap", "2"), ("trap", "4")]
    assert settings_in(tmp_path / "d") == expected
    assert list(tmp_path.glob("ioh/*/IOHprofiler_f2000_onemax-tight.json"))
    out, _ = ecga.end("merge", "d", "--out", "all")
    assert "4 runs finished, 0 failed and 0 missing" in out


@pytest.mark.parametrize(
    "problem", ["trap", "onemax", "folded-trap", "cyclic-trap", "mixed-trap", "scaled-trap", "hiff"]
)
def test_a_sweep_has_one_run_for_each_instance(ecga, problem):
    length = 16 if problem == "hiff" else 18
    flags = ("--problem", problem, "--length", length, "--max-generations", 0)
    instances = {ecga.json("run", *flags, "--order", order)["problem_name"] for order in (2, 3)}
    assert ecga.json("sweep", *flags, "--order", "2,3", "--runs", 1)["new_runs"] == len(instances)
