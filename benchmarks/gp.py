"""Measures genetic programming. Exits with 1 if a target is missed.

gpu: trees at 4e11 operations a second on the sextic, and at 1e13 on the 20-multiplexer.
solves: trees solve the sextic and the 11-multiplexer in most seeds.
learns: linear programs beat their control, with a step of 0, on the Mexican hat.
"""

import argparse
import json
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any


def gp(options: argparse.Namespace, *words: object, seed: int = 1) -> dict[str, Any]:
    flags = ["--backend", options.backend, "--seed", seed, "--json", "--quiet"]
    command = [options.program, "gp", *words, *flags]
    result: dict[str, Any] = json.loads(subprocess.check_output(list(map(str, command))))
    return result


def time_gpu(options: argparse.Namespace) -> bool:
    def rate(problem: str, cases: int, population: int, generations: int, method: str) -> float:
        # No target is within reach, so that each run makes all its generations.
        words = ("--problem", problem, "--cases", cases, "--population", population)
        limits = ("--method", method, "--max-generations", generations, "--target", -1)
        runs = [gp(options, *words, *limits, seed=seed) for seed in (1, 2, 3)]
        run = sorted(runs, key=lambda run: run["gp_operations"] / run["seconds"])[1]
        speed: float = run["gp_operations"] / run["seconds"]
        size = run["gp_operations"] / run["evaluations"] / cases
        print(
            f"{method:7}{problem:15}{cases:8}{population:11}{size:7.1f}{run['seconds']:9.3f}"
            f"{speed:14.3g}  {run['device']}"
        )
        return speed

    print(f"{'':22}{'cases':>8}{'population':>11}{'size':>7}{'seconds':>9}{'operations/s':>14}")
    rate("sextic", 1024, 4096, 50, "tree")
    sextic = rate("sextic", 1024, 2**18, 50, "tree")
    rate("sextic", 2**16, 2**14, 50, "tree")
    rate("multiplexer-20", 2**20, 4096, 50, "tree")
    multiplexer = rate("multiplexer-20", 2**20, 2**16, 50, "tree")
    for side in (16, 512):
        rate("mexican-hat", side * side, 36, 2000, "linear")
    return sextic >= 4e11 and multiplexer >= 1e13


def count_solved(options: argparse.Namespace) -> bool:
    met = True
    for problem in ("sextic", "multiplexer-11"):
        words = ("--problem", problem, "--max-generations", 100)
        runs = [gp(options, *words, seed=seed) for seed in range(1, options.seeds + 1)]
        solved = sum(run["solved"] for run in runs)
        middle = {
            field: statistics.median(run[field] for run in runs)
            for field in ("generations", "formula_size", "seconds")
        }
        print(f"{problem}: {solved} of {len(runs)} solved; medians {middle}")
        met &= 2 * solved > len(runs)
    return met


def compare_with_control(options: argparse.Namespace) -> bool:
    from scipy import stats

    def errors(step: float) -> list[float]:
        words = ("--problem", "mexican-hat", "--method", "linear", "--max-generations", 5000)
        seeds = range(1, options.seeds + 1)
        return [gp(options, *words, "--step", step, seed=seed)["best_fitness"] for seed in seeds]

    learnt, control = errors(0.004), errors(0)
    for name, values in (("s = 0.004", learnt), ("s = 0", control)):
        low, median, high = statistics.quantiles(values, n=4)
        print(f"{name:10} median error {median:.4f}, quartiles {low:.4f} and {high:.4f}")
    wins = sum(own < other for own, other in zip(learnt, control, strict=True))
    chance = stats.mannwhitneyu(learnt, control, alternative="less").pvalue
    print(f"learning wins {wins} of {len(learnt)} seeds; Mann-Whitney p = {chance:.2g}")
    return bool(chance < 0.01)


def main() -> int:
    parts = {"gpu": time_gpu, "solves": count_solved, "learns": compare_with_control}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=parts)
    parser.add_argument("--program", default=str(Path(__file__).parents[1] / "build/ecga"))
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--seeds", type=int, default=30)
    options = parser.parse_args()
    return 0 if parts[options.part](options) else 1


if __name__ == "__main__":
    sys.exit(main())
