import json
import shutil
from pathlib import Path

import pytest

SAMPLE = Path(__file__).parents[1] / "ga/version_1.checkpoint"
TRAP = ("--length", 40, "--tournament", 4, "--max-generations", 150)


@pytest.mark.parametrize("selection", ["tournament", "truncation", "rank", "roulette"])
@pytest.mark.parametrize("recombination", ["one-point", "two-point", "uniform"])
def test_every_pair_of_operators_solves_onemax(ecga, selection, recombination):
    result = ecga.json(
        *("ga", "--problem", "onemax", "--length", 65, "--population", 101, "--seed", 1),
        *("--selection", selection, "--recombination", recombination),
    )
    assert (result["solved"], result["best_solution"]) == (True, "1" * 65)
    assert result["evaluations"] == 101 + 100 * result["generations"]
    assert result["mutation"] == 1 / 65


@pytest.mark.parametrize("instance", [1, 2, 3])
def test_it_reaches_the_optimum_of_small_knapsacks(ecga, instance):
    problem = ("--problem", "knapsack", "--length", 50, "--instance-seed", instance)
    result = ecga.json("ga", *problem, "--tournament", 4, "--seed", 1)
    assert (result["solved"], result["stop_reason"]) == (True, "target")
    assert result["generations"] > 0
    again = ecga.json("evaluate", *problem, "--solution", result["best_solution"])
    assert again["fitness"] == result["best_fitness"]


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_two_point_crossover_solves_tight_traps_and_only_ecga_solves_shuffled_ones(ecga, seed):
    flags = ("ga", *TRAP, "--recombination", "two-point", "--seed", seed)
    assert ecga.json(*flags)["solved"]
    assert ecga.json(*flags, "--layout", "shuffled")["best_fitness"] <= 36
    assert ecga.json("run", "--length", 40, "--layout", "shuffled", "--seed", seed)["solved"]


def test_with_no_flags_it_stalls_on_the_trap_and_says_so(ecga):
    out, _ = ecga.end("ga", "--seed", 1)
    assert "550 bits" in out
    assert "not solved: no improvement for long" in out


def test_it_minimises_a_source_file_that_is_nan_in_places(ecga, tmp_path):
    (tmp_path / "mine.cpp").write_text(
        "double fitness(ecga::Bits x) {\n"
        "  double sum = 0;\n"
        "  for (int bit : x) sum -= 0.5 * bit;\n"
        '  return x[0] ? __builtin_nan("") : sum;\n'
        "}\n"
    )
    ecga.environment["XDG_CACHE_HOME"] = str(tmp_path)
    result = ecga.json(
        *("ga", "--fitness", "mine.cpp", "--length", 33, "--minimize", "--seed", 1),
        *("--selection", "roulette", "--population", 100),
    )
    assert (result["best_fitness"], result["best_solution"]) == (-16, "0" + "1" * 32)
    assert (result["solved"], result["stop_reason"]) == (None, "stalled")


def test_a_version_1_checkpoint_resumes_to_the_result_of_an_unbroken_run(ecga, tmp_path):
    shutil.copy(SAMPLE, tmp_path / "saved")
    resumed = ecga.json("ga", "--resume", "saved", "--max-generations", 9, "--log", "log")
    whole = ecga.json(
        *("ga", "--length", 35, "--population", 9, "--selection", "truncation"),
        *("--truncation", 0.7, "--recombination", "two-point", "--elite", 2),
        *("--seed", 4, "--max-generations", 9),
    )
    for field in ("population_hash", "best_solution", "evaluations", "mutation"):
        assert resumed[field] == whole[field]
    lines = (tmp_path / "log").read_text().splitlines()
    assert [json.loads(line)["generation"] for line in lines] == [6, 7, 8, 9]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--selection", "roulete"], "roulette"),
        (["--recombination", "twopoint"], "two-point"),
        (["--mutation", 1.5], "--mutation"),
        (["--population", 1], "--population"),
        (["--population", 10, "--elite", 10], "elite must be 0 to 9"),
        (["--truncation", 0.1], "needs --selection truncation"),
        (["--population", "1e9", "--memory-limit", "1G"], "but 1.0 GiB is available"),
    ],
)
def test_bad_options_get_one_line(ecga, flags, words):
    assert words in ecga.refusal("ga", *flags)
