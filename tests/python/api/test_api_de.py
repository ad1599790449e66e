import numpy as np
import pytest
from api_support import ON_CPU, Recorder, outcome

import ecga
from ecga import problems

SMALL = {"population": 12, "max_generations": 20, **ON_CPU}


def sphere(vectors):
    return (vectors**2).sum(-1)


@pytest.mark.parametrize("per_row", [False, True])
def test_a_function_is_minimised_within_its_bounds(per_row):
    bounds = np.array([[1, 2], [-0.5, 0.25], [-3, -2]])
    fitness = Recorder(sphere)
    result = ecga.de(fitness, bounds=bounds, per_row=per_row, runs=3, **SMALL)
    vectors = fitness.rows.reshape(-1, 3)
    assert np.all((bounds[:, 0] <= vectors) & (vectors <= bounds[:, 1]))
    assert result.total_evaluations == len(vectors) == sum(run.evaluations for run in result.runs)
    assert result.best_fitness == sphere(vectors).min() == sphere(result.best_solution)
    assert all(run.best_fitness == sphere(run.best_solution) for run in result.runs)


@pytest.mark.parametrize(
    "kind",
    [problems.Sphere, problems.Rosenbrock, problems.Rastrigin, problems.Ackley, problems.Griewank],
)
def test_a_built_in_function_resumes_from_its_checkpoint_alone(tmp_path, kind):
    options = {"strategy": "shade", "bounds": (-2, 3), **SMALL}
    path = tmp_path / "ckpt"
    ecga.de(kind(5), checkpoint=path, callback=lambda now: now.generation == 7, **options)
    resumed = ecga.de(resume=path, backend="cpu")
    assert outcome(resumed) == outcome(ecga.de(kind(5), **options))
    assert kind.__name__.lower() in resumed.problem_name
    assert kind(5)(resumed.best_solution) == pytest.approx(resumed.best_fitness, rel=1e-12)
    with pytest.raises(ecga.InputError, match=r"a checkpoint of ecga\.de"):
        ecga.run(resume=path)


def test_an_interrupted_function_resumes_to_the_unbroken_result(tmp_path):
    def interrupted(vectors):
        if len(fitness.batches) == 5:
            raise KeyboardInterrupt
        return sphere(vectors)

    fitness = Recorder(interrupted)
    options = {"bounds": (-1, 1), "runs": 2, **SMALL}
    with pytest.raises(KeyboardInterrupt) as caught:
        ecga.de(fitness, 4, checkpoint=tmp_path / "ckpt", **options)
    so_far = caught.value.result
    assert (so_far.evaluations, so_far.total_evaluations) == (48, 96)
    assert so_far.best_fitness == sphere(fitness.rows[:96]).min()
    resumed = ecga.de(sphere, resume=tmp_path / "ckpt", backend="cpu")
    assert outcome(resumed) == outcome(ecga.de(sphere, 4, **options))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"dimension": 3}, "bounds"),
        ({"bounds": (0, 1)}, "needs dimension"),
        ({"dimension": 3, "bounds": (1, 0)}, "bound"),
        ({"dimension": 3, "bounds": (0, np.inf)}, "bound"),
        ({"dimension": 3, "bounds": [(0, 1)] * 2}, "bound"),
        ({"bounds": [(0, None)]}, "bounds"),
        ({"dimension": 3, "bounds": [(0, 1, 2), (3, 4, 5)]}, "bound"),
        ({"dimension": 3, "bounds": (0, 1), "population": 2}, "population"),
    ],
)
def test_bad_options_are_named(options, words):
    with pytest.raises(ecga.InputError, match=words):
        ecga.de(sphere, **options)
