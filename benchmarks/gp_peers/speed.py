"""GP operations a second over whole generations, in CPU time.

Both have the same data, functions, population, tournament and size limit, and minimise the mean
squared error without scaling or tuning. An operation is one node on one case.
"""

import statistics
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyoperon as op

import ecga

from . import data
from .data import Array

LEAST_RATIO = 0.7
MAX_SIZE, TOURNAMENT = 63, 7
HEADER = ["Data", "Cases", "ecga", "Mean size", "Operon", "Mean size", "Ratio"]
ARITHMETIC = ("add", "sub", "mul", "div")


@dataclass(frozen=True)
class Case:
    name: str
    equation: tuple[str, data.Ranges]
    rows: int
    functions: tuple[str, ...]


CASES = [
    Case("sextic", data.SEXTIC, 1024, ARITHMETIC),
    Case("sextic", data.SEXTIC, 16384, ARITHMETIC),
    Case(
        "I.29.16, with sin, cos, exp",
        data.FEYNMAN["I.29.16"],
        1024,
        (*ARITHMETIC, "sin", "cos", "exp"),
    ),
]


@dataclass(frozen=True)
class Setting:
    population: int
    generations: int
    kernel: str | None


@dataclass(frozen=True)
class Speed:
    rate: float
    mean_size: float


@dataclass(frozen=True)
class Comparison:
    case: Case
    own: Speed
    operon: Speed

    @property
    def ratio(self) -> float:
        return self.own.rate / self.operon.rate

    def row(self) -> list[str]:
        cells = [self.case.name, f"{self.case.rows:,}"]
        for speed in (self.own, self.operon):
            cells += [f"{speed.rate:.2e}", f"{speed.mean_size:.1f}"]
        return [*cells, f"{self.ratio:.2f}"]


def describe(setting: Setting) -> str:
    kernel = ecga.gp("sextic", max_generations=0, backend="cpu", kernel=setting.kernel).kernel
    march = next((word for word in op.Version().split() if "-march" in word), "its defaults")
    return (
        f"Operations a second in {setting.generations} generations of {setting.population:,} trees "
        f"of up to {MAX_SIZE} nodes. ecga's kernel is {kernel}, and Operon was built with {march}."
    )


def time_ecga(inputs: Array, target: Array, case: Case, setting: Setting, seed: int) -> Speed:
    start = time.process_time()
    result = ecga.gp(
        inputs,
        target,
        held_out=0,
        functions=case.functions,
        population=setting.population,
        max_size=MAX_SIZE,
        tournament=TOURNAMENT,
        scaling=False,
        tune=0,
        parsimony=0,
        patience=0,
        target=-1,
        max_generations=setting.generations,
        seed=seed,
        backend="cpu",
        threads=1,
        kernel=setting.kernel,
    )
    seconds = time.process_time() - start
    operations = result.gp_operations
    return Speed(operations / seconds, operations / case.rows / result.evaluations)


def run_operon(
    table: Array, case: Case, setting: Setting, seed: int, watch: Callable[[Any], None] | None
) -> tuple[float, int, float]:
    """The seconds, the trees that were evaluated, and the least error."""
    # Operon holds pointers to these parts, so each needs a name that keeps it alive.
    dataset = op.Dataset(np.asfortranarray(table))
    *variables, target = sorted(dataset.Variables, key=lambda variable: variable.Index)
    inputs = [variable.Hash for variable in variables]
    problem = op.Problem(dataset)
    problem.TrainingRange = problem.TestRange = op.Range(0, case.rows)
    problem.Target, problem.InputHashes = target, inputs
    names = (*case.functions, "constant", "variable")
    problem.ConfigurePrimitiveSet(sum(int(getattr(op.NodeType, name.title())) for name in names))

    primitives = problem.PrimitiveSet
    creator = op.BalancedTreeCreator(primitives, inputs, bias=0.0)
    trees = op.UniformLengthTreeInitializer(creator)
    trees.ParameterizeDistribution(3, MAX_SIZE)
    trees.MaxDepth = MAX_SIZE
    constants = op.NormalCoefficientInitializer()
    constants.ParameterizeDistribution(0, 1)
    crossover = op.SubtreeCrossover(0.9, MAX_SIZE, MAX_SIZE)
    mutation = op.ReplaceSubtreeMutation(creator, constants, MAX_SIZE, MAX_SIZE)
    selector = op.TournamentSelector(objective_index=0)
    selector.TournamentSize = TOURNAMENT
    reinserter = op.KeepBestReinserter(objective_index=0)

    dispatch, metric = op.DispatchTable(), op.MSE()
    evaluator = op.Evaluator(problem, dispatch, metric, False)
    evaluator.Budget = sys.maxsize
    optimiser = op.LMOptimizer(dispatch, problem, max_iter=0)
    tuner = op.CoefficientOptimizer(optimiser)
    breeder = op.BasicOffspringGenerator(evaluator, crossover, mutation, selector, selector, tuner)
    config = op.GeneticAlgorithmConfig(
        generations=setting.generations,
        max_evaluations=sys.maxsize,
        local_iterations=0,
        population_size=setting.population,
        pool_size=setting.population,
        p_crossover=0.9,
        p_mutation=0.1,
        p_local=0.0,
    )
    algorithm = op.GeneticProgrammingAlgorithm(
        config, problem, trees, constants, breeder, reinserter
    )

    start = time.process_time()
    algorithm.Run(op.RandomGenerator(seed), partial(watch, algorithm) if watch else None, threads=1)
    seconds = time.process_time() - start
    return seconds, evaluator.ResidualEvaluations, algorithm.BestModel.GetFitness(0)


def time_operon(inputs: Array, target: Array, case: Case, setting: Setting, seed: int) -> Speed:
    """Operon counts the trees that it evaluates, each on every row, but not their nodes.

    So a second run with the same seed counts those, off the clock. Its individuals are the parents
    and then the pool. Reinsertion only swaps them, so the nodes that a generation bred are all that
    there are after it, less those of the parents before it.
    """
    table = np.column_stack([inputs, target])
    bred: list[int] = []
    parents = 0

    def count(algorithm: op.GeneticProgrammingAlgorithm) -> None:
        nonlocal parents
        sizes = [individual.Genotype.Length for individual in algorithm.Individuals]
        bred.append(sum(sizes) - parents)
        parents = sum(sizes[: setting.population])

    seconds, evaluations, error = run_operon(table, case, setting, seed, None)
    if run_operon(table, case, setting, seed, count)[1:] != (evaluations, error):
        raise RuntimeError("Operon did not repeat its run, so its nodes cannot be counted")
    mean_size = statistics.mean(bred) / setting.population
    return Speed(evaluations * mean_size * case.rows / seconds, mean_size)


def compare(case: Case, seeds: Sequence[int], setting: Setting) -> Comparison:
    own, operon = [], []
    for seed in seeds:  # In turns, so that both meet the same noise.
        inputs, target = data.sample(case.equation, case.rows, seed)
        own.append(time_ecga(inputs, target, case, setting, seed))
        operon.append(time_operon(inputs, target, case, setting, seed))
    medians = (sorted(runs, key=lambda run: run.rate)[len(runs) // 2] for runs in (own, operon))
    return Comparison(case, *medians)
