"""Times the simple GA on a GPU: its rate on onemax, and fitness whose cost varies 100-fold.

Exits with 1 if onemax is under 1.5e9 evaluations a second, or if a load that is marked as a target
takes over 1.5 times as long as an even one.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

LENGTH = 1024
LEAST_RATE = 1.5e9
MOST_RATIO = 1.5

# A string's cost is 1 to 100 rounds, by a hash of all its bits: neither its parents nor its
# neighbours tell it. The fitness is a hash too, so selection favours no cost.
SOURCE = """ECGA_FUNCTION unsigned mix(unsigned h) {{ return (h ^ h >> 15) * 0x2c1b3c6dU + 1; }}
ECGA_FUNCTION double fitness(ecga::Bits x) {{
  unsigned state = 0;
  for (int bit : x) state = mix(state + bit);
  const int draw = mix(state) / 256 % 1000;
  const int rounds = {rounds};
  {loop}
  return state;
}}
"""
ROUND = "for (int i = 0; i < x.size(); ++i) state = mix(state + x[i]);"
COUNTED = f"for (int round = 0; round < rounds; ++round) {ROUND}"
# Here the work itself decides when to stop, so no string's cost is known before it is paid.
EMERGENT = f"for (int done = 0; done < 4 * rounds; done += 3 + (state >> 31) * 2) {ROUND}"

# The rounds of the uneven load and of the even one, whose means are equal; the loop; and whether
# it is a target.
LOADS = {
    "1 to 100, evenly": ("1 + draw / 10", "draw < 500 ? 51 : 50", COUNTED, True),
    "half at 100": ("draw < 500 ? 100 : 1", "draw < 500 ? 51 : 50", COUNTED, True),
    "a tenth at 100": ("draw < 100 ? 100 : 1", "draw < 900 ? 11 : 10", COUNTED, True),
    "a hundredth at 100": ("draw < 10 ? 100 : 1", "draw < 990 ? 2 : 1", COUNTED, False),
    "1 to 100, emergent": ("1 + draw / 10", "draw < 500 ? 51 : 50", EMERGENT, False),
}


def ga(options: argparse.Namespace, *words: object) -> dict[str, Any]:
    flags = ["--backend", options.backend, "--population", options.population, "--seed", 1]
    command = [options.program, "ga", *words, *flags, "--json", "--quiet"]
    result: dict[str, Any] = json.loads(subprocess.check_output(list(map(str, command))))
    return result


def time_onemax(options: argparse.Namespace) -> bool:
    onemax = ("--problem", "onemax", "--length", LENGTH)
    solving = ga(options, *onemax)
    steady = ga(options, *onemax, "--target", LENGTH + 1, "--max-seconds", 1)
    print(f"{steady['device']}, {options.population:,} strings")
    for name, run in (("to the optimum", solving), ("for a second", steady)):
        rate = run["evaluations"] / run["seconds"]
        print(f"onemax, {name}: {rate:.3g} evaluations/s over {run['generations']} generations")
    # A child costs a parent read and itself written. Slicing it for the problem doubles that.
    bound = options.bandwidth / (2 * LENGTH / 8)
    print(f"the bound of memory: {bound:.3g}, or {bound / 2:.3g} with the sliced copy")
    return bool(steady["evaluations"] / steady["seconds"] >= LEAST_RATE)


def time_loads(options: argparse.Namespace) -> bool:
    print(f"\n{'cost in rounds':20} {'uneven ms':>10} {'even ms':>10} {'ratio':>6}")
    met = True
    times: dict[str, float] = {}
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "load.cpp")
        for name, (*loads, loop, is_target) in LOADS.items():
            sources = [SOURCE.format(rounds=rounds, loop=loop) for rounds in loads]
            for source in set(sources) - set(times):
                path.write_text(source)
                limit = ("--max-generations", options.generations)
                run = ga(options, "--fitness", path, "--length", options.load_length, *limit)
                times[source] = 1e3 * run["seconds"] / (run["generations"] + 1)
            uneven, even = (times[source] for source in sources)
            mark = "  (a target)" if is_target else ""
            print(f"{name:20} {uneven:10.3f} {even:10.3f} {uneven / even:6.2f}{mark}")
            met = met and (not is_target or uneven <= MOST_RATIO * even)
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default=str(Path(__file__).parents[1] / "build/ecga"))
    parser.add_argument("--backend", default="cuda")
    parser.add_argument("--population", type=int, default=2**20)
    parser.add_argument("--load-length", type=int, default=256, help="bits under the uneven loads")
    parser.add_argument("--generations", type=int, default=100, help="of each load")
    parser.add_argument("--bandwidth", type=float, default=3.35e12, help="bytes/s (an H100 SXM's)")
    options = parser.parse_args()
    met = [time_onemax(options), time_loads(options)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
