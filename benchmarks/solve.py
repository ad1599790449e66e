"""Times `ecga solve` on public instances with known optima, and on long black-box traps.

python benchmarks/solve.py --instances DIR
python benchmarks/solve.py --backend cuda --traps 100000 1000000
"""

import argparse
import json
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# The best known value of each instance in a file. Only the first three of each OR-Library file are
# published values; the others are the best that annealing has found.
OPTIMA: dict[str, list[float]] = {
    "uf20-01.cnf": [0],
    "uf50-01.cnf": [0],
    "c-fat200-2.clq.cnf": [26],
    "8.wcsp.log.wcnf": [2],
    "spot5_wt-54.wcsp.log.wcnf": [37],
    "g05_60.0": [536],
    "g1.rud": [11624],
    "g11.rud": [564],
    "bqp50.txt": [2098, 3702, 4626, 3544, 4012, 3693, 4520, 4216, 3780, 3507],
    "bqp250.txt": [45607, 44810, 49037, 41274, 47961, 41014, 46757, 35726, 48916, 40442],
    "pnk50_4_1_1": [38.189927352],
    "pnk100_4_3_1": [30.982096224],
    "36_1": [48],
    "100_1": [148],
}

Flags = list[object]


def rows(arguments: argparse.Namespace) -> Iterator[tuple[str, list[Flags]]]:
    """Each row's name, and the flags of its problems."""
    for name, optima in OPTIMA.items():
        for path in arguments.instances.rglob(name) if arguments.instances else []:
            yield (
                name,
                [
                    ["--file", path, "--target", optimum]
                    + (["--instance", number] if len(optima) > 1 else [])
                    for number, optimum in enumerate(optima, 1)
                ],
            )
    for length in arguments.traps:
        yield (
            f"trap, {length:,} bits",
            [["--length", length, "--layout", "shuffled", "--black-box"]],
        )


def solve(arguments: argparse.Namespace, problem: Flags, seed: int) -> dict[str, Any]:
    engine = ["--backend", arguments.backend, "--threads", arguments.threads]
    limit = ["--seed", seed, "--max-seconds", arguments.seconds]
    words = [arguments.ecga, "solve", *problem, *engine, *limit, "--json", "--quiet"]
    result: dict[str, Any] = json.loads(
        subprocess.run(list(map(str, words)), check=True, stdout=subprocess.PIPE).stdout
    )
    return result


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--ecga", default="build/ecga")
    parser.add_argument("--instances", type=Path, help="searched for the files, by their names")
    parser.add_argument("--traps", type=int, nargs="*", default=[], help="lengths")
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--seconds", type=float, default=30, help="the limit of each run")
    arguments = parser.parse_args()

    print(
        "| Problem | Reached | Median s | Longest s | Median evaluations |\n|---|---|---|---|---|"
    )
    for name, problems in rows(arguments):
        seeds = range(1, arguments.seeds + 1)
        runs = [solve(arguments, problem, seed) for problem in problems for seed in seeds]
        seconds = [run["seconds"] for run in runs]
        print(
            f"| {name} | {sum(run['solved'] for run in runs)} of {len(runs)} "
            f"| {statistics.median(seconds):.3f} | {max(seconds):.3f} "
            f"| {statistics.median(run['evaluations'] for run in runs):,.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
