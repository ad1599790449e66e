import json
import os
import pty
import signal
import stat
from pathlib import Path

import pytest

CHANGES = """ECGA_FUNCTION double fitness(ecga::Bits x) {
  int changes = 0;
  for (int i = 1; i < x.size(); ++i) changes += x[i] != x[i - 1];
  return changes;
}
"""


def returning(value):
    return f"double fitness(ecga::Bits x) {{ return {value}; }}\n"


@pytest.fixture
def ecga(ecga, tmp_path):
    """With a cache of its own, and a compiler that counts its calls."""
    compiler = tmp_path / "my tools/compiler"
    compiler.parent.mkdir()
    compiler.write_text(f'#!/bin/sh\necho >> "$0.calls"\nexec {os.getenv("CXX", "c++")} "$@"\n')
    compiler.chmod(0o755)
    ecga.environment |= {"XDG_CACHE_HOME": str(tmp_path / "cache"), "CXX": str(compiler)}
    (tmp_path / "f.cpp").write_text(CHANGES)
    return ecga


def compilations(ecga):
    return len(Path(ecga.environment["CXX"] + ".calls").read_text())


def score(ecga, source="f.cpp", solution="0110"):
    return ecga.json("evaluate", "--fitness", source, "--solution", solution)["fitness"]


def test_a_source_is_solved_in_either_sense(ecga):
    run = ("run", "--fitness", "f.cpp", "--length", 20, "--seed", 1)
    most = ecga.json(*run, "--target", 19)
    assert (most["solved"], most["best_fitness"]) == (True, 19)
    assert score(ecga, solution=most["best_solution"]) == 19
    least = ecga.json(*run, "--minimize")
    assert (least["sense"], least["best_fitness"]) == ("min", 0)
    assert compilations(ecga) == 1


def test_neither_the_path_nor_the_encoding_matters(ecga, tmp_path):
    for name, contents in {
        '-o a\'b "c" $(touch x) `y`;\\.cpp': CHANGES.encode(),
        "windows.txt": CHANGES.replace("\n", "\r\n").encode("utf-8-sig"),
        "wide": CHANGES.encode("utf-16"),
        "unended.cu": CHANGES.rstrip().encode(),
    }.items():
        (tmp_path / name).write_bytes(contents)
        assert score(ecga, name) == 2
    assert compilations(ecga) == 1
    assert not (tmp_path / "x").exists()


def test_an_included_file_is_part_of_the_content(ecga, tmp_path):
    (tmp_path / "src/parts").mkdir(parents=True)
    (tmp_path / "src/f.cpp").write_text('#include "parts/a.h"\n' * 2 + returning("a"))
    (tmp_path / "src/parts/a.h").write_text('#pragma once\nconst int a =\n #  include "b.h"\n;')
    names = set()
    for value in (5, 6):
        (tmp_path / "src/parts/b.h").write_text(str(value))
        result = ecga.json("run", "--fitness", "src/f.cpp", "--length", 2, "--target", 0)
        assert result["best_fitness"] == value
        names.add(result["problem_name"])
    assert len(names) == 2
    (tmp_path / "src/parts/b.h").write_text("\nc")
    assert "'src/parts/b.h', line 2: " in ecga.refusal(
        "evaluate", "--fitness", "src/f.cpp", "--solution", 1
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('#include "f.cpp.h"\n\n' + returning("y"), ["'f.cpp', line 3: ", "return y; }"]),
        ('#if 0\n#include "f.cpp.h"\n#endif\n' + returning("y"), ["'f.cpp', line 4: "]),
        ('#include "gone.h"', ["line 1: ", "gone.h"]),
        ("double fitness(ecga::Bits x) {\n if (x[0]) return 1;\n}", ["line 3: ", "non-void"]),
        ("", ["must define 'double fitness(ecga::Bits x)'"]),
        ("double fitness(ecga::Reals x) { return 1; }", ["must define"]),
        (CHANGES.replace("}", ""), ["close every brace"]),
        ("double g();\n" + returning("g()"), ["undefined reference to", "g()"]),
    ],
)
def test_a_faulty_source_is_refused_before_anything_is_written(ecga, tmp_path, text, words):
    (tmp_path / "f.cpp").write_text(text)
    (tmp_path / "f.cpp.h").write_text("\n" * 9)
    message = ecga.refusal("run", "--fitness", "f.cpp", "--length", 9, "--log", "log")
    assert [word for word in words if word not in message] == [], message
    assert not (tmp_path / "log").exists()


def test_a_missing_source_or_compiler_is_named(ecga):
    assert "'gone.cpp'" in ecga.refusal("run", "--fitness", "gone.cpp", "--length", 9)
    ecga.environment["CXX"] = "no-such-compiler -O1"
    assert "compiler 'no-such-compiler'" in ecga.refusal("run", "--fitness", "f.cpp", "--length", 9)


def test_the_cache_is_private_and_mends_itself(ecga, tmp_path):
    words = ("evaluate", "--fitness", "f.cpp", "--solution", "0110")
    together = [ecga.start(*words) for _ in range(3)]
    assert [process.communicate() for process in together] == [("2\n", "")] * 3
    (entry,) = (tmp_path / "cache/ecga").iterdir()
    assert [stat.S_IMODE(path.stat().st_mode) for path in (entry.parent, entry)] == [0o700, 0o600]

    before = compilations(ecga)
    whole = entry.read_bytes()
    for damaged in (whole[:-9], whole[:-9] + b"x" * 9):
        entry.write_bytes(damaged)
        assert score(ecga) == 2
    assert score(ecga) == 2
    assert compilations(ecga) == before + 2


def test_a_changed_compiler_or_an_open_cache_compiles_again(ecga, tmp_path):
    score(ecga)
    os.utime(ecga.environment["CXX"], (1, 1))
    score(ecga)
    (tmp_path / "cache/ecga").chmod(0o777)
    score(ecga)
    assert compilations(ecga) == 3


def test_a_cache_that_cannot_be_written_is_done_without(ecga, tmp_path):
    score(ecga)
    (entry,) = (tmp_path / "cache/ecga").iterdir()
    entry.unlink()
    entry.mkdir()
    assert score(ecga) == 2
    ecga.environment["XDG_CACHE_HOME"] = str(tmp_path / "f.cpp")
    assert score(ecga) == 2


@pytest.mark.parametrize("value", ['__builtin_nan("")', "__builtin_inf()", "-__builtin_inf()"])
def test_a_fitness_that_is_not_finite_leaves_valid_json(ecga, tmp_path, value):
    (tmp_path / "f.cpp").write_text(returning(value))
    words = ("run", "--log", "log", "--json", "--max-generations")
    first, _ = ecga.end(*words, 1, "--fitness", "f.cpp", "--length", 12, "--checkpoint", "saved")
    second, _ = ecga.end(*words, 2, "--resume", "saved")
    lines = [first, second, *(tmp_path / "log").read_text().splitlines()]
    fitnesses = [json.loads(line, parse_constant=pytest.fail)["best_fitness"] for line in lines]
    assert fitnesses == [None] * 5


def test_a_checkpoint_knows_its_source_by_content(ecga, tmp_path):
    words = ("run", "--fitness", "f.cpp", "--length", 30, "--seed", 1, "--max-generations")
    whole = ecga.json(*words, 3)
    ecga.json(*words, 1, "--checkpoint", "saved")
    (tmp_path / "moved.cpp").write_text(CHANGES)
    (tmp_path / "f.cpp").write_text(returning(1))
    assert "f.cpp' as it was then" in ecga.refusal("run", "--resume", "saved")
    rest = ecga.json("run", "--resume", "saved", "--fitness", "moved.cpp", "--max-generations", 3)
    assert rest["population_hash"] == whole["population_hash"]


def test_anything_thrown_ends_the_program_with_a_message(ecga, tmp_path):
    (tmp_path / "f.cpp").write_text("double fitness(ecga::Bits) { throw 1; }")
    _, err = ecga.end("run", "--fitness", "f.cpp", "--length", 9, status=1)
    assert "the fitness threw" in err


def test_a_second_ctrl_c_is_offered_and_ends_a_slow_fitness(ecga, tmp_path):
    (tmp_path / "f.cpp").write_text(
        '#include <unistd.h>\ndouble fitness(ecga::Bits) { write(1, "\\n", 1); return sleep(9); }'
    )
    screen, terminal = pty.openpty()
    words = ("run", "--fitness", "f.cpp", "--length", 9, "--quiet")
    process = ecga.start(*words, preexec_fn=lambda: os.dup2(terminal, 2))
    os.close(terminal)
    with process, os.fdopen(screen, "rb") as shown:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        note = shown.readline() + shown.readline()
        process.send_signal(signal.SIGINT)
    assert b"Ctrl-C again" in note
    assert process.returncode == 130
