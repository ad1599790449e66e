import csv
import signal

import pytest

PROBLEM = ("--length", 20, "--order", 4, "--layout", "shuffled")
COMPARE = ("compare", *PROBLEM, "--runs", 2, "--successes", 2, "--repeats", 2)


def test_the_json_the_csv_and_the_other_commands_agree(ecga, tmp_path):
    result = ecga.json(*COMPARE, "--search", "gm,reference", "--seed", 1, "--out", "d")
    exact, _, reference = result["searches"]
    assert exact["identical"] == reference["identical"] == reference["models"] > 0

    rows = list(csv.DictReader((tmp_path / "d/models.csv").read_text().splitlines()))
    assert [float(row["cost"]) for row in rows] == [model["cost"] for model in result["models"]]
    last = result["models"][-1]
    alone = ecga.json("run", *PROBLEM, "--seed", last["seed"], "--population", last["population"])
    assert (alone["generations"], len(alone["groups"])) == (last["generation"], last["group_count"])

    flags = ("--search", "exact,gm", "--runs", 2, "--repeats", 2, "--seed", 1)
    bisected = ecga.json("bisect", *PROBLEM, *flags)["summary"]
    assert [r["population"] for r in result["whole_runs"]] == [r["population"] for r in bisected]


def test_limits_cut_the_models_short_but_not_the_bisection(ecga):
    result = ecga.json(*COMPARE, "--max-generations", 1, "--seed", 1)
    assert {model["generation"] for model in result["models"]} == {1}
    assert [row["found"] for row in result["whole_runs"]] == [2, 2, 2]


def test_the_table_says_when_the_bisection_hit_its_limit(ecga):
    out, _ = ecga.end(*COMPARE, "--max-population", 20, "--seed", 1)
    assert "bits above exact" in out
    assert "hit the limit" in out


def test_a_directory_keeps_its_seed_and_refuses_another_comparison(ecga, tmp_path):
    flags = (*COMPARE, "--models-only", "--out", "d")
    first = ecga.json(*flags)
    assert first["whole_runs"] is None
    assert ecga.json(*flags)["seed"] == first["seed"]
    before = (tmp_path / "d/models.csv").read_bytes()
    assert "with tournament 16, not 8" in ecga.refusal(*flags, "--tournament", 8)
    assert "another command's results" in ecga.refusal("run", *PROBLEM, "--out", "d")
    assert (tmp_path / "d/models.csv").read_bytes() == before


@pytest.mark.parametrize("flags", [("--search", "exact,gn"), ("--population", 3), ("--runs", 0)])
def test_bad_options_leave_no_directory(ecga, tmp_path, flags):
    ecga.refusal("compare", *PROBLEM, *flags, "--out", "d")
    assert not (tmp_path / "d").exists()


@pytest.mark.parametrize(
    ("flags", "awaited", "message"),
    [
        (("--length", 500, "--search", "reference"), "seed", "Interrupted before"),
        ((*PROBLEM, "--runs", 100_000), "generation", "Interrupted. The tables"),
        ((*PROBLEM, "--runs", 1, "--repeats", 10_000), "bisections done", "Interrupted. Not every"),
    ],
)
def test_the_report_says_that_it_was_interrupted(ecga, flags, awaited, message):
    with ecga.start("compare", *flags, "--seed", 1) as process:
        next(line for line in process.stderr if awaited in line)
        process.send_signal(signal.SIGINT)
        out, _ = process.communicate()
    assert process.returncode == 130
    assert message in out
