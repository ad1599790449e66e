import csv

import numpy as np
import sympy

ALL_FUNCTIONS = "add,sub,mul,div,sin,cos,exp,log,sqrt,square"
# Small runs of each method, on one thread.
QUICK = {
    "tree": {"method": "tree", "population": 128, "max_generations": 12},
    "linear": {"method": "linear", "max_generations": 120},
}
ON_CPU = {"backend": "cpu", "threads": 1}


def flags(options):
    return [
        word for name, value in options.items() for word in (f"--{name.replace('_', '-')}", value)
    ]


def measurements(rows=60, seed=0):
    rng = np.random.default_rng(seed)
    a, b, c = rng.uniform(-2, 3, (3, rows)).round(3)
    return {"a": a, "b": b, "c": c, "y": (a * b + np.sin(c) + rng.normal(0, 0.1, rows)).round(4)}


def with_a_pole(row):
    """y = log(x), but for one row in which x is 0."""
    x = np.linspace(0.1, 9, 60)
    return {"x": np.where(np.arange(60) == row, 0, x), "y": np.log(x)}


def write_table(path, columns):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
    return path


def by_sympy(formula, columns):
    """The formula's value on each row, with the manual's way round lambdify's fault on ITE."""
    symbols = [sympy.Symbol(name) for name in columns]
    expression = sympy.sympify(formula).replace(sympy.ITE, lambda c, a, b: (c & a) | (~c & b))
    function = sympy.lambdify(symbols, expression, "numpy", dummify=True)
    arrays = list(columns.values())
    with np.errstate(all="ignore"):
        return np.broadcast_to(function(*arrays), len(arrays[0]))


def outcome(fields):
    """What must repeat for a seed."""
    names = ("formula", "best_fitness", "held_out_error", "generations", "evaluations")
    return [fields[name] for name in (*names, "gp_operations", "restarts")]
