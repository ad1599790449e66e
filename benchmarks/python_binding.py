"""Times runs from Python against the same runs of the program, and fitness functions in Python.

A call is timed whole, with its engine's start and its result. The program's time is its `seconds`,
which leaves those out, so a run of under 20 ms is shown but not judged. Exits with 1 if the call
adds 10% or more to a longer one.
"""

import argparse
import importlib
import json
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any, TypeAlias

import ecga
from ecga.problems import Rastrigin, Trap

Array: TypeAlias = Any
MOST_ADDED = 0.1
SHORTEST_JUDGED = 0.02  # Seconds.
CASES: list[tuple[str, ecga.problems.Problem, str, dict[str, int]]] = [
    ("run", Trap(550), "--length 550", {}),
    ("solve", Trap(2000, layout="shuffled"), "--length 2000 --layout shuffled", {}),
    ("ga", Trap(550), "--length 550", {"population": 65536, "max_generations": 200}),
    ("de", Rastrigin(30), "--problem rastrigin", {"runs": 20, "max_generations": 2000}),
]


def trap(rows: Array) -> Array:
    ones = rows.reshape(len(rows), -1, 5).sum(2)
    return (4.0 - ones + 6.0 * (ones == 5)).sum(1)


def timed(call: Callable[[], ecga.Result[Any]]) -> tuple[float, ecga.Result[Any]]:
    start = time.perf_counter()
    result = call()
    return time.perf_counter() - start, result


def built_in(program: str, common: dict[str, Any], repeats: int) -> bool:
    print("optimiser  program ms  Python ms   added  outside the run's loop")
    met = True
    for name, problem, flags, own in CASES:
        options = own | common
        command = [program, name, *flags.split(), "--json", "--quiet"]
        command += [f"--{flag.replace('_', '-')}={value}" for flag, value in options.items()]
        call = partial(getattr(ecga, name), problem, **options)
        call()  # The first starts CUDA.
        theirs, ours, outside = [], [], []
        for _ in range(repeats):
            fields = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
            seconds, result = timed(call)
            assert result.best_fitness == fields["best_fitness"]
            assert result.evaluations == fields["evaluations"]
            theirs.append(fields["seconds"])
            ours.append(seconds)
            outside.append(seconds - result.seconds)
        added = median(ours) / median(theirs) - 1
        met &= added < MOST_ADDED or median(theirs) < SHORTEST_JUDGED
        print(
            f"{name:9} {1e3 * median(theirs):11.2f} {1e3 * median(ours):10.2f} {added:+7.1%}"
            f" {1e3 * median(outside):8.2f} ms"
        )
    return met


def functions(libraries: list[str], common: dict[str, Any], repeats: int) -> None:
    print("the 550-bit trap as a function (on a GPU, its own time only queues the work)")
    inside: list[float] = []

    def fitness(rows: Array) -> Array:
        start = time.perf_counter()
        values = trap(rows)
        inside.append(time.perf_counter() - start)
        return values

    for name in ("run", "solve"):
        for library in libraries:
            arrays = importlib.import_module(library)
            call = partial(getattr(ecga, name), fitness, 550, arrays=arrays, target=550, **common)
            call(max_generations=1)  # Loads the library's kernels.
            inside.clear()
            times, results = zip(*(timed(call) for _ in range(repeats)), strict=True)
            assert results[0].solved
            print(
                f"{name:6} {library:6} {1e3 * median(times):9.1f} ms,"
                f" {sum(inside) / sum(times):4.0%} in the function,"
                f" {results[0].evaluations} evaluations in {len(inside) // repeats} calls"
            )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ecga", default="build/ecga", help="the program")
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--arrays", nargs="*", default=["numpy"], help="such as torch and cupy")
    options = parser.parse_args()
    common = {"backend": options.backend, "threads": options.threads, "seed": 1}
    met = built_in(options.ecga, common, options.repeats)
    functions(options.arrays, common, options.repeats)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
