"""Measures genetic programming. Exits with 1 if a target is missed.

gpu: trees at 4e11 operations a second on the sextic, and at 1e13 on the 20-multiplexer.
solves: trees solve the sextic and the 11-multiplexer in most seeds.
learns: linear programs beat their control, with a step of 0, on the Mexican hat.
noise: trees beside linear regression, on few rows of scikit-learn's diabetes set. It has no target.
"""

import argparse
import json
import math
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

# The textbook's search, with none of the aids that regression has by default.
PLAIN = ("--scaling", "false", "--tune", 0, "--parsimony", 0, "--max-size", 255, "--patience", 0)


def gp(options: argparse.Namespace, *words: object, seed: int = 1) -> dict[str, Any]:
    flags = ["--backend", options.backend, "--seed", seed, "--json", "--quiet"]
    command = [options.program, "gp", *words, *flags]
    result: dict[str, Any] = json.loads(subprocess.check_output(list(map(str, command))))
    return result


def time_gpu(options: argparse.Namespace) -> bool:
    def rate(problem: str, cases: int, population: int, *more: object) -> float:
        # No target is within reach, so that each run makes all its generations.
        words = ("--problem", problem, "--cases", cases, "--population", population, "--target", -1)
        limit = ("--max-generations", 2000 if "linear" in more else 50)
        runs = [gp(options, *words, *limit, *more, seed=seed) for seed in (1, 2, 3)]
        run = sorted(runs, key=lambda run: run["gp_operations"] / run["seconds"])[1]
        speed: float = run["gp_operations"] / run["seconds"]
        size = run["gp_operations"] / run["evaluations"] / cases
        name = f"{run['method']}, {problem}{', tuned' if run['tune'] else ''}"
        print(
            f"{name:24}{cases:8}{population:11}{size:7.1f}{run['seconds']:9.3f}"
            f"{speed:14.3g}  {run['device']}"
        )
        return speed

    print(f"{'':24}{'cases':>8}{'population':>11}{'size':>7}{'seconds':>9}{'operations/s':>14}")
    rate("sextic", 1024, 4096, *PLAIN)
    sextic = rate("sextic", 1024, 2**18, *PLAIN)
    rate("sextic", 2**16, 2**14, *PLAIN)
    rate("sextic", 1024, 2**18)
    rate("sextic", 2**16, 2**14)
    rate("multiplexer-20", 2**20, 4096)
    multiplexer = rate("multiplexer-20", 2**20, 2**16)
    for side in (16, 512):
        rate("mexican-hat", side * side, 36, "--method", "linear", *PLAIN)
    return sextic >= 4e11 and multiplexer >= 1e13


def count_solved(options: argparse.Namespace) -> bool:
    def count(problem: str, *more: object) -> int:
        words = ("--problem", problem, "--max-generations", 100, *more)
        runs = [gp(options, *words, seed=seed) for seed in range(1, options.seeds + 1)]
        solved = sum(run["solved"] for run in runs)
        fields = ("generations", "formula_size", "best_fitness", "seconds")
        medians = (f"{name} {statistics.median(run[name] for run in runs):.3g}" for name in fields)
        print(f"{problem}{', plain' if more else ''}: {solved} of {len(runs)}; medians:", *medians)
        return solved

    least = min(count("sextic"), count("multiplexer-11"))
    count("sextic", "--population", 4096, *PLAIN)
    return bool(2 * least > options.seeds)


def compare_with_control(options: argparse.Namespace) -> bool:
    from scipy import stats

    def chance(*more: object) -> float:
        words = ("--problem", "mexican-hat", "--method", "linear", "--max-generations", 5000, *more)
        errors = []
        for step in (0.004, 0):
            seeds = range(1, options.seeds + 1)
            runs = [gp(options, *words, "--step", step, seed=seed) for seed in seeds]
            errors.append([run["best_fitness"] for run in runs])
            low, median, high = statistics.quantiles(errors[-1], n=4)
            print(f"s = {step:<6} median error {median:.4f}, quartiles {low:.4f} and {high:.4f}")
        wins = sum(learnt < control for learnt, control in zip(*errors, strict=True))
        p: float = stats.mannwhitneyu(*errors, alternative="less").pvalue
        print(f"{'plain' if more else 'default'}: learning wins {wins}; Mann-Whitney p = {p:.2g}")
        return p

    return max(chance(*PLAIN), chance()) < 0.01


def compare_on_few_rows(options: argparse.Namespace) -> bool:
    from sklearn.datasets import load_diabetes
    from sklearn.linear_model import LinearRegression

    frame = load_diabetes(as_frame=True, scaled=False).frame

    def linear_r2(held_out: list[int]) -> float:
        inputs, target = frame.drop(columns="target"), frame["target"]
        line = LinearRegression().fit(inputs.drop(held_out), target.drop(held_out))
        return float(line.score(inputs.loc[held_out], target.loc[held_out]))

    def show(name: str, r2: list[float]) -> None:
        print(f"  {name:18} median {statistics.median(r2):.2f}, worst {min(r2):.2f}")

    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        frame.to_csv(file.name, index=False)
        for rows in (50, 100, 350):
            print(f"R² on the other rows, after {rows}:")
            share = 1 - rows / len(frame)
            words = ("--data", file.name, "--target-column", "target", "--held-out", share)
            for name, limit in (
                ("defaults", ()),
                ("1,000 generations", ("--max-generations", 1000)),
            ):
                seeds = range(1, options.seeds + 1)
                runs = [gp(options, *words, *limit, "--split-seed", s, seed=s) for s in seeds]
                show(name, [run["held_out_r2"] or -math.inf for run in runs])
            show("linear regression", [linear_r2(run["held_out_rows"]) for run in runs])
    return True


def main() -> int:
    parts = {
        "gpu": time_gpu,
        "solves": count_solved,
        "learns": compare_with_control,
        "noise": compare_on_few_rows,
    }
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
