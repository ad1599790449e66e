import gzip

import numpy as np
import pandas as pd
import pytest

import ecga


def table(rows=500, columns=11):
    """Column 0 is linked with the last, and no other with any."""
    bits = np.random.default_rng(1).integers(2, size=(rows, columns), dtype=np.uint8)
    bits[:, -1] = 1 - bits[:, 0]
    return bits


@pytest.mark.parametrize("shape", [(1, 1), (63, 7), (64, 8), (65, 9), (500, 33)])
def test_an_array_has_the_model_of_its_file(cli, tmp_path, shape):
    path = tmp_path / "table.csv"
    np.savetxt(path, table(*shape), fmt="%d", delimiter=",")
    fields = cli.json("model", path, "--search", "gm")
    for data in (table(*shape), path, str(path)):
        model = ecga.model(data, search="gm", backend="cpu")
        for name in ("rows", "columns", "groups", "cost", "search"):
            assert getattr(model, name) == fields[name]


@pytest.mark.parametrize(
    "form",
    [
        lambda bits: bits.astype(bool),
        lambda bits: bits.astype(">i8"),
        lambda bits: bits.astype(np.float32),
        lambda bits: np.asfortranarray(bits),
        lambda bits: np.repeat(bits, 2, axis=1)[:, ::2],
        lambda bits: np.broadcast_to(bits, bits.shape),
        lambda bits: bits.tolist(),
        lambda bits: pd.DataFrame(bits).astype("Int64"),
    ],
)
def test_any_array_of_zeros_and_ones_is_a_table(form):
    model = ecga.model(form(table()))
    assert (model.groups[0], model.cost) == ([0, 10], ecga.model(table()).cost)


def test_a_data_frame_gives_its_names():
    frame = pd.DataFrame(table(columns=3), columns=["rain", "wind", "dry"])
    model = ecga.model(frame.astype({"rain": bool, "wind": float}))
    assert model.names == ["rain", "wind", "dry"]
    assert model.named_groups == [["rain", "dry"], ["wind"]]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ([[0, 1], [1, 2]], "row 1, column 1 is 2"),
        (np.array([[0, 256]], np.uint16), "row 0, column 1 is 256"),
        ([[0.5]], "is 0.5"),
        ([[-1]], "is -1"),
        (pd.DataFrame({"a": [0, 1], "b": [1, np.nan]}), "row 1, column 'b' is nan"),
        (pd.DataFrame({"a": pd.array([True, None])}), "row 1, column 'a' is <NA>"),
        (pd.DataFrame({"a": [0, 1], "b": ["yes", "no"]}), "row 0, column 'b' is 'yes'"),
        (np.ma.masked_equal([[0, 1]], 1), "masked"),
        ([["0", "1"]], "not values of type"),
        ([0, 1], r"not shape \(2,\)"),
        ([[0], [0, 1]], "not an array"),
        (np.empty((0, 3)), "rows"),
        (np.empty((3, 0)), "columns"),
        ("missing.csv", "missing.csv"),
    ],
)
def test_a_bad_table_is_refused_with_the_place(data, words):
    with pytest.raises(ecga.InputError, match=words):
        ecga.model(data)


def test_samples_are_the_programs_and_keep_the_links(cli, tmp_path):
    np.savetxt(tmp_path / "table.csv", table(), fmt="%d", delimiter=",")
    model = ecga.model(table(), samples=70)
    drawn = cli.json("model", "table.csv", "--samples", 70, "--seed", model.seed)["samples"]
    assert ["".join(map(str, row)) for row in model.samples] == drawn
    assert np.all(model.samples[:, 0] != model.samples[:, -1])


def test_columns_of_a_file_or_a_data_frame_may_be_ignored(tmp_path):
    frame = pd.DataFrame({"name": ["Ann", "Bob"], "a": [0, 1], "b": [1, 0]})
    frame.to_csv(tmp_path / "t.csv")
    for data in (frame, tmp_path / "t.csv"):
        assert ecga.model(data, ignore_columns="name").names == ["a", "b"]
        with pytest.raises(ecga.InputError, match="no column 'age' to ignore"):
            ecga.model(data, ignore_columns=["age"])
    with pytest.raises(ecga.InputError, match=r"ignore_columns=\['name'\]"):
        ecga.model(tmp_path / "t.csv")


def test_bytes_after_a_tables_gzip_stream_are_a_warning(tmp_path):
    path = tmp_path / "t.gz"
    path.write_bytes(gzip.compress(b"a,y\n" + b"0,1\n1,0\n" * 5) + b"<html>")
    with pytest.warns(UserWarning, match="other bytes follow") as of_model:
        assert ecga.model(path).rows == 10
    with pytest.warns(UserWarning, match="other bytes follow") as of_gp:
        ecga.gp(path, target_column="y", max_generations=0)
    assert [warning.filename for warning in (*of_model, *of_gp)] == [__file__] * 2


def test_a_bad_table_is_refused_before_the_engine_starts(tmp_path):
    with pytest.raises(ecga.InputError, match="cannot read it"):
        ecga.model(tmp_path / "missing.csv", kernel="none-such")
