import itertools
import math
import random
import sys

import pytest
from benchmarks.peers import instances, runs
from benchmarks.peers.optimisers import P3, Dsmga2
from benchmarks.peers.planted import Twister, planted_clauses
from benchmarks.peers.problems import Problem
from benchmarks.peers.runs import Run
from benchmarks.peers.table import Cell, Ratio, evaluation_ratio, markdown, time_ratio

CAPPED = Run(None, 20, capped=True)
CONVERGED = Run(None, 0.1)


def cell(evaluations, seconds):
    return Cell([Run(evaluations, seconds)])


@pytest.mark.parametrize("missed", [CAPPED, CONVERGED])
def test_a_run_that_missed_ranks_last_in_the_medians(missed):
    some = Cell([missed, Run(100, 3), Run(700, 1), Run(300, 2)])
    assert (some.evaluations, some.seconds) == (500, 2.5)
    assert some.text() == "500 / 2.5 (3/4)"


def test_half_the_runs_capped_leave_only_a_bound_on_the_time():
    half = Cell([CAPPED, Run(100, 4)])
    assert (half.evaluations, half.text()) == (math.inf, "over 12 s (1/2)")
    assert Cell([CONVERGED, Run(100, 4)]).text() == "unsolved (1/2)"


def test_seeds_are_skipped_only_when_most_have_missed():
    assert not Cell([CAPPED] * 5 + [Run(1, 1)]).settled(10)
    assert Cell([CAPPED] * 5 + [CONVERGED]).settled(10)
    assert not Cell([CAPPED]).settled(3)


def test_each_ratio_takes_its_own_best_peer():
    peers = [cell(100, 9), cell(400, 3), Cell([CAPPED])]
    assert evaluation_ratio(cell(50, 0.5), peers) == Ratio(0.5)
    assert time_ratio(cell(50, 0.5), peers) == Ratio(6)


def test_capped_peers_bound_the_time_ratio_and_give_none_for_evaluations():
    assert time_ratio(cell(50, 2), [Cell([CAPPED])]).text() == "over 10"
    assert evaluation_ratio(cell(50, 2), [Cell([CAPPED])]) is None


def summary(*rows):
    table = [
        (Problem("trap", length, instances.trap, {}, in_means=length < 2000), cells)
        for length, ours, peer in rows
        for cells in [{"ours": ours, "peer": peer}]
    ]
    return markdown(table, ["ours", "peer"], "ours").splitlines()[-2:]


def test_the_means_take_only_the_problems_that_count():
    counts, times = summary(
        (400, cell(800, 1), cell(100, 2)),
        (512, cell(100, 1), cell(100, 8)),
        (100, cell(100, 1), cell(800, 1000)),
        (2000, cell(9000, 1), cell(1, 1000)),
    )
    assert counts.endswith("on 3 problems: geometric mean 1, worst 8.")
    assert times.endswith("on 2 problems of 400 bits or more: geometric mean 4.")


def test_a_problem_that_we_miss_is_not_dropped_from_the_means():
    counts, times = summary((400, cell(1, 1), cell(9, 9)), (400, Cell([CAPPED]), cell(9, 9)))
    assert counts.endswith("geometric mean unsolved, worst unsolved.")
    assert times.endswith("geometric mean unsolved.")


def test_a_kept_run_is_read_as_the_present_cap_would_have_left_it(tmp_path):
    path = tmp_path / "runs/1.json"
    assert runs.load(path, 20) is None
    runs.save(CAPPED, path)
    assert (runs.load(path, 20), runs.load(path, 21)) == (CAPPED, None)
    runs.save(Run(7, 25), path)
    assert (runs.load(path, 20), runs.load(path, 30)) == (CAPPED, Run(7, 25))


def test_a_program_that_fails_is_an_error_and_not_a_missed_run(tmp_path):
    with pytest.raises(ChildProcessError, match=r"status 1 .*: broken"):
        runs.execute(sys.executable, ("-c", "raise SystemExit('broken')"), tmp_path, cap=5)


def test_only_a_peer_that_reached_the_optimum_has_evaluations(tmp_path):
    assert P3(tmp_path).evaluations("0.5\t1\n1\t4444\n") == 4444
    assert P3(tmp_path).evaluations("0.5\t1\n0.999994\t4444\n") is None
    assert Dsmga2(tmp_path).evaluations("+\n\n1.0  612.000000  512.000000 0\n") == 612
    assert Dsmga2(tmp_path).evaluations("-\n\n-nan  -nan  -nan 1\n") is None


@pytest.mark.parametrize("seed", range(3))
def test_the_optimum_of_a_chain_is_that_of_trying_every_string(seed):
    source = random.Random(seed)
    tables = [[source.randrange(100) for _ in range(8)] for _ in range(7)]
    sums = (
        sum(table[int("".join(bits[at : at + 3]), 2)] for at, table in enumerate(tables))
        for bits in itertools.product("01", repeat=9)
    )
    assert instances.chain_optimum(tables) == max(sums)


def test_the_twister_gives_the_value_that_the_cpp_standard_requires():
    twister = Twister(5489)
    assert [twister.below(2**32) for _ in range(10000)][-1] == 4123659995


def test_the_first_draws_satisfy_a_planted_formula():
    twister = Twister(3)
    hidden = {variable if twister.below(2) else -variable for variable in range(1, 31)}
    assert all(hidden.intersection(clause) for clause in planted_clauses(30, 128, seed=3))
