"""Held-out error and formula size at equal time.

All have the same split, with a quarter held out, and the same functions. Sizes are nodes of the
tree that SymPy parses from a formula's text. Times are CPU seconds of the fit.
"""

import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import gplearn.functions
import gplearn.genetic
import numpy as np
import pyoperon.sklearn
import sympy
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import train_test_split

import ecga

from . import data
from .data import Array

PROBLEMS = ["diabetes", *data.FEYNMAN]
HEADER = ["Problem", "Program", "Held-out MSE / variance", "R²", "Size", "Seconds"]
FUNCTIONS = ["add", "sub", "mul", "div", "sin", "cos", "exp", "sqrt"]


@dataclass(frozen=True)
class Task:
    inputs: Array
    target: Array
    seed: int
    seconds: int


@dataclass(frozen=True)
class Fit:
    program: str
    formula: sympy.Expr
    predict: Callable[[Array], Array]
    seconds: float


def timed(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def fit_ecga(task: Task) -> Iterator[Fit]:
    for method in ("tree", "linear"):
        regressor = ecga.SymbolicRegressor(
            method=method,
            functions=FUNCTIONS,
            max_seconds=task.seconds,
            random_state=task.seed,
            backend="cpu",
            threads=1,
        )
        seconds = timed(partial(regressor.fit, task.inputs, task.target))
        yield Fit(f"ecga, {method}", sympy.sympify(regressor.formula_), regressor.predict, seconds)


def fit_operon(task: Task) -> Iterator[Fit]:
    """As in pyoperon's example: error against length, linear scaling, constants tuned by
    Levenberg-Marquardt, and a choice by description length, with the noise that a forest leaves.

    That choice prefers short formulas on data without noise, so the most accurate is given too.
    """
    forest = RandomForestRegressor(30, random_state=task.seed).fit(task.inputs, task.target)
    noise = np.sqrt(np.mean((forest.predict(task.inputs) - task.target) ** 2))
    symbols = ",".join([*FUNCTIONS, "constant", "variable"]).replace("sqrt", "sqrtabs")
    regressor = pyoperon.sklearn.SymbolicRegressor(
        allowed_symbols=symbols,
        objectives=["r2", "length"],
        # In a few seconds, these beat its default population with every tree tuned.
        population_size=500,
        local_search_probability=0.1,
        optimizer_iterations=5,
        uncertainty=[noise],
        generations=sys.maxsize,
        max_evaluations=sys.maxsize,
        max_time=task.seconds,
        random_state=task.seed,
        n_threads=1,
    )
    seconds = timed(lambda: regressor.fit(task.inputs, task.target))
    accurate = min(regressor.pareto_front_, key=lambda model: model["mean_squared_error"])
    for name, tree in (("Operon", regressor.model_), ("Operon, most accurate", accurate["tree"])):
        formula = sympy.sympify(regressor.get_model_string(tree, precision=12))
        yield Fit(name, formula, partial(regressor.evaluate_model, tree), seconds)


def fit_gplearn(task: Task) -> Iterator[Fit]:
    """It has no linear scaling of its own, so it maximises the correlation, and is scaled after.

    Its default population would leave it only a few generations.
    """
    exp = gplearn.functions.make_function(
        function=lambda x: np.exp(np.minimum(x, 80)), name="exp", arity=1, wrap=False
    )
    regressor = gplearn.genetic.SymbolicRegressor(
        population_size=250,
        generations=0,
        function_set=[exp if name == "exp" else name for name in FUNCTIONS],
        metric="pearson",
        stopping_criteria=1 - 1e-12,
        warm_start=True,
        low_memory=True,
        random_state=task.seed,
    )
    seconds, best = 0.0, 0.0
    while seconds < task.seconds and best < regressor.stopping_criteria:
        regressor.generations += 1
        seconds += timed(lambda: regressor.fit(task.inputs, task.target))
        best = regressor.run_details_["best_fitness"][-1]
    values = regressor.predict(task.inputs)
    (slope, offset), *_ = np.linalg.lstsq(np.c_[values, np.ones_like(values)], task.target)
    meanings: dict[str, Callable[..., Any]] = {
        "add": lambda a, b: a + b,
        "sub": lambda a, b: a - b,
        "mul": lambda a, b: a * b,
        "div": lambda a, b: a / b if b != 0 else sympy.Integer(1),
        "sqrt": lambda a: sympy.sqrt(abs(a)),
    }
    formula = slope * sympy.sympify(str(regressor), meanings) + offset
    yield Fit("gplearn", formula, lambda rows: slope * regressor.predict(rows) + offset, seconds)


def rows(problems: Sequence[str], seeds: Sequence[int], seconds: int) -> Iterator[list[str]]:
    for problem in problems:
        measured = defaultdict(list)
        for seed in seeds:
            inputs, unseen, target, truth = train_test_split(
                *data.load(problem, seed), random_state=seed
            )
            task = Task(inputs, target, seed, seconds)
            with np.errstate(all="ignore"):
                for fit in (*fit_ecga(task), *fit_operon(task), *fit_gplearn(task)):
                    error = np.mean((fit.predict(unseen) - truth) ** 2) / np.var(truth)
                    size = sum(1 for _ in sympy.preorder_traversal(fit.formula))
                    measured[fit.program].append(
                        (np.nan_to_num(error, nan=np.inf), size, fit.seconds)
                    )
        for program, runs in measured.items():
            error, size, used = map(statistics.median, zip(*runs, strict=True))
            yield [problem, program, f"{error:.2g}", f"{1 - error:.4f}", f"{size:g}", f"{used:.2f}"]
