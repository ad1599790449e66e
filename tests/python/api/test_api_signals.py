"""Ctrl-C, threads and forks. Work that would last for hours ends, or the script's timeout does."""

import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from api_support import ON_CPU, of_bits, outcome, trap

import ecga
from ecga.problems import Trap

PRELUDE = """
        import os, signal, threading, time
        import numpy as np
        import ecga
        signal.signal(signal.SIGINT, signal.default_int_handler)
        def press_soon():
            threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
"""


def test_ctrl_c_in_a_long_model_search_keeps_the_best_and_the_checkpoint(python, tmp_path):
    out, err = python(
        PRELUDE
        + """
        problem = ecga.problems.Trap(5000)
        try:
            ecga.run(problem, search="reference", population=20000, checkpoint="ckpt",
                     callback=lambda _: press_soon(), backend="cpu", threads=1)
        except KeyboardInterrupt as interrupt:
            result = interrupt.result
            assert problem(result.best_solution) == result.best_fitness
            print(result.stop_reason, result.generations, result.evaluations)
            raise
        """,
        status=-signal.SIGINT,
    )
    assert out == "interrupted 0 20000\n"
    assert "leaked" not in err
    assert ecga.run(resume=tmp_path / "ckpt", max_generations=0, backend="cpu").evaluations == 20000


def test_ctrl_c_stops_a_long_model_of_a_table(python):
    python(
        PRELUDE
        + """
        rows = np.random.default_rng(1).integers(2, size=(4000, 5000), dtype=np.uint8)
        press_soon()
        ecga.model(rows, search="reference", backend="cpu", threads=1)
        """,
        status=-signal.SIGINT,
    )


@pytest.fixture
def ctrl_c():
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda: os.kill(os.getpid(), signal.SIGINT)
    signal.signal(signal.SIGINT, earlier)


@of_bits
@pytest.mark.parametrize("rows_done", [0, 37, 3000])
def test_ctrl_c_in_a_slow_fitness_keeps_every_value_so_far(ctrl_c, optimise, rows_done):
    values = []

    def fitness(row):
        if len(values) == rows_done:
            ctrl_c()
            threading.Event().wait(1000)
        values.append(trap(row[None])[0])
        return values[-1]

    with pytest.raises(KeyboardInterrupt) as caught:
        optimise(fitness, 50, per_row=True, **ON_CPU)
    result = caught.value.result
    if rows_done == 0:
        assert result is None
    else:
        assert (result.evaluations, result.best_fitness) == (rows_done, max(values))
        assert trap(result.best_solution[None]) == result.best_fitness
    assert optimise(Trap(20), max_generations=1, **ON_CPU).stop_reason != "interrupted"


def test_an_ignored_ctrl_c_stays_ignored(ctrl_c):
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    assert ecga.run(Trap(20), callback=lambda _: ctrl_c(), **ON_CPU).solved


def test_the_handler_of_another_signal_ends_a_run_and_saves_it(python, tmp_path):
    python(
        """
        import signal, sys, ecga
        signal.signal(signal.SIGVTALRM, lambda *_: sys.exit(7))
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.2)
        ecga.run(ecga.problems.Trap(20), population=500, tournament=1, target=21, max_seconds=1000,
                 checkpoint="ckpt", backend="cpu", threads=1)
        """,
        status=7,
    )
    assert ecga.run(resume=tmp_path / "ckpt", max_generations=0, backend="cpu").generations > 0


def test_runs_in_threads_overlap_and_do_not_disturb_each_other():
    problems = [Trap(50), trap, trap]
    all_begun = threading.Barrier(len(problems), timeout=60)

    def run(problem, callback=lambda now: now.generation == 0 and all_begun.wait() < 0):
        return outcome(ecga.run(problem, 50, target=50, callback=callback, **ON_CPU))

    with ThreadPoolExecutor(len(problems)) as pool:
        assert list(pool.map(run, problems)) == [run(Trap(50), None)] * len(problems)


def test_a_fork_can_run_after_its_parent_has_used_threads(python):
    out, _ = python("""
        import multiprocessing, ecga
        def solve(problem):
            return ecga.run(problem, threads=2, seed=1).population_hash
        problem = ecga.problems.Trap(50)
        first = solve(problem)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.map_async(solve, [problem]).get(60) == [first] == [solve(problem)])
    """)
    assert out == "True\n"
