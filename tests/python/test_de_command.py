import json
import signal
import statistics

import pytest

SMALL = ("de", "--dimension", 5, "--population", 20, "--seed", 1)


def outcome(result):
    return [
        (run["best_solution"], run["best_fitness"], run["evaluations"]) for run in result["runs"]
    ]


def test_each_run_of_the_published_case_has_its_own_evaluations(ecga):
    result = ecga.json(
        *("de", "--dimension", 101, "--population", 100, "--weight", 0.5, "--crossover", 0.9),
        *("--max-evaluations", 100_000, "--runs", 5, "--bounds", "-100,100", "--seed", 1),
    )
    runs = result["runs"]
    assert [run["evaluations"] for run in runs] == [100_000] * 5
    assert (result["evaluations"], result["total_evaluations"]) == (100_000, 500_000)
    values = [run["best_fitness"] for run in runs]
    assert len(set(values)) == 5
    assert 3 < result["median_fitness"] == statistics.median(values) < 12
    assert result["best_fitness"] == min(values)
    assert sum(x * x for x in result["best_solution"]) == pytest.approx(min(values))
    assert all(0 < run["seconds"] <= result["seconds"] for run in runs)


def test_bounds_may_differ_by_coordinate(ecga):
    result = ecga.json("de", "--dimension", 2, "--bounds", "-5,-1, 2,3", "--seed", 1)
    assert result["best_solution"] == pytest.approx([-1, 2])
    assert (result["stop_reason"], result["solved"], result["runs"]) == ("converged", None, None)


def test_a_source_file_is_minimised(ecga, tmp_path):
    (tmp_path / "mine.cpp").write_text(
        "ECGA_FUNCTION double fitness(ecga::Reals x) {"
        " return (x[0] - 1) * (x[0] - 1) + (x[1] + 2) * (x[1] + 2) + 3; }"
    )
    ecga.environment["XDG_CACHE_HOME"] = str(tmp_path)
    words = ("de", "--fitness", "mine.cpp", "--dimension", 2, "--seed", 1)
    assert "needs --dimension D and --bounds" in ecga.refusal(*words)
    result = ecga.json(*words, "--bounds", "-5,5")
    assert result["best_solution"] == pytest.approx([1, -2], abs=1e-5)


def test_the_log_has_every_generation_and_changes_nothing(ecga, tmp_path):
    words = (*SMALL, "--runs", 2, "--max-generations", 30)
    assert outcome(ecga.json(*words, "--log", "log")) == outcome(ecga.json(*words))
    lines = [json.loads(line) for line in (tmp_path / "log").read_text().splitlines()]
    assert [line["generation"] for line in lines] == list(range(31))


def test_resuming_needs_no_other_flag(ecga):
    words = (*SMALL, "--problem", "ackley", "--strategy", "shade", "--bounds", "-3,7", "--runs", 3)
    ecga.json(*words, "--max-generations", 10, "--checkpoint", "saved")
    resumed = ecga.json("de", "--resume", "saved", "--max-generations", 40)
    assert outcome(resumed) == outcome(ecga.json(*words, "--max-generations", 40))
    assert "bounds" in ecga.refusal("de", "--resume", "saved", "--bounds", "-3,8")


def test_an_interrupt_still_prints_the_best(ecga):
    process = ecga.start(*SMALL, "--target", -1, "--max-seconds", 60, "--json")
    process.stderr.readline()
    process.send_signal(signal.SIGINT)
    out, _ = process.communicate()
    assert (process.returncode, json.loads(out)["stop_reason"]) == (130, "interrupted")


def test_the_summary_counts_the_runs_that_were_solved(ecga):
    out, _ = ecga.end(*SMALL, "--runs", 3, "--target", 1)
    assert "3, 3 solved; best " in out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--bounds", "5,-5"), "--bounds: the bounds 5,-5 are reversed"),
        (("--bounds", "-inf,5"), "'-inf' is not a finite number"),
        (("--bounds", "5"), "must come in pairs"),
        (("--population", 3), "rand/1/bin needs at least 4 vectors"),
        (("--strategy", "rand1bin"), "rand/1/bin"),
        (("--problem", "rastrigan"), "rastrigin"),
        (("--population", "1e6", "--memory-limit", "1M"), "is available"),
    ],
)
def test_bad_options_get_one_clear_line(ecga, words, message):
    assert message in ecga.refusal("de", *words)
