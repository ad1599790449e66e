"""Optimisers that learn which variables of a problem belong together.

>>> result = ecga.solve(lambda rows: rows.sum(axis=1), length=200, seed=1)
>>> result.best_fitness
200.0
"""

from importlib.util import find_spec
from typing import TYPE_CHECKING

__all__ = [
    "DeProgress",
    "DeResult",
    "DeRun",
    "DeviceError",
    "GaProgress",
    "GaResult",
    "InputError",
    "Model",
    "Progress",
    "Result",
    "RunProgress",
    "RunResult",
    "SolveProgress",
    "SolveResult",
    "__version__",
    "de",
    "evaluate",
    "ga",
    "has_gpu",
    "model",
    "problems",
    "run",
    "solve",
]

# ecga.plot also serves a program that was built without the compiled module.
if TYPE_CHECKING or find_spec("ecga._core"):
    from ecga import problems
    from ecga._core import version as __version__
    from ecga._errors import DeviceError, InputError
    from ecga._model import Model, model
    from ecga._optimisers import de, ga, run, solve
    from ecga._options import has_gpu
    from ecga._results import (
        DeProgress,
        DeResult,
        DeRun,
        GaProgress,
        GaResult,
        Progress,
        Result,
        RunProgress,
        RunResult,
        SolveProgress,
        SolveResult,
    )
    from ecga.problems import evaluate
else:

    def __getattr__(name: str) -> object:
        if name in __all__:
            raise ImportError(
                f"ecga.{name} needs the compiled module, which {__path__[0]} lacks for this "
                "Python: run 'pip install .' in ecga's source tree"
            )
        raise AttributeError(f"module 'ecga' has no attribute {name!r}")
