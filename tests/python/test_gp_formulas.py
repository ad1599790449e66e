"""The printed formula, as SymPy reads it, is the one that was measured."""

import builtins
import itertools
import keyword

import numpy as np
import pytest
import sympy
from gp_support import ALL_FUNCTIONS, ON_CPU, QUICK, by_sympy, measurements

import ecga
from ecga._formula import evaluate_formula

methods = pytest.mark.parametrize("method", QUICK)


def assert_errors_hold(result, columns):
    held = np.isin(np.arange(len(columns["y"])), result.held_out_rows)
    floats = {name: np.asarray(cells, float) for name, cells in columns.items()}
    tiny = 1e-14 * floats["y"].var()
    for values in (by_sympy(result.formula, floats), evaluate_formula(result.formula, floats)):
        for rows, error, r2 in [
            (~held, result.best_fitness, result.r2),
            (held, result.held_out_error, result.held_out_r2),
        ]:
            if rows.any():
                truth = floats["y"][rows]
                mean_square = np.mean((values[rows] - truth) ** 2)
                assert error == pytest.approx(mean_square, rel=1e-6, abs=tiny), result.formula
                assert r2 == pytest.approx(1 - mean_square / truth.var(), rel=1e-6, abs=1e-6)


@methods
@pytest.mark.parametrize("options", [{}, {"scaling": False, "tune": 0, "parsimony": 0}])
def test_a_tables_formula_gives_the_reported_errors(method, options):
    for seed in range(8):
        columns = measurements(seed=seed)
        own = {"functions": ALL_FUNCTIONS, "seed": seed, "split_seed": seed, **options}
        result = ecga.gp(columns, target_column="y", **own, **QUICK[method], **ON_CPU)
        assert (len(result.held_out_rows), result.error_measure) == (12, "mse")
        assert_errors_hold(result, columns)


@methods
def test_protected_division_is_spelled_out_where_a_divisor_is_zero(method):
    formulas = []
    for seed in range(8):
        a, b = np.random.default_rng(seed).integers(-3, 4, (2, 60))
        columns = {"a": a, "b": b, "y": np.divide(a, b, np.ones(60), where=b != 0) + a * a}
        functions = ALL_FUNCTIONS if seed % 2 else "+,-,*,/"
        own = {"functions": functions, "seed": seed}
        result = ecga.gp(columns, target_column="y", **own, **QUICK[method], **ON_CPU)
        assert_errors_hold(result, columns)
        formulas.append(result.formula)
    assert any("Piecewise" in formula for formula in formulas)


@pytest.mark.parametrize(("method", "seed"), [("tree", 22), ("linear", 72)])
def test_no_branch_of_a_protected_division_divides_by_zero(method, seed):
    a, b = np.random.default_rng(seed).integers(-3, 4, (2, 60))
    y = np.divide(a, b, np.ones(60), where=b != 0) + a * a
    y = y + np.divide(b, a + b, np.zeros(60), where=a + b != 0) + (a * b == 0)
    columns = {"a": a, "b": b, "y": y}
    own = {"functions": "+,-,*,/", "seed": seed}
    result = ecga.gp(columns, target_column="y", **own, **QUICK[method], **ON_CPU)
    assert_errors_hold(result, columns)


def test_a_protected_divisor_of_a_protected_division_gives_the_reported_errors():
    formulas = []
    for seed in (37, 44, 112):
        a, b = np.random.default_rng(seed).integers(-3, 4, (2, 60))
        columns = {"a": a, "b": b, "y": np.divide(a, b, np.ones(60), where=b != 0) + (a * b == 0)}
        own = {"functions": "add,div,sqrt", "parsimony": 0, "max_size": 21, "seed": seed}
        result = ecga.gp(columns, target_column="y", **own, **QUICK["tree"], **ON_CPU)
        assert_errors_hold(result, columns)
        formulas.append(sympy.sympify(result.formula))
    assert any(formula.has(sympy.ITE) for formula in formulas)


def grid(reach, side):
    return [axis.ravel() for axis in np.meshgrid(*2 * [np.linspace(-reach, reach, side)])]


def built_in(problem):
    if problem == "sextic":
        x = np.linspace(-1, 1, 64)
        return {"x": x}, x**6 - 2 * x**4 + x**2
    x, y = grid(5 if problem == "pagie" else 4, 8)
    hat = (1 - x**2 / 4 - y**2 / 4) * np.exp(-(x**2) / 8 - y**2 / 8)
    return {"x": x, "y": y}, 1 / (1 + x**-4) + 1 / (1 + y**-4) if problem == "pagie" else hat


@methods
@pytest.mark.parametrize("problem", ["sextic", "pagie", "mexican-hat"])
def test_a_built_in_regressions_formula_gives_the_reported_error(method, problem):
    inputs, truth = built_in(problem)
    for seed in range(4):
        result = ecga.gp(problem, cases=64, seed=seed, **QUICK[method], **ON_CPU)
        error = np.mean((by_sympy(result.formula, inputs) - truth) ** 2)
        assert result.best_fitness == pytest.approx(error, rel=1e-6, abs=1e-16), result.formula
        assert (result.held_out_error, result.inputs) == (None, list(inputs))


@methods
def test_the_spirals_formula_gets_the_reported_cases_wrong(method):
    step = np.arange(97)
    point = 6.5 * (104 - step) / 104 * np.array([f(step * np.pi / 16) for f in (np.sin, np.cos)])
    x, y = np.hstack([point, -point])
    result = ecga.gp("spirals", seed=1, **QUICK[method], **ON_CPU)
    wrong = (by_sympy(result.formula, {"x": x, "y": y}) > 0) != (np.arange(194) < 97)
    assert (result.best_fitness, result.error_measure) == (wrong.sum(), "wrong_cases")


@methods
@pytest.mark.parametrize("functions", [None, "and,or,not,nand,nor,xor,if"])
def test_a_multiplexers_formula_gets_the_reported_cases_wrong(method, functions):
    cases = list(itertools.product([False, True], repeat=6))
    truths = [data[a0 + 2 * a1] for a0, a1, *data in cases]
    columns = dict(zip(["a0", "a1", "d0", "d1", "d2", "d3"], np.transpose(cases), strict=True))
    for seed in range(3):
        own = {"functions": functions, "seed": seed}
        result = ecga.gp("multiplexer-6", **own, **QUICK[method], **ON_CPU)
        wrong = (by_sympy(result.formula, columns) != truths).sum()
        assert result.best_fitness == wrong, result.formula


def formula_of(name):
    x = np.arange(1.0, 9.0)
    result = ecga.gp({name: x}, 2 * x, functions="add", population=8, seed=1, **ON_CPU)
    assert evaluate_formula(result.formula, {name: x}) == pytest.approx(2 * x)
    return result.formula


@pytest.mark.parametrize(
    "name",
    [
        *("body mass", " a ", "a+b", "a*b", "-a", "f(x)", "a.b", "a,b", "a^2", "a!", "#1", "{}"),
        *("it's", '"a"', "'); print('", "a\\", "a\\n", "a\nb", "a\r\nb", "a\tb", "\x1b[2J", "\x7f"),
        *(
            "größe",
            "µm",
            "ﬁ",
            "λ",
            "温度",
            "🙂",
            "a\u2028b",
            "\x85",
            "2x",
            "1",
            "1e5",
            "0x1",
            "_",
            "",
        ),
        *("I", "E", "S", "N", "O", "Q", "pi", "lambda", "gamma", "sin", "Symbol", "None", "abs"),
    ],
)
def test_any_column_name_stays_one_symbol(name):
    formula = formula_of(name)
    assert sympy.sympify(formula).free_symbols == {sympy.Symbol(name)}
    assert not any(letter < " " or "\x7f" <= letter <= "\x9f" for letter in formula)


def test_every_name_that_sympy_knows_is_wrapped():
    names = {*dir(sympy), *dir(builtins), *keyword.kwlist, *keyword.softkwlist}
    # A name in Symbol('...') is safe, so only the bare ones need SymPy's slow parser.
    formulas = {name: formula_of(name) for name in names}
    bare = {name: formula for name, formula in formulas.items() if "Symbol('" not in formula}
    for name, formula in bare.items():
        assert sympy.sympify(formula).free_symbols == {sympy.Symbol(name)}


@pytest.mark.parametrize("name", ["x", "x0", "mass", "bmi", "s5", "body_mass"])
def test_a_plain_name_stays_bare(name):
    assert "Symbol" not in formula_of(name)
