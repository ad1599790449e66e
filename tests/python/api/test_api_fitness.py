import gc
import threading
import weakref
from fractions import Fraction

import numpy as np
import pytest
from api_support import ON_CPU, Recorder, of_bits, onemax, outcome, trap

import ecga
from ecga.problems import Trap

SHORT = {**ON_CPU, "max_generations": 2}


def test_a_function_gives_the_run_of_the_same_problem_built_in():
    options = {"population": 700, "max_generations": 4, "target": 35, **ON_CPU}
    expected = outcome(ecga.run(Trap(35), **options))
    assert outcome(ecga.run(trap, length=35, **options)) == expected
    assert outcome(ecga.run(trap, 35, arrays=np, **options)) == expected
    assert outcome(ecga.run(lambda x: trap(x[None])[0], 35, per_row=True, **options)) == expected


@of_bits
@pytest.mark.parametrize("length", [1, 7, 8, 33, 257])
@pytest.mark.parametrize("minimize", [False, True])
def test_the_best_and_the_count_are_those_of_all_calls(optimise, length, minimize):
    weights = np.random.default_rng(1).integers(-1000, 1000, length) / 8
    fitness = Recorder(lambda rows: rows @ weights)
    result = optimise(fitness, length=length, minimize=minimize, **SHORT)
    values = fitness.rows @ weights
    assert result.evaluations == len(values)
    assert result.best_fitness == (values.min() if minimize else values.max())
    assert result.best_fitness == fitness(result.best_solution[None])[0]
    assert (fitness.rows.dtype, fitness.rows.max()) == (np.uint8, 1)


@of_bits
def test_a_fitness_may_keep_its_array_or_change_it(optimise):
    def vandal(rows):
        values = trap(rows)
        rows[:] = 7
        return values

    kept = Recorder(trap)
    assert outcome(optimise(kept, 20, **SHORT)) == outcome(optimise(vandal, 20, **SHORT))
    gc.collect()
    assert len(kept.batches) > 1
    assert np.array_equal(np.concatenate(kept.batches), kept.rows)


@of_bits
def test_a_fitness_is_called_on_the_callers_thread(optimise):
    threads = set()

    def fitness(rows):
        threads.add(threading.get_ident())
        return trap(rows)

    optimise(fitness, 50, **SHORT | {"threads": 3})
    assert threads == {threading.get_ident()}


@of_bits
@pytest.mark.parametrize("minimize", [False, True])
def test_nan_never_wins(optimise, minimize):
    worst = np.inf if minimize else -np.inf
    result = optimise(lambda x: np.where(x[:, 0], np.nan, worst), 9, minimize=minimize, **SHORT)
    assert (result.best_fitness, result.best_solution[0]) == (worst, 0)


@pytest.mark.parametrize(
    "form",
    [
        list,
        lambda values: values[:, None],
        lambda values: values.astype(np.float16),
        lambda values: values.astype(">i4"),
        lambda values: np.repeat(values, 2)[::2],
        lambda values: [Fraction(int(value)) for value in values],
    ],
)
def test_any_form_of_real_numbers_is_taken(form):
    expected = outcome(ecga.run(onemax, 12, **SHORT))
    assert outcome(ecga.run(lambda rows: form(onemax(rows)), 12, **SHORT)) == expected


def test_a_masked_value_never_wins():
    result = ecga.run(lambda x: np.ma.masked_greater(onemax(x), 6), 12, **SHORT)
    assert result.best_fitness == 6


@pytest.mark.parametrize(
    ("fitness", "per_row", "words"),
    [
        (lambda x: x.sum(), False, r"\(100,\), not shape \(\).*per_row=True"),
        (lambda x: x.sum(0), False, r"\(100,\), not shape \(8,\)"),
        (lambda x: x, False, r"not shape \(100, 8\)"),
        (lambda x: None, False, "not NoneType"),
        (lambda x: ["1"] * len(x), False, "not str"),
        (lambda x: x.sum(1) * 1j, False, "not complex128"),
        (lambda x: (row.sum() for row in x), False, "not generator"),
        (lambda x: [[1], [1, 2]], False, "unequal lengths"),
        (lambda x: x, True, r"one number, not shape \(8,\)"),
        (lambda x: None, True, "not NoneType"),
        (lambda x: "1", True, "not str"),
    ],
)
def test_a_wrong_shape_or_type_is_named(fitness, per_row, words):
    with pytest.raises(ecga.InputError, match=words):
        ecga.run(fitness, 8, per_row=per_row, population=100, **SHORT)


class SimulatorError(Exception):
    pass


@of_bits
@pytest.mark.parametrize("place", ["batch", "row", "callback"])
def test_an_exception_arrives_whole_and_ends_the_calls(optimise, place):
    thrown = SimulatorError("diverged", 42)
    calls = []

    def simulate(argument):
        calls.append(argument)
        if len(calls) == 2:
            raise thrown
        return None if place == "callback" else argument.sum(-1)

    fitness, callback = (trap, simulate) if place == "callback" else (simulate, None)
    with pytest.raises(SimulatorError) as caught:
        optimise(fitness, 50, per_row=place == "row", callback=callback, **ON_CPU)
    assert caught.value is thrown
    assert (caught.traceback[-1].name, len(calls)) == ("simulate", 2)


def test_a_failed_run_does_not_keep_its_fitness_alive():
    fitness = Recorder(lambda rows: 1 / 0)
    alive = weakref.ref(fitness)
    with pytest.raises(ZeroDivisionError):
        ecga.run(fitness, 8, **SHORT)
    del fitness
    gc.collect()
    assert alive() is None


def test_a_fitness_may_start_a_run_that_fails():
    def fitness(rows):
        with pytest.raises(ZeroDivisionError):
            ecga.run(lambda _: 1 / 0, 5, **ON_CPU)
        return trap(rows)

    assert outcome(ecga.run(fitness, 20, **SHORT)) == outcome(ecga.run(trap, 20, **SHORT))
