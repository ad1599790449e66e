"""Evaluates the text of a formula in NumPy. No text is ever run as code."""

import ast
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecga._errors import InputError

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "sin": np.sin,
    "cos": np.cos,
    "exp": np.exp,
    "log": np.log,
    "sqrt": np.sqrt,
    "abs": np.abs,
}


def evaluate_formula(text: str, columns: Mapping[str, NDArray[np.float64]]) -> NDArray[np.float64]:
    """A value for each row. It is infinite or NaN where the formula has none."""

    def value(node: ast.expr) -> Any:
        match node:
            case ast.Constant(int(number) | float(number)):
                return np.float64(number)
            case ast.Name(name) | ast.Call(ast.Name("Symbol"), [ast.Constant(str(name))]):
                if name in columns:
                    return columns[name]
            case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
                return _OPERATORS[type(sign)](value(operand))
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                return _OPERATORS[type(operator)](value(left), value(right))
            case ast.Call(ast.Name(name), [argument]) if name in _FUNCTIONS:
                return _FUNCTIONS[name](value(argument))
            case ast.Call(ast.Name("Ne"), [left, right]):
                return value(left) != value(right)
            case ast.Call(
                ast.Name("Piecewise"),
                [ast.Tuple([first, condition]), ast.Tuple([rest, ast.Constant(True)])],
            ):
                return np.where(value(condition), value(first), value(rest))
        raise InputError(f"a formula cannot hold {ast.unparse(node):.60}")

    with np.errstate(all="ignore"):
        values = value(ast.parse(text, mode="eval").body)
    return np.full(len(next(iter(columns.values()))), values, dtype=np.float64)
