import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


class Ecga:
    """The built program, run on the CPU in a directory of its own."""

    program = Path(os.environ.get("ECGA_PROGRAM", ROOT / "build/ecga")).absolute()

    def __init__(self, directory):
        self.directory = directory
        self.environment = os.environ | {"ECGA_PYTHON": sys.executable}

    def start(self, *words, **options):
        return subprocess.Popen(
            [self.program, *map(str, words), "--backend", "cpu", "--threads", "1"],
            cwd=self.directory,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            **options,
        )

    def end(self, *words, status=0, **options):
        process = self.start(*words, **options)
        out, err = process.communicate()
        assert process.returncode == status, err
        return out, err

    def json(self, *words):
        out, err = self.end(*words, "--json", "--quiet")
        assert err == ""
        return json.loads(out)

    def refusal(self, *words):
        out, err = self.end(*words, status=2)
        assert (out, err.count("\n")) == ("", 1), err
        return err


@pytest.fixture
def ecga(tmp_path):
    return Ecga(tmp_path)


@pytest.fixture
def cli(ecga):
    """The program, for tests that import the package."""
    return ecga


@pytest.fixture
def python(tmp_path):
    """Runs a script in a Python of its own, which finds the same package."""

    def run(script, status=0):
        done = subprocess.run(
            [sys.executable, "-c", textwrap.dedent(script)],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == status, done.stderr
        return done.stdout, done.stderr

    return run
