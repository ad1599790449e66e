"""The satisfiable 3-SAT formula that P3 draws for a seed, since P3 neither reads nor saves one.

The draws are those of std::mt19937 and std::uniform_int_distribution in libstdc++ 11 or later.
`--check` fails for a P3 built with a library that draws otherwise.
"""

import random

WORD = 2**32
# Which of a clause's literals the hidden solution makes true. The repeat is P3's.
TRUTHS = ("001", "010", "100", "100", "011", "111")


class Twister:
    def __init__(self, seed: int) -> None:
        state = [seed]
        for index in range(1, 624):
            state.append((1812433253 * (state[-1] ^ (state[-1] >> 30)) + index) % WORD)
        self.source = random.Random()
        self.source.setstate((3, (*state, len(state)), None))

    def below(self, bound: int) -> int:
        """By Lemire's method."""
        while True:
            value, rest = divmod(self.source.getrandbits(32) * bound, WORD)
            if rest >= WORD % bound:
                return value


def planted_clauses(length: int, count: int, seed: int) -> list[list[int]]:
    """Clauses of DIMACS literals."""
    twister = Twister(seed)
    true_literals = [
        variable if twister.below(2) else -variable for variable in range(1, length + 1)
    ]
    clauses = []
    for _ in range(count):
        clause = []
        for place, truth in enumerate(TRUTHS[twister.below(len(TRUTHS))]):
            other = place + twister.below(length - place)
            true_literals[place], true_literals[other] = true_literals[other], true_literals[place]
            clause.append(true_literals[place] if truth == "1" else -true_literals[place])
        clauses.append(clause)
    return clauses
