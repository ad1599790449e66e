"""Runs any optimiser: its problem, checkpoints, callback and result."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ecga import _core, problems
from ecga._errors import InputError
from ecga._function import Function, scorer
from ecga._options import given, path_of, plain, take_engine_options
from ecga._results import Result, record

Outcome = TypeVar("Outcome", bound=Result[Any])

MAX_LENGTH = 2**24
# An exception in a function loses its generation, and with it the save at the run's end.
FUNCTION_CHECKPOINT_SECONDS = 1


def _function(
    fitness: Callable[[Any], object], size: str, stored: dict[str, Any], settings: dict[str, Any]
) -> Function:
    """`size` is "length" or "dimension"."""
    length = settings[size] if settings[size] is not None else stored.get("length")
    if length is None:
        raise InputError(f"a fitness function needs {size}=, the number of variables")
    length = plain(size, length)
    if type(length) is not int or not 1 <= length <= MAX_LENGTH:
        raise InputError(f"{size} must be a whole number from 1 to {MAX_LENGTH}, not {length!r}")
    minimize = settings["minimize"]
    if minimize is None:
        minimize = stored.get("sense") == "min"
    arrays = settings["arrays"]
    score = scorer(fitness, settings["per_row"], arrays)
    on_gpu = arrays is not None and arrays is not np
    return Function(score, length, size == "dimension", bool(minimize), on_gpu)


def _check_settings(problem: problems.Problem, size: str, settings: dict[str, Any]) -> None:
    if settings[size] not in (None, problem.length):
        raise InputError(f"{size} is {settings[size]}, but the problem has {problem.length}")
    if settings["minimize"] not in (None, problem.sense == "min"):
        raise InputError("minimize is for a fitness function: a problem has its own sense")
    if settings["per_row"] or settings["arrays"] is not None:
        raise InputError("per_row and arrays are for a fitness function")


def _refuse_earlier_run(path: Path) -> None:
    """One function cannot be told from another, so the file may be of a different problem."""
    if path.is_file() and path.stat().st_size > 0:
        raise InputError(f"{str(path)!r} exists: pass it as resume, remove it or choose another")


def _observer(callback: Any, progress: type) -> Callable[[dict[str, Any]], bool] | None:
    if callback is None:
        return None
    if not callable(callback):
        raise InputError(f"callback must be a function, not {type(callback).__name__}")

    def observe(fields: dict[str, Any]) -> bool:
        # Not any true value, or `lambda progress: file.write(...)` would stop the run.
        verdict = callback(record(progress, fields))
        return verdict is True or verdict is np.True_

    return observe


def _cut_short(fields: dict[str, Any]) -> dict[str, Any]:
    """A result, less the evaluations that its function did not live to make."""
    runs = fields.get("runs") or []
    for counted in (fields, *runs):
        counted["evaluations"] -= fields["unscored"] // max(len(runs), 1)
    if "total_evaluations" in fields:
        fields["total_evaluations"] -= fields["unscored"]
    return fields | {"stop_reason": "interrupted"}


def _attach(interrupt: KeyboardInterrupt, result: Result[Any] | None) -> None:
    """It stays a plain KeyboardInterrupt, since only that ends Python as Ctrl-C should."""
    vars(interrupt)["result"] = result
    if result is not None and sys.version_info >= (3, 11):
        interrupt.add_note(
            f"The best fitness so far is {result.best_fitness}: see this exception's `result`."
        )


def optimise(
    name: str, result: type[Outcome], progress: type, arguments: dict[str, Any]
) -> Outcome:
    """`arguments` are all those of the public function."""
    options = dict(arguments)
    problem = options.pop("problem")
    size = "dimension" if "dimension" in options else "length"
    settings = {key: options.pop(key, None) for key in (size, "minimize", "per_row", "arrays")}
    if (maximize := options.pop("maximize", None)) is not None:
        if settings["minimize"] == maximize:
            raise InputError("maximize contradicts minimize")
        settings["minimize"] = not maximize
    observe = _observer(options.pop("callback"), progress)
    engine = take_engine_options(options)
    saving = given({"checkpoint_seconds": options.pop("checkpoint_seconds")})
    if (path := options.pop("checkpoint")) is not None:
        saving["checkpoint"] = path_of("checkpoint", path)
    resume = options.pop("resume")
    options = given(options)

    stored: dict[str, Any] = {"problem": {}}
    if resume is not None:
        path = path_of("resume", resume)
        resume = _core.read_checkpoint(path)
        stored = resume.describe()
        if stored["optimiser"] != name:
            raise InputError(f"{path!r} is a checkpoint of ecga.{stored['optimiser']}")
        options = given(stored["options"]) | options
        saving = {"checkpoint": path, "checkpoint_seconds": stored["checkpoint_seconds"]} | saving
        if problem is None and not stored["of_function"]:
            problem = problems.from_notes(stored["notes"], size, stored["problem"])
    elif saving and "checkpoint" not in saving:
        raise InputError("checkpoint_seconds needs checkpoint, a path")

    subject: _core.Subject | Function
    if isinstance(problem, problems.Problem):
        _check_settings(problem, size, settings)
        subject, saving["notes"] = problem._subject, problems.to_notes(problem)
    elif isinstance(problem, type) and issubclass(problem, problems.Problem):
        raise InputError(f"{problem.__name__} is a class: make a problem with {problem.__name__}()")
    elif callable(problem):
        if settings["per_row"] is None:
            settings["per_row"] = "per_row" in stored.get("notes", {})
        subject = _function(problem, size, stored["problem"], settings)
        saving["notes"] = {"per_row": "true"} if settings["per_row"] else {}
        if resume is None and "checkpoint" in saving:
            _refuse_earlier_run(Path(saving["checkpoint"]))
        saving.setdefault("checkpoint_seconds", FUNCTION_CHECKPOINT_SECONDS)
    else:
        raise InputError(
            f"{name} needs a fitness function or one of ecga.problems, not {problem!r:.40}"
        )

    if name == "de":  # It makes many generations in a step unless something needs each.
        every_save = saving.get("checkpoint_seconds") == 0
        options["watched"] = bool(observe) or every_save or isinstance(subject, Function)

    fields, failure = _core.optimise(name, engine, subject, options, saving, resume, observe)
    if failure is None:
        assert fields is not None
        return record(result, fields)
    if isinstance(failure, KeyboardInterrupt):
        so_far = fields and _cut_short(fields)
        _attach(failure, record(result, so_far) if so_far and so_far["evaluations"] > 0 else None)
    raise failure
