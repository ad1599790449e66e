import pickle
import pickletools
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from gp_support import ON_CPU, QUICK, by_sympy, measurements
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import ecga

FRAME = pd.DataFrame(measurements()).rename(columns={"a": "body mass", "b": "E"})
X, Y = FRAME.drop(columns="y"), FRAME["y"]
SAMPLE = Path(__file__).with_name("regressor_version_1.pickle")


def quick(**options):
    return ecga.SymbolicRegressor(**QUICK["tree"] | ON_CPU | {"random_state": 1} | options)


def test_it_passes_the_checks_of_scikit_learn():
    checks = check_estimator(quick(max_generations=3), on_skip=None, on_fail=None)
    assert len(checks) > 40
    assert [check for check in checks if check["status"] == "failed"] == []


@pytest.mark.parametrize("method", QUICK)
def test_it_predicts_by_its_formula_in_the_names_of_the_columns(method):
    regressor = quick(**{"population": None} | QUICK[method]).fit(X, Y)
    result = regressor.result_
    assert list(regressor.feature_names_in_) == result.inputs == ["body mass", "E", "c"]
    assert (regressor.n_features_in_, result.held_out_rows) == (3, [])
    assert regressor.score(X, Y) == pytest.approx(result.r2)
    unseen = X * 0.9 + 0.05
    columns = {name: unseen[name].to_numpy() for name in unseen}
    assert regressor.predict(unseen) == pytest.approx(by_sympy(regressor.formula_, columns))


def test_its_random_state_is_the_seed_of_gp():
    regressor = quick(random_state=7, held_out=0.25).fit(X, Y)
    result = ecga.gp(X, Y, seed=7, split_seed=7, held_out=0.25, **QUICK["tree"], **ON_CPU)
    assert (regressor.formula_, regressor.result_.held_out_r2) == (
        result.formula,
        result.held_out_r2,
    )
    drawn = quick(random_state=np.random.RandomState(0), max_generations=0)
    assert clone(drawn).fit(X, Y).result_.seed == drawn.fit(X, Y).result_.seed
    assert drawn.result_.seed != drawn.fit(X, Y).result_.seed


def test_it_works_in_pipelines_and_searches():
    pipeline = make_pipeline(StandardScaler(), quick())
    assert min(cross_val_score(pipeline, X, Y, cv=2)) > 0.5
    search = GridSearchCV(quick(), {"functions": [["add"], ["add", "mul"]]}, cv=2).fit(X, Y)
    assert search.best_params_ == {"functions": ["add", "mul"]}


def test_a_constant_formula_has_a_value_for_each_row():
    assert quick().fit(X, np.full(len(X), 2.5)).predict(X[:3]).tolist() == [2.5] * 3


def test_a_failed_fit_leaves_no_earlier_formula():
    regressor = quick().fit(X, Y)
    with pytest.raises(ecga.InputError, match="'tan'"):
        regressor.set_params(functions=["tan"]).fit(X[["c", "E"]], Y)
    with pytest.raises(NotFittedError):
        regressor.predict(X[["c", "E"]])


@pytest.mark.parametrize("formula", ["print(1)", "c.real", "[c]", "d", "'c'", "sin(c, c)"])
def test_predict_takes_nothing_but_a_formula(formula):
    regressor = quick(max_generations=0).fit(X, Y)
    regressor.formula_ = formula
    with pytest.raises(ecga.InputError, match="cannot hold"):
        regressor.predict(X)


def test_a_pickle_holds_plain_data():
    regressor = quick().fit(X, Y)
    pickled = pickle.dumps(regressor, protocol=3)
    classes = [name for code, name, _ in pickletools.genops(pickled) if code.name == "GLOBAL"]
    assert classes == ["ecga SymbolicRegressor"]
    copy = pickle.loads(pickled)
    assert (copy.predict(X) == regressor.predict(X)).all()
    assert (vars(copy.result_), copy.get_params()) == (
        vars(regressor.result_),
        regressor.get_params(),
    )
    with pytest.raises(ecga.InputError, match="has version 2"):
        copy.__setstate__(regressor.__getstate__() | {"version": 2})


def test_a_pickle_of_version_1_still_predicts():
    regressor = pickle.loads(SAMPLE.read_bytes())
    assert regressor.score(X, Y) == pytest.approx(regressor.result_.r2)
    assert regressor.result_.r2 > 0.9


def test_the_package_does_without_scikit_learn(python):
    out, err = python(
        """
        import sys
        sys.modules["sklearn"] = None
        from ecga import *
        print(gp("sextic", max_generations=1, backend="cpu").generations)
        from ecga import SymbolicRegressor
        """,
        status=1,
    )
    assert out == "1\n"
    assert "ImportError: ecga.SymbolicRegressor needs scikit-learn" in err
