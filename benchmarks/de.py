"""Measures differential evolution. Exits with 1 if a target is missed.

gpu: the published case within 30 ms, and 2^20 vectors at 2e8 evaluations a second.
cpu: one core at twice the rate of pagmo and of SciPy. It needs the target bench_de_pagmo.
scipy: the published case ends with the distribution of values that SciPy's does.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

DIMENSION, POPULATION, EVALUATIONS = 101, 100, 100_000
PUBLISHED = ("--dimension", DIMENSION, "--population", POPULATION, "--max-evaluations", EVALUATIONS)
SPHERE = """ECGA_FUNCTION double fitness(ecga::Reals x) {
  double sum = 0;
  for (int i = 0; i < x.size(); ++i) sum += x[i] * x[i];
  return sum;
}
"""


def de(options: argparse.Namespace, *words: object) -> dict[str, Any]:
    flags = ["--backend", options.backend, "--seed", 1, "--json", "--quiet"]
    command = [options.program, "de", *words, *flags]
    result: dict[str, Any] = json.loads(subprocess.check_output(list(map(str, command))))
    return result


def run_scipy(seed: int) -> dict[str, Any]:
    import numpy as np
    from scipy.optimize import differential_evolution

    rng = np.random.default_rng(seed)
    start = time.process_time()
    result = differential_evolution(
        lambda x: np.einsum("ij,ij->j", x, x),
        [(-100, 100)] * DIMENSION,
        strategy="rand1bin",
        maxiter=EVALUATIONS // POPULATION - 1,
        mutation=0.5,
        recombination=0.9,
        init=rng.uniform(-100, 100, (POPULATION, DIMENSION)),
        tol=0,
        polish=False,
        updating="deferred",
        vectorized=True,
        rng=rng,
    )
    return {"name": "SciPy", "cpu_seconds": time.process_time() - start, "best_fitness": result.fun}


def time_gpu(options: argparse.Namespace) -> bool:
    def measure(name: str, *words: object) -> tuple[float, float]:
        runs = sorted((de(options, *words) for _ in range(3)), key=lambda run: run["seconds"])
        seconds = runs[1]["seconds"]
        rate = runs[1]["total_evaluations"] / seconds
        # A trial reads its target and three donors, and is written.
        bound = options.bandwidth / (5 * 8 * runs[1]["dimension"])
        print(f"{name:32} {1000 * seconds:9.2f} {rate:14.3g} {bound:9.3g}  {runs[1]['device']}")
        return seconds, rate

    published = (*PUBLISHED, "--runs", 100)
    large = ("--dimension", 128, "--population", 2**20, "--max-generations", 100)
    print(f"{'':32} {'ms':>9} {'evaluations/s':>14} {'bound':>9}")
    seconds, _ = measure("published", *published)
    _, rate = measure("2^20 vectors", *large)
    with tempfile.TemporaryDirectory() as directory:
        source = Path(directory, "sphere.cpp")
        source.write_text(SPHERE)
        for name, words in (("published", published), ("2^20 vectors", large)):
            measure(f"{name}, --fitness", *words, "--fitness", source, "--bounds", "-100,100")
            measure(f"{name}, shade", *words, "--strategy", "shade")
    measure("published, rastrigin", *published, "--problem", "rastrigin")
    return seconds <= 0.03 and rate >= 2e8


def time_cpu(options: argparse.Namespace) -> bool:
    lines = subprocess.check_output([Path(options.program).with_name("bench_de_pagmo")])
    runs = [*map(json.loads, lines.splitlines()), *map(run_scipy, range(3))]
    seconds = {
        name: statistics.median(run["cpu_seconds"] for run in runs if run["name"] == name)
        for name in dict.fromkeys(run["name"] for run in runs)
    }
    peer = min(seconds["pagmo"], seconds["SciPy"])
    print(f"{'':20} {'evaluations/s':>14} {'ratio':>6}")
    for name, own in seconds.items():
        print(f"{name:20} {EVALUATIONS / own:14.3g} {peer / own:6.2f}")
    return bool(peer >= 2 * seconds["ecga, a function"] and peer >= 2 * seconds["ecga, built in"])


def compare_with_scipy(options: argparse.Namespace) -> bool:
    from scipy import stats

    runs = de(options, *PUBLISHED, "--runs", 5 * options.runs)["runs"]
    own = [run["best_fitness"] for run in runs]
    with ProcessPoolExecutor(options.jobs) as pool:
        peer = [run["best_fitness"] for run in pool.map(run_scipy, range(options.runs))]
    for name, values in (("ecga", own), ("SciPy", peer)):
        deciles = statistics.quantiles(values, n=10)
        print(f"{name:6} 10%: {deciles[0]:.2f}  median: {deciles[4]:.2f}  90%: {deciles[8]:.2f}")
    chance = stats.ks_2samp(own, peer).pvalue
    print(f"{len(own)} and {len(peer)} runs; Kolmogorov-Smirnov p = {chance:.3f}")
    return bool(chance > 0.01)


def main() -> int:
    parts = {"gpu": time_gpu, "cpu": time_cpu, "scipy": compare_with_scipy}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=parts)
    parser.add_argument("--program", default=str(Path(__file__).parents[1] / "build/ecga"))
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--bandwidth", type=float, default=3e12, help="of the GPU, in bytes/s")
    parser.add_argument("--runs", type=int, default=40, help="of SciPy; ecga makes 5 times as many")
    parser.add_argument("--jobs", type=int, help="processes for SciPy (default: one a core)")
    options = parser.parse_args()
    return 0 if parts[options.part](options) else 1


if __name__ == "__main__":
    sys.exit(main())
