"""The type and the shape of the rows, and the mistakes that they invite."""

import sys

import numpy as np
import pytest
from api_support import ON_CPU, Recorder, of_bits, outcome, trap
from scipy.optimize import Bounds, rosen

import ecga

SHORT = {**ON_CPU, "max_evaluations": 3000}


def difference(rows):
    return rows[..., :10].sum(-1) - rows[..., 10:].sum(-1)


@of_bits
@pytest.mark.parametrize("dtype", [np.int64, "int8", float, np.dtype("float32")])
@pytest.mark.parametrize("per_row", [False, True])
def test_the_rows_have_the_type_asked_for(optimise, dtype, per_row):
    fitness = Recorder(difference)
    result = optimise(fitness, 20, dtype=dtype, per_row=per_row, target=10, **ON_CPU)
    assert (result.best_fitness, fitness.rows.dtype) == (10, np.dtype(dtype))


class Tensor:
    """Converts as a tensor of PyTorch's does, which also stands for its module here."""

    bfloat16 = type("dtype", (), {"__str__": lambda _: "torch.bfloat16"})()
    int32 = type("dtype", (), {"__str__": lambda _: "torch.int32"})()

    def __init__(self, rows):
        self.rows = rows

    @classmethod
    def from_dlpack(cls, rows):
        return cls(rows)

    def to(self, dtype):
        return self.rows.astype({self.bfloat16: np.float16, self.int32: np.int32}[dtype])


@pytest.mark.parametrize(
    ("dtype", "got"),
    [(Tensor.bfloat16, np.float16), (Tensor.int32, np.int32), (np.int32, np.int32)],
)
def test_an_array_librarys_rows_take_its_own_types_and_numpys(dtype, got):
    fitness = Recorder(difference)
    ecga.ga(fitness, 20, arrays=Tensor, dtype=dtype, **SHORT)
    assert fitness.rows.dtype == got


def test_a_resumed_run_keeps_its_dtype(tmp_path):
    ecga.ga(difference, 20, dtype=np.int16, checkpoint=tmp_path / "c", max_generations=0, **ON_CPU)
    fitness = Recorder(difference)
    ecga.ga(fitness, resume=tmp_path / "c", max_generations=1, backend="cpu")
    assert fitness.rows.dtype == np.int16


def test_reals_take_a_floating_type_alone():
    fitness = Recorder(lambda x: x.sum(1))
    ecga.de(fitness, 3, bounds=(0, 1), dtype=np.float32, **SHORT)
    assert fitness.rows.dtype == np.float32
    with pytest.raises(ecga.InputError, match="dtype must be a floating type"):
        ecga.de(fitness, 3, bounds=(0, 1), dtype=int)


@pytest.mark.parametrize("dtype", [str, complex, object, "nonsense", 3, "datetime64[s]"])
def test_a_type_that_holds_no_real_numbers_is_refused(dtype):
    with pytest.raises(ecga.InputError, match="dtype must be a real type"):
        ecga.solve(difference, 20, dtype=dtype)


def test_a_built_in_problem_takes_no_dtype():
    with pytest.raises(ecga.InputError, match="dtype is for a fitness function"):
        ecga.solve(ecga.problems.Trap(10), dtype=int)


@of_bits
@pytest.mark.parametrize("minimize", [False, True])
@pytest.mark.parametrize(
    "fitness",
    [
        difference,
        lambda rows: -rows.sum(1),
        lambda rows: difference(rows).astype(float),
        lambda rows: difference(rows) / 3,
        lambda rows: difference(rows).tolist(),
        lambda rows: difference(rows).astype(np.uint32),
        lambda rows: trap(rows) - 2.5 * np.maximum(rows.sum(1) - 12, 0),
    ],
)
def test_values_that_have_wrapped_round_get_one_warning(optimise, fitness, minimize):
    with pytest.warns(UserWarning, match=r"wrapped round.*uint8.*dtype=np\.int64") as caught:
        optimise(fitness, 20, minimize=minimize, **SHORT)
    assert [warning.filename for warning in caught] == [__file__]


def test_so_do_those_of_single_rows():
    with pytest.warns(UserWarning, match="wrapped round"):
        ecga.solve(lambda row: difference(row[None])[0], 20, per_row=True, **SHORT)


POWERS = np.uint64(1) << np.arange(64, dtype=np.uint64)


@of_bits
@pytest.mark.parametrize(
    "fitness",
    [
        lambda rows: rows @ POWERS,
        lambda rows: rows @ POWERS.astype(float),
        lambda rows: rows[:, :32] @ POWERS[:32].astype(np.uint32),
        lambda rows: 2.0 ** (2 * rows.sum(1)),
        lambda rows: np.where(rows[:, 0], rows.sum(1), np.iinfo(np.uint64).max),
        lambda rows: np.where(rows[:, 0], 1.0 * rows.sum(1), sys.maxsize),
        lambda rows: np.where(rows[:, 0], 1.0 * rows.sum(1), -1e19),
        lambda rows: np.where(rows[:, 0], 1.0 * rows.sum(1), np.inf),
        lambda rows: difference(rows) ** 2,
    ],
)
def test_values_that_are_meant_to_be_large_get_none(optimise, fitness, recwarn):
    optimise(fitness, 64, max_generations=5, **ON_CPU)
    assert not recwarn.list


def test_an_explicit_uint8_gets_none(recwarn):
    assert ecga.solve(difference, 20, dtype=np.uint8, **SHORT).best_fitness > 1e19
    assert not recwarn.list


@pytest.mark.parametrize("size", [4, 5, 100])
@pytest.mark.parametrize("fitness", [rosen, lambda x: sum(x**2), lambda x: x[0] - x[1]])
def test_a_function_of_one_vector_is_refused_on_a_square_batch(size, fitness):
    with pytest.raises(ecga.InputError, match="per_row=True"):
        ecga.de(fitness, bounds=[(-4, 4)] * size, population=size, **SHORT)


@pytest.mark.skipif(sys.version_info < (3, 11), reason="exceptions have no notes")
def test_one_that_raises_there_gets_the_advice_as_a_note():
    with pytest.raises(ValueError, match=r"(?s)matmul.*per_row=True"):
        ecga.ga(lambda x: np.arange(20) @ x, 20, population=20, **SHORT)


@pytest.mark.parametrize("size", [2, 3, 20])
def test_a_function_of_batches_runs_as_ever_on_square_ones(size):
    weights = np.arange(size) - 1.5
    options = {"population": size, "max_generations": 3, **ON_CPU}
    fitness = Recorder(lambda rows: (rows @ weights).squeeze())
    result = ecga.ga(fitness, size, elite=0, **options)
    by_rows = ecga.ga(lambda row: row @ weights, size, elite=0, per_row=True, **options)
    assert outcome(result) == outcome(by_rows)
    assert result.evaluations == len(fitness.rows)


@pytest.mark.parametrize(
    ("bounds", "dimension", "pairs"),
    [
        (Bounds([-1, 0], [2, 3]), None, [(-1, 2), (0, 3)]),
        (Bounds(-1, [2, 3]), None, [(-1, 2), (-1, 3)]),
        (Bounds(-1, 2), 2, [(-1, 2), (-1, 2)]),
    ],
)
def test_scipys_bounds_are_pairs(bounds, dimension, pairs):
    result = ecga.de(rosen, dimension, bounds=bounds, per_row=True, max_generations=2, **ON_CPU)
    expected = ecga.de(rosen, bounds=pairs, per_row=True, max_generations=2, **ON_CPU)
    assert outcome(result) == outcome(expected)


def test_scipys_bounds_must_be_finite():
    with pytest.raises(ecga.InputError, match="must be finite"):
        ecga.de(rosen, bounds=Bounds([0, 0]), per_row=True)


@pytest.mark.parametrize("count", [1, 63, 512, 513, 1100])
@pytest.mark.parametrize("length", [1, 9, 4032, 4041])
def test_an_array_keeps_its_cells_at_every_edge_of_a_tile(count, length):
    rows = np.random.default_rng(1).integers(2, size=(count, length), dtype=np.uint8)
    weights = np.random.default_rng(2).integers(1, 1000, size=length)
    problem = ecga.problems.Qubo({(i, i): int(weight) for i, weight in enumerate(weights)})
    assert problem(rows).tolist() == (rows @ weights).tolist()


@pytest.mark.parametrize("threads", [1, 3])
def test_a_table_keeps_its_cells_when_threads_share_its_tiles(threads):
    rows = np.random.default_rng(1).integers(2, size=(2100, 9), dtype=np.uint8)
    model = ecga.model(rows, threads=threads)
    assert model.groups == [[column] for column in range(9)]
    assert [table["1"] for table in model.tables] == pytest.approx(rows.mean(axis=0))
