import numpy as np
import pytest

import ecga

of_bits = pytest.mark.parametrize("optimise", [ecga.run, ecga.solve, ecga.ga])
ON_CPU = {"backend": "cpu", "threads": 1, "seed": 1}


def trap(rows):
    """The suite's tight order-5 trap, for any array library."""
    ones = rows.reshape(len(rows), -1, 5).sum(2)
    return (4.0 - ones + 6.0 * (ones == 5)).sum(1)


def onemax(rows):
    return rows.sum(1)


class Recorder:
    """Keeps the very arrays that a fitness gets, beside copies."""

    def __init__(self, fitness):
        self.fitness = fitness
        self.batches = []
        self.copies = []

    def __call__(self, rows):
        self.batches.append(rows)
        self.copies.append(rows.copy())
        return self.fitness(rows)

    @property
    def rows(self):
        return np.concatenate(self.copies)


def outcome(result):
    """What must repeat for a seed."""
    return (
        result.best_fitness,
        result.best_solution.tolist(),
        result.generations,
        result.evaluations,
        getattr(result, "population_hash", None),
    )
