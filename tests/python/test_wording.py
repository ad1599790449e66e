import re

ONE_BIT = ("--problem", "onemax", "--length", 1, "--seed", 1)


def test_a_count_of_one_takes_the_singular(ecga, tmp_path):
    (tmp_path / "one.csv").write_text("1\n")
    once = ("--runs", 1, "--repeats", 1)
    for words, phrases in [
        (("model", "one.csv"), ["1 row, 1 column,", " 1 group\n"]),
        (("info", *ONE_BIT), ["1 bit, population", "1 CPU thread\n"]),
        (("run", "--length", 5, "--target", 6, "--max-generations", 1), ["of 1 block found"]),
        (("sweep", *ONE_BIT, "--runs", 1, "--out", "d"), ["1 of 1 run done", "1 new run in"]),
        (("merge", "d", "--out", "all"), ["1 directory", "1 run finished"]),
        (("sweep", *ONE_BIT, "--runs", 2, "--out", "d"), ["1 earlier row still holds"]),
        (("bisect", *ONE_BIT, *once), ["1 success in a row", "1 of 1 bisection done"]),
        (("compare", "--length", 10, "--successes", 1, *once), ["1 success in a row"]),
    ]:
        text = "".join(ecga.end(*words))
        assert [phrase for phrase in phrases if phrase not in text] == [], text
        assert not re.search(r"(?<![\d.,])1 (new )?(bits|rows|groups|runs|blocks)", text)
