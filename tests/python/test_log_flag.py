import json
import subprocess

import pytest

RUN = ("run", "--length", 40, "--order", 4, "--max-generations", 2)
RESUME = ("run", "--resume", "saved", "--max-generations", 99)


@pytest.mark.parametrize(
    "other",
    [
        ("--seed", 2),
        ("--seed", 1, "--layout", "spread"),
        ("--seed", 1, "--problem", "scaled-trap"),
        ("--seed", 1, "--population", 100),
        ("--seed", 1, "--search", "gm"),
        ("--seed", 1, "--tournament", 8),
    ],
)
def test_a_resumed_run_refuses_the_log_of_another(ecga, tmp_path, other):
    ecga.json(*RUN, *other, "--out", "d")
    ecga.json(*RUN, "--seed", 1, "--checkpoint", "saved")
    before = {path: path.read_bytes() for path in (tmp_path / "d").iterdir()}
    assert "log of another run" in ecga.refusal(*RESUME, "--out", "d", "--log", "new")
    assert "log of another run" in ecga.refusal(*RESUME, "--log", "d/generations.jsonl")
    assert {path: path.read_bytes() for path in (tmp_path / "d").iterdir()} == before
    assert not (tmp_path / "new").exists()


def test_a_resumed_run_refuses_the_log_of_another_instance(ecga):
    shuffled = (*RUN, "--seed", 1, "--layout", "shuffled")
    ecga.json(*shuffled, "--instance-seed", 2, "--log", "log")
    ecga.json(*shuffled, "--checkpoint", "saved")
    assert "log of another run" in ecga.refusal(*RESUME, "--log", "log")


@pytest.mark.parametrize("name", ["saved", "sweep/runs.csv", "sweep/manifest.json", "run.cfg"])
def test_a_file_that_is_no_log_is_not_overwritten(ecga, tmp_path, name):
    ecga.json(*RUN, "--checkpoint", "saved")
    ecga.json("sweep", *RUN[1:], "--runs", 1, "--out", "sweep")
    (tmp_path / "run.cfg").write_text("seed = 1\n")
    before = (tmp_path / name).read_bytes()
    assert "is not a log" in ecga.refusal(*RUN, "--config", "run.cfg", "--log", name)
    assert (tmp_path / name).read_bytes() == before


@pytest.mark.parametrize("kept", [0, 40, None])
def test_a_new_run_replaces_an_empty_a_torn_or_a_whole_log(ecga, tmp_path, kept):
    log = tmp_path / "log"
    ecga.json(*RUN, "--seed", 1, "--log", log)
    log.write_text(log.read_text()[:kept])
    ecga.json(*RUN, "--seed", 2, "--log", log)
    assert [json.loads(line)["seed"] for line in log.read_text().splitlines()] == [2, 2, 2]


def test_the_log_may_go_to_stdout_be_it_a_pipe_or_a_file_in_use(ecga, tmp_path):
    words = [*map(str, RUN), "--log", "/dev/stdout", "--json"]
    piped, _ = ecga.end(*words)
    with (tmp_path / "job").open("w") as job:
        print("earlier", file=job, flush=True)
        subprocess.run([ecga.program, *words, "--backend", "cpu"], stdout=job, check=True)
    earlier, *filed = (tmp_path / "job").read_text().splitlines()
    assert earlier == "earlier"
    for lines in (piped.splitlines(), filed):
        assert [json.loads(line).get("generation") for line in lines] == [0, 1, 2, None]
