"""How each optimiser is started, and how its output is read."""

import hashlib
import json
import shutil
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from .instances import Instance, Words


@dataclass(frozen=True)
class Optimiser(ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    program: Path

    @cached_property
    def build(self) -> str:
        """Tells the runs of one build from those of another."""
        return hashlib.sha256(self.code().read_bytes()).hexdigest()[:12]

    def code(self) -> Path:
        return self.program

    @abstractmethod
    def arguments(self, instance: Instance, population: int | None) -> Words | None:
        """None if it cannot take the instance."""

    @abstractmethod
    def evaluations(self, output: str) -> int | None:
        """The count up to the first optimal string, or None if there was none."""

    def uncharged_seconds(self, output: str) -> float:
        return 0


class Ecga(Optimiser):
    name = "ecga"
    title = "`ecga solve`"

    def arguments(self, instance: Instance, population: int | None) -> Words | None:
        return (
            *("solve", "--black-box", "--backend", "cpu", "--threads", 1, "--json", "--quiet"),
            *("--seed", instance.site.seed, "--target", instance.optimum),
            *instance.ecga,
            *instance.layout,
        )

    def evaluations(self, output: str) -> int | None:
        result = json.loads(output)
        return result["evaluations"] if result["solved"] else None


class P3(Optimiser):
    name = "p3"
    title = "P3"

    @property
    def checkout(self) -> Path:
        return self.program.parents[1]

    def arguments(self, instance: Instance, population: int | None) -> Words:
        site = instance.site
        return (
            *(self.checkout / f"config/{name}.cfg" for name in ("default", self.name)),
            *("-experiment", "singlerun", "-verbosity", 2, "-length", site.length),
            *("-cfg_file", "/dev/null", "-dat_file", "/dev/null", "-problem_folder", "./"),
            # The default precision would round a string that is nearly optimal up to the optimum.
            *("-precision", 2**24, "-problem_seed", site.seed),
            # With the problem's own seed, the first string would be MaxSAT's hidden solution.
            *("-seed", 1000 + site.seed),
            *(("-pop_size", population) if population else ()),
            *instance.p3,
        )

    def evaluations(self, output: str) -> int | None:
        fitness, evaluations = output.split()[-2:]
        return int(evaluations) if float(fitness) == 1 else None


class Ltga(P3):
    name = "ltga"
    title = "LTGA"


class Dsmga2(Optimiser):
    name = "dsmga2"
    title = "DSMGA-II"

    def arguments(self, instance: Instance, population: int | None) -> Words | None:
        site = instance.site
        keys = self.program.with_name("zobristkey")
        # It needs a hash key of 8 bytes for each bit, and does not check that it has them.
        if instance.dsmga is None or keys.stat().st_size < 8 * site.length:
            return None
        shutil.copy(keys, site.directory)
        generations, evaluations, repeats, verbose = 200, -1, 1, 0
        limits = (generations, evaluations, repeats, verbose)
        return (site.length, population, instance.dsmga, *limits, site.seed)

    def evaluations(self, output: str) -> int | None:
        _, evaluations, _, failures = output.split()[-4:]  # The count includes local search.
        return round(float(evaluations)) if failures == "0" else None


class Gomea(Optimiser):
    """Its program is the Python of a virtual environment that has the library."""

    name = "gomea"
    title = "GOMEA"

    def code(self) -> Path:
        for library in self.program.parents[1].glob("lib/*/site-packages/gomea/discrete.*.so"):
            return library
        raise FileNotFoundError(f"the environment of {self.program} has no gomea")

    def arguments(self, instance: Instance, population: int | None) -> Words | None:
        if instance.gomea is None:
            return None
        return ("-I", Path(__file__).with_name("run_gomea.py"), instance.site.seed, *instance.gomea)

    def evaluations(self, output: str) -> int | None:
        return int(output.split()[-1])

    def uncharged_seconds(self, output: str) -> float:
        return float(output.split()[0])


KINDS = (Ecga, P3, Dsmga2, Ltga, Gomea)
