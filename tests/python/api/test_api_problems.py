import pickle

import numpy as np
import pytest
from api_support import trap

import ecga
from ecga import problems


@pytest.mark.parametrize(
    ("kind", "name", "length"),
    [
        (problems.Trap, "trap", 20),
        (problems.OneMax, "onemax", 9),
        (problems.FoldedTrap, "folded-trap", 18),
        (problems.CyclicTrap, "cyclic-trap", 20),
        (problems.MixedTrap, "mixed-trap", 18),
        (problems.ScaledTrap, "scaled-trap", 20),
        (problems.Hiff, "hiff", 16),
    ],
)
def test_each_problem_of_the_suite_is_the_programs(cli, kind, name, length):
    problem = pickle.loads(pickle.dumps(kind(length, instance_seed=3)))
    flags = ("--problem", name, "--length", length, "--instance-seed", 3)
    fields = cli.json("run", *flags, "--max-generations", 0)
    assert (type(problem), problem.name, problem.sense) == (
        kind,
        fields["problem"],
        fields["sense"],
    )
    assert ecga.evaluate(problem, fields["best_solution"]) == fields["best_fitness"]


@pytest.mark.parametrize("count", [0, 1, 63, 64, 65, 200])
def test_rows_are_scored_in_order(count):
    rows = np.random.default_rng(1).random((count, 35)) < 0.8
    expected = trap(rows) if count else []
    assert np.array_equal(problems.Trap(35)(rows), expected)


def test_a_problem_describes_itself():
    problem = problems.Trap(6, order=3, layout="spread")
    assert (problem.length, problem.optimum, problem.true_groups) == (6, 6, [[0, 2, 4], [1, 3, 5]])


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: problems.Trap(7), "multiple of"),
        (lambda: problems.Trap(-5), "length must be a whole number"),
        (lambda: problems.Trap(10, layout="loose"), "layout"),
        (lambda: problems.Source("a.cpp"), "either length"),
        (lambda: problems.Trap(5)("1111"), r"shape \(5,\)"),
        (lambda: problems.Trap(5)("11x11"), "not 'x'"),
        (lambda: problems.Trap(5)([1, 1, 3, 1, 1]), "bit 2 is 3"),
        (lambda: ecga.evaluate(trap, "11111"), "one of ecga.problems"),
    ],
)
def test_a_bad_problem_or_solution_is_refused(attempt, words):
    with pytest.raises(ecga.InputError, match=words):
        attempt()
