import json
import re

import pytest

VALUES = {
    "chromosome_length": 20,
    "seed": 0.25,
    "population_size": 2000,
    "probability_crossover": 1,
    "tournament_size": 8,
    "learn_MPM": "on",
    "stop_criteria": "allele_convergence",
    "stop_criteria_argument": 0,
    "report_pop": "off",
    "report_string": "on",
    "report_fitness": "on",
    "report_MPM": "on",
}
RUN = ("run", "--illigal", "params")
SAME = ("population_hash", "generations", "best_solution", "stop_reason", "solved")


def text_of(**changes):
    lines = [f"{name}   {value}" for name, value in (VALUES | changes).items()]
    return "\n".join(["Any title", "BEGIN", *lines[:8], "#", "# Reports", "#", *lines[8:], "END\n"])


def write(ecga, **changes):
    (ecga.directory / "params").write_text(text_of(**changes))


def outcome(ecga, *words):
    result = ecga.json(*words)
    return [result[name] for name in SAME]


def test_the_file_stands_for_flags_which_override_it(ecga):
    write(ecga, probability_crossover=0.5)
    names = ("length", "seed", "population", "crossover", "tournament")
    result = ecga.json(*RUN)
    assert [result[name] for name in names] == [20, 250_000_000, 2000, 0.5, 8]
    result = ecga.json(*RUN, "--length", 10, "--seed", 3, "--population", 99)
    assert [result[name] for name in names] == [10, 3, 99, 0.5, 8]


def test_each_stop_rule_is_the_originals(ecga):
    write(ecga, stop_criteria="found_optima")
    found = ecga.json(*RUN)
    assert (found["stop_reason"], found["solved"]) == ("target", True)
    write(ecga)
    converged = ecga.json(*RUN)
    assert (converged["stop_reason"], converged["solved"]) == ("converged", True)
    assert found["generations"] < converged["generations"] < 30
    write(ecga, stop_criteria="max_generations", stop_criteria_argument=30)
    limited = ecga.json(*RUN)
    assert (limited["stop_reason"], limited["generations"]) == ("max_generations", 30)
    assert "needs one" in ecga.refusal("run", "--until", "limit")


def test_a_run_past_the_optimum_never_restarts_and_still_stops_at_a_target(ecga):
    words = ("run", "--until", "converged", "--seed", 1)
    short = ecga.json(*words, "--order", 12, "--length", 48)
    assert (short["stop_reason"], short["solved"], short["restarts"]) == ("converged", False, 0)
    assert ecga.json(*words, "--length", 20, "--target", 18)["stop_reason"] == "target"


def test_found_optima_also_stops_where_all_strings_tie(ecga):
    write(ecga, stop_criteria="found_optima", population_size=200)
    words = (*RUN, "--problem", "folded-trap", "--length", 24, "--target", 1000)
    level, converged = ecga.json(*words), ecga.json(*words, "--until", "converged")
    assert level["stop_reason"] == "converged"
    assert level["generations"] < converged["generations"]


def test_without_learning_every_bit_stands_alone(ecga):
    write(ecga, learn_MPM="off")
    result = ecga.json(*RUN, "--max-generations", 2)
    assert (result["linkage"], result["groups"]) == ("off", [[bit] for bit in range(20)])
    assert len(ecga.json(*RUN, "--max-generations", 2, "--linkage", "on")["groups"]) < 20


def test_the_reports_agree_with_the_log_and_with_each_other(ecga):
    write(ecga, report_pop="on")
    out, _ = ecga.end(*RUN, "--log", "log", "--max-generations", 2)
    log = [json.loads(line) for line in (ecga.directory / "log").read_text().splitlines()]
    reports = out.split("-" * 60)[:-1]
    assert len(reports) == len(log) == 3
    for report, logged in zip(reports, log, strict=True):
        rows = re.findall(r"^([01]{20})   f= (\d+)$", report, re.MULTILINE)
        for bits, fitness in rows:
            ones = [bits[start : start + 5].count("1") for start in range(0, 20, 5)]
            assert int(fitness) == sum(5 if u == 5 else 4 - u for u in ones)
        best = max(rows, key=lambda row: int(row[1]))
        assert f"best chromosome : {best[0]}   f= {best[1]}\n" in report
        mean = float(re.search(r"avg fitness     : (.*)", report)[1])
        assert mean == pytest.approx(sum(int(fitness) for _, fitness in rows) / 2000)
        if logged["generation"] > 0:
            groups, cost = re.search(r"MPM: \[(.*)\], CC\(MPM\) = (.*)", report).groups()
            assert [list(map(int, g.split())) for g in groups.split("-")] == logged["groups"]
            assert float(cost) == pytest.approx(logged["cost"])


def test_reports_can_be_off_and_never_spoil_json(ecga):
    write(ecga)
    out, err = ecga.end(*RUN, "--json")
    assert err.count("MPM: [") == json.loads(out)["generations"]
    assert "generation " not in ecga.end(*RUN, "--report", "none")[0]
    write(ecga, report_MPM="off")
    assert "MPM" not in ecga.end(*RUN)[0]


@pytest.mark.parametrize("learning", ["on", "off"])
def test_a_checkpoint_does_not_need_the_file(ecga, learning):
    write(ecga, learn_MPM=learning)
    whole = outcome(ecga, *RUN)
    ecga.json(*RUN, "--checkpoint", "saved", "--max-generations", 1)
    (ecga.directory / "params").unlink()
    assert outcome(ecga, "run", "--resume", "saved", "--max-generations", 99) == whole


def test_the_file_may_be_saved_and_typed_in_other_ways(ecga):
    write(ecga)
    clean = outcome(ecga, *RUN)
    text = text_of(population_size="2e3  # even", learn_MPM="ON").replace("chromosome_length", "l")
    for contents in (
        text.replace("   ", "\t").replace("\n", " \r\n\r\n").encode("utf-16"),
        text.removeprefix("Any title\n").removesuffix("\nEND\n").encode("utf-8-sig"),
    ):
        (ecga.directory / "params").write_bytes(contents)
        assert outcome(ecga, *RUN) == clean


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "no line BEGIN"),
        (text_of(chromosome_length="1e12"), "line 3: chromosome_length must be a whole number"),
        (text_of(seed=7), "line 4: seed must be a number from 0 to 1, not '7'"),
        (text_of(seed=""), "line 4: seed needs a name and a value"),
        (text_of(learn_MPM="yes"), "line 8: learn_MPM must be on or off"),
        (text_of(stop_criteria="never"), "line 9: stop_criteria must be allele_convergence or"),
        (text_of(stop_criteria="max_generations", stop_criteria_argument=2.5), "line 10: "),
        (text_of().replace("seed   0.25\n", ""), "line 4: population_size stands where seed"),
        (text_of().replace("report_MPM   on\n", ""), "line 17: it ends before report_MPM"),
        (text_of(elitism="on"), "line 18: END must follow report_MPM"),
    ],
)
def test_a_faulty_file_is_refused_with_its_line(ecga, text, words):
    (ecga.directory / "params").write_text(text)
    assert words in ecga.refusal(*RUN)
