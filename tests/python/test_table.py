import pytest

from ecga.plot.table import InputError, read_table


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        path = tmp_path / "runs.csv"
        path.write_bytes(text.encode(encoding))
        return read_table(path, ["length"])

    return read


@pytest.mark.parametrize(
    "text",
    [
        "length,seconds,solved,schema\n1000,1.25,true,1\n",
        "\ufefflength,seconds,solved,schema\r\n1000,1.25,TRUE,1\r\n",
        "length,seconds,solved,schema\r1000.0,1.25E+00,True,1.00",
        "sep=;\nlength;seconds;solved;schema\n1000;1,25;TRUE;1\n",
        "length\tseconds\tsolved\tschema\n1000\t1.25\ttrue\t1\n",
        'My runs,,,\n\n Length , Seconds,solved,schema,\n,,,\n"1000", "1.25",1,1,\n',
        "notes,schema,solved,seconds,length\ngood,1,true,1.25,1000\n",
    ],
)
def test_a_spreadsheets_spelling_reads_like_ours(read, text):
    (row,) = read(text)
    assert (row.count("length"), row.number("seconds"), row.flag("solved")) == (1000, 1.25, True)


def test_one_clear_decimal_mark_settles_the_others(read):
    rows = read("length;seconds;schema\n1;1,250;1\n2;0,5;1\n")
    assert [row.number("seconds") for row in rows] == [1.25, 0.5]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "length;seconds;schema\n5;1,250;1\n",
            "line 2: seconds is '1,250', which may be thousands",
        ),
        ("length;seconds;schema\n5;0,5;1\n5;1.250;1\n", "line 3: seconds is '1.250'"),
        ('length,seconds,schema\n5,"1,250",1\n', "line 2: seconds is '1,250'"),
        ("length,seconds,schema\n1.000,1,1\n", "length is '1.000', which is not a plain whole"),
        ("length,seconds,schema\n5,50%,1\n", "seconds is '50%'"),
        ("length,seconds,schema\n5,nan,1\n", "seconds is 'nan'"),
        ("length,seconds,schema\n5,1e999,1\n", "seconds is '1e999'"),
        ("length,seconds,schema\n5,1\n", "line 2: 2 cells under 3 names"),
        ("length,seconds,schema\n5,1,5,1\n", "line 2: 4 cells under 3 names"),
        ("length,seconds,schema\n5,1,2\n", "schema is '2'"),
        ("length,length,schema\n5,1,1\n", "two columns are named 'length'"),
        ("size,seconds,schema\n5,1,1\n", "no header with the columns length"),
        ("", "no header"),
    ],
)
def test_a_doubtful_cell_is_refused_with_its_place(read, text, message):
    with pytest.raises(InputError, match=message):
        [(row.count("length"), row.number("seconds")) for row in read(text)]


def test_another_encoding_is_refused_with_the_fix(read):
    with pytest.raises(InputError, match="save it as CSV UTF-8"):
        read("length,schema\n5,1\n", "utf-16")


@pytest.mark.parametrize(("cell", "text"), [("'=1+1", "=1+1"), ("''a", "'a"), ("'a", "'a")])
def test_the_guard_against_formulas_is_taken_off(read, cell, text):
    assert read(f"length,problem,schema\n5,{cell},1\n")[0].text("problem") == text
