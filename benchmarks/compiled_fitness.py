"""Times a trap given by --fitness against the built-in one, on the same seeds.

Exits with 1 if the two runs differ, or if on a GPU the source takes over twice as long.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

TRAP = """ECGA_FUNCTION double fitness(ecga::Bits x) {
  int sum = 0;
  for (int block = 0; block < x.size(); block += 5) {
    int ones = 0;
    for (int i = 0; i < 5; ++i) ones += x[block + i];
    sum += ones == 5 ? 5 : 4 - ones;
  }
  return sum;
}
"""
GPU_TARGET = 2


def run(command: list[str], cache: str) -> dict[str, Any]:
    start = time.perf_counter()
    output = subprocess.check_output(command, env=os.environ | {"XDG_CACHE_HOME": cache})
    return {**json.loads(output), "process_seconds": time.perf_counter() - start}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default=str(Path(__file__).parents[1] / "build/ecga"))
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--length", default="550")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()

    common = [options.program, "run", "--json", "--quiet", "--backend", options.backend]
    common += ["--length", options.length, "--target", options.length]
    pairs = []
    with tempfile.TemporaryDirectory() as cache:
        source = Path(cache, "trap.cpp")
        source.write_text(TRAP)
        given = ["--fitness", str(source)]
        cold = run([*common, *given, "--seed", "1"], cache)
        for seed in range(1, options.runs + 1):
            seeded = [*common, "--seed", str(seed)]
            pairs.append((run(seeded, cache), run([*seeded, *given], cache)))

    print(f"{cold['device']}, {options.length} bits, median of {options.runs} seeds")
    print(f"{'':16} {'built in':>10} {'--fitness':>10} {'ratio':>6}")
    ratios = {}
    for field in ("seconds", "sample_seconds", "process_seconds"):
        built_in, compiled = (statistics.median(pair[i][field] for pair in pairs) for i in (0, 1))
        ratios[field] = compiled / built_in
        print(f"{field:16} {built_in:10.4f} {compiled:10.4f} {ratios[field]:6.2f}")
    print(f"with an empty cache the process takes {cold['process_seconds']:.2f} s")

    if any(a["population_hash"] != b["population_hash"] for a, b in pairs):
        print("the runs differ")
        return 1
    return int(cold["backend"] == "cuda" and ratios["seconds"] > GPU_TARGET)


if __name__ == "__main__":
    sys.exit(main())
