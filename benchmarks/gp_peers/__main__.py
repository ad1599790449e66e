"""Measures genetic programming beside gplearn and Operon, on one core, in Markdown tables.

quality: held-out error and formula size at equal time, on the diabetes set and Feynman equations.
speed: GP operations a second. Exits with 1 below 0.7 times Operon's.

It needs the package ecga, and: pip install --group bench
"""

import argparse
import sys
from collections.abc import Iterator

from threadpoolctl import threadpool_limits

from . import quality, speed


def print_table(header: list[str], rows: Iterator[list[str]]) -> None:
    print(f"| {' | '.join(header)} |\n{'|---' * len(header)}|", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
    print()


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.gp_peers",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("part", nargs="?", choices=["quality", "speed"], help="default: both")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--seconds", type=int, default=2, help="of a fit; Operon takes no fraction")
    parser.add_argument("--problems", nargs="+", choices=quality.PROBLEMS, default=quality.PROBLEMS)
    parser.add_argument("--population", type=int, default=1000, help="for speed")
    parser.add_argument("--generations", type=int, default=25, help="for speed")
    parser.add_argument("--kernel", help="ecga's, for speed, as 'ecga info' lists them")
    options = parser.parse_args()
    seeds = range(1, options.seeds + 1)
    threadpool_limits(1)

    if options.part != "speed":
        print(f"Medians of {len(seeds)} seeds, with a limit of {options.seconds} s a fit.\n")
        print_table(quality.HEADER, quality.rows(options.problems, seeds, options.seconds))
    if options.part == "quality":
        return 0
    setting = speed.Setting(options.population, options.generations, options.kernel)
    print(f"Medians of {len(seeds)} seeds. {speed.describe(setting)}\n")
    comparisons = [speed.compare(case, seeds, setting) for case in speed.CASES]
    print_table(speed.HEADER, (comparison.row() for comparison in comparisons))
    return int(any(comparison.ratio < speed.LEAST_RATIO for comparison in comparisons))


if __name__ == "__main__":
    sys.exit(main())
