"""The regression problems."""

from typing import TypeAlias

import numpy as np
import sympy
from numpy.typing import NDArray
from sklearn.datasets import load_diabetes

Array: TypeAlias = NDArray[np.float64]
Ranges: TypeAlias = dict[str, tuple[float, float]]

# By their numbers in the Feynman Symbolic Regression Database (Udrescu and Tegmark), with its
# ranges for the variables that each key lists. The easier ones come first.
FEYNMAN: dict[str, tuple[str, Ranges]] = {
    "I.12.2": ("q1*q2/(4*pi*epsilon*r**2)", {"q1 q2 epsilon r": (1, 5)}),
    "I.12.11": ("q*(Ef + B*v*sin(theta))", {"q Ef B v theta": (1, 5)}),
    "I.6.2": ("exp(-(theta/sigma)**2/2)/(sqrt(2*pi)*sigma)", {"sigma theta": (1, 3)}),
    "I.16.6": ("(u + v)/(1 + u*v/c**2)", {"c v u": (1, 5)}),
    "I.8.14": ("sqrt((x2 - x1)**2 + (y2 - y1)**2)", {"x1 x2 y1 y2": (1, 5)}),
    "I.29.16": (
        "sqrt(x1**2 + x2**2 - 2*x1*x2*cos(theta1 - theta2))",
        {"x1 x2 theta1 theta2": (1, 5)},
    ),
    "I.9.18": (
        "G*m1*m2/((x2 - x1)**2 + (y2 - y1)**2 + (z2 - z1)**2)",
        {"m1 m2 G x2 y2 z2": (1, 2), "x1 y1 z1": (3, 4)},
    ),
}
SEXTIC = ("x**6 - 2*x**4 + x**2", {"x": (-1.0, 1.0)})


def sample(equation: tuple[str, Ranges], rows: int, seed: int) -> tuple[Array, Array]:
    """Uniform inputs, and the equation's values without noise."""
    formula, grouped = equation
    ranges = {name: ends for names, ends in grouped.items() for name in names.split()}
    lower, upper = np.transpose(list(ranges.values()))
    inputs = np.random.default_rng(seed).uniform(lower, upper, (rows, len(ranges)))
    return inputs, sympy.lambdify(list(ranges), formula, "numpy")(*inputs.T)


def load(problem: str, seed: int) -> tuple[Array, Array]:
    if problem != "diabetes":
        return sample(FEYNMAN[problem], 1000, seed)
    inputs, target = load_diabetes(return_X_y=True)
    return inputs / inputs.std(axis=0), target  # They come centred, but with tiny variance.
