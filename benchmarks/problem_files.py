"""Times reading problem files of 10 and 100 MB, and refusing endless ones.

Exits with 1 if reading is not linear or is slower than PySAT's (pip install python-sat), or if a
refusal takes over a second. Reading is timed as the CPU seconds of a whole `ecga evaluate`.
"""

import argparse
import gzip
import importlib
import lzma
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

VARIABLES = 100_000
MEGABYTE = 10**6
LINEAR = 1.5  # The most that a byte of the larger file may cost over one of the smaller.
PACKERS: dict[str, Callable[[bytes], bytes]] = {
    "": bytes,
    ".gz": lambda data: gzip.compress(data, 6),
    ".xz": lambda data: lzma.compress(data, preset=1),
}


def clause() -> str:
    chosen = random.sample(range(1, VARIABLES + 1), 3)
    return " ".join(str(random.choice((v, -v))) for v in chosen) + " 0\n"


def edge() -> str:
    a, b = random.sample(range(1, VARIABLES + 1), 2)
    return f"{a} {b} {random.uniform(-1, 1):.6f}\n"


FORMATS: dict[str, tuple[str, Callable[[], str]]] = {
    "cnf": ("p cnf {} {}\n", clause),
    "wcnf": ("p wcnf {} {} 99\n", lambda: f"{random.randint(1, 120)} {clause()}"),
    "maxcut": ("{} {}\n", edge),
}


def cpu_seconds(command: list[str], refusal: str = "") -> float:
    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))

    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap, check=False)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode != (2 if refusal else 0) or refusal not in done.stderr:
        sys.exit(f"unexpected status {done.returncode}: {done.stderr}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def time_reading(evaluate: list[str], path: Path) -> bool:
    print(f"{'CPU seconds':12} {'10 MB':>7} {'100 MB':>7}")
    met = True
    for name, suffix in [("cnf", s) for s in PACKERS] + [("wcnf", ""), ("maxcut", "")]:
        header, line = FORMATS[name]
        block = "".join(line() for _ in range(60_000)).encode()[:MEGABYTE]
        block = block[: block.rindex(b"\n") + 1]
        pack = PACKERS[suffix]
        ours, theirs = [], []
        for copies in (10, 100):
            top = header.format(VARIABLES, copies * block.count(b"\n")).encode()
            path.write_bytes(pack(top) + pack(block) * copies)
            ours.append(cpu_seconds(evaluate))
            if name + suffix == "cnf":
                reader = importlib.import_module("pysat.formula").CNF
                start = time.process_time()
                formula = reader(from_file=str(path))
                theirs.append(time.process_time() - start)
                del formula
        print(f"{name + suffix:12} {ours[0]:7.2f} {ours[1]:7.2f}")
        met &= ours[1] <= 10 * LINEAR * ours[0]
        if theirs:
            print(f"{'cnf, PySAT':12} {theirs[0]:7.2f} {theirs[1]:7.2f}")
            met &= all(a <= b for a, b in zip(ours, theirs, strict=True))
    return met


def time_refusals(evaluate: list[str], path: Path) -> bool:
    path.write_text(f"p cnf {10**12} 1\n1 0\n")
    seconds = {"10^12 variables": cpu_seconds(evaluate, "16777216")}
    for suffix in (".gz", ".xz"):
        for filling in (b"\0", b"\n", b"c comment\n", b"1 -2 3 0\n"):
            pack = PACKERS[suffix]
            path.write_bytes(pack(b"p cnf 3 1\n") + pack(filling * MEGABYTE) * 2000)
            cause = "not text" if filling == b"\0" else "expands past"
            seconds[f"{filling!r} in {suffix}"] = cpu_seconds(evaluate, cause)
    for name, taken in seconds.items():
        print(f"refusing {name:24} {taken:5.2f} s")
    return max(seconds.values()) <= 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["reading", "refusals"])
    parser.add_argument("--program", default=str(Path(__file__).parents[1] / "build/ecga"))
    options = parser.parse_args()
    random.seed(1)
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "problem")
        evaluate = [options.program, "evaluate", "--file", str(path), "--solution", "0" * VARIABLES]
        timer = time_reading if options.part == "reading" else time_refusals
        return int(not timer(evaluate, path))


if __name__ == "__main__":
    sys.exit(main())
