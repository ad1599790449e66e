"""Measures one run, and keeps it."""

import json
import os
import resource
import signal
import subprocess
from dataclasses import asdict, dataclass
from pathlib import Path

from .instances import Instance, Words
from .optimisers import Optimiser

SCHEMA = 1


@dataclass(frozen=True)
class Run:
    evaluations: int | None  # None if it did not reach the optimum.
    seconds: float  # Of CPU time, user and system.
    capped: bool = False


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def execute(program: Path, arguments: Words, directory: Path, cap: int) -> str | None:
    """The program's output, or None if it ran for `cap` CPU seconds."""

    def limit() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (cap, cap + 1))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    process = subprocess.run(
        [program, *map(str, arguments)],
        cwd=directory,
        env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=limit,
        capture_output=True,
        text=True,
    )
    if process.returncode == -signal.SIGXCPU:
        return None
    if process.returncode != 0:
        raise ChildProcessError(
            f"{program} ended with status {process.returncode} in {directory}: "
            + process.stderr.strip()
        )
    return process.stdout


def measure(optimiser: Optimiser, arguments: Words, instance: Instance, cap: int) -> Run:
    start = children_seconds()
    output = execute(optimiser.program, arguments, instance.site.directory, cap)
    if output is None:
        return Run(None, cap, capped=True)
    seconds = children_seconds() - start - optimiser.uncharged_seconds(output)
    return Run(optimiser.evaluations(output), seconds)


def save(run: Run, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(".part")
    unfinished.write_text(json.dumps({"schema": SCHEMA, **asdict(run)}) + "\n")
    unfinished.replace(path)


def load(path: Path, cap: int) -> Run | None:
    """The run as `cap` would have left it. None if it is missing, or a lower cap cut it short."""
    if not path.exists():
        return None
    fields = json.loads(path.read_text())
    if fields.pop("schema") != SCHEMA:
        return None
    run = Run(**fields)
    if run.seconds >= cap:
        return Run(None, cap, capped=True)
    return None if run.capped else run
