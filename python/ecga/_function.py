"""Calls a user's fitness function, and checks what it returns."""

import numbers
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ecga._errors import InputError

_DLPACK_CUDA = (2, 13)  # Device memory, and managed memory.


class ArrayLibrary(Protocol):
    """A module such as torch, cupy or jax.numpy."""

    def from_dlpack(self, array: Any, /) -> Any: ...


Score: TypeAlias = Callable[[Any, NDArray[np.float64]], object]


class Function(NamedTuple):
    """A fitness, as the compiled module takes it."""

    score: Score
    """Given rows, it fills its second argument with their values, or returns those on the GPU."""
    length: int
    reals: bool
    minimize: bool
    takes_gpu_arrays: bool


def _is_on_gpu(array: Any) -> bool:
    return hasattr(array, "__dlpack_device__") and array.__dlpack_device__()[0] in _DLPACK_CUDA


def _detached(answer: Any) -> Any:
    """PyTorch exports no tensor that has a gradient."""
    return answer.detach() if getattr(answer, "requires_grad", False) else answer


def _numbers(answer: Any) -> NDArray[Any]:
    """On the host, in whatever shape."""
    if type(answer) is np.ndarray and answer.dtype.kind in "biuf":
        return answer
    answer = _detached(answer)
    if _is_on_gpu(answer):
        answer = answer.tolist()
    try:
        array = np.asarray(answer)
    except ValueError:
        raise InputError("the fitness must return numbers, not lists of unequal lengths") from None
    if array.dtype.kind == "O":
        for item in array.flat:
            if not isinstance(item, numbers.Real):
                raise InputError(f"the fitness must return numbers, not {type(item).__name__}")
    elif array.dtype.kind not in "biuf":
        kind = "str" if array.dtype.kind == "U" else array.dtype.name
        raise InputError(f"the fitness must return real numbers, not {kind}")
    return np.where(answer.mask, np.nan, array) if np.ma.is_masked(answer) else array


def _check_shape(shape: tuple[int, ...], count: int) -> None:
    if shape != (count,) and shape != (count, 1):
        advice = "; for a function of one row, pass per_row=True" if shape == () else ""
        raise InputError(
            f"the fitness must return one number for each row, so shape ({count},), "
            f"not shape {shape}{advice}"
        )


def scorer(fitness: Callable[[Any], object], per_row: bool, arrays: ArrayLibrary | None) -> Score:
    if arrays is not None and not hasattr(arrays, "from_dlpack"):
        raise InputError(
            f"arrays must be a module with from_dlpack, such as torch, not {arrays!r:.40}"
        )

    def score_batch(rows: Any, values: NDArray[np.float64]) -> object:
        answer: Any = fitness(rows if arrays is None else arrays.from_dlpack(rows))
        if arrays is not None and _is_on_gpu(rows) and _is_on_gpu(answer):
            _check_shape(tuple(answer.shape), len(values))
            return _detached(answer)
        array = _numbers(answer)
        _check_shape(array.shape, len(values))
        values[:] = array.reshape(-1)
        return None

    def score_rows(rows: Any, values: NDArray[np.float64]) -> None:
        for index, row in enumerate(rows if arrays is None else arrays.from_dlpack(rows)):
            answer: Any = fitness(row)
            if not isinstance(answer, float | int | np.integer):
                answer = _numbers(answer)
                if answer.size != 1:
                    raise InputError(
                        "with per_row=True the fitness must return one number, "
                        f"not shape {answer.shape}"
                    )
                answer = answer.item()
            values[index] = answer

    return score_rows if per_row else score_batch
