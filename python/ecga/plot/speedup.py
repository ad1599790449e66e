"""How much faster one search builds its models than another."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from ecga.plot import settings, style
from ecga.plot.curves import Curve, Point, draw_curves, means
from ecga.plot.scaling import LENGTH
from ecga.plot.table import Row


def speedup(title: str, curves: Sequence[Curve], baseline: str, note: str) -> Figure:
    figure, (axes,) = style.panels(title, 1, size=(5.6, 3.6))
    style.legend(axes, draw_curves(axes, curves, log="xy"))
    axes.set(xlabel=LENGTH, ylabel=f"Speed-up over {baseline}")
    axes.yaxis.set_major_formatter(lambda value, _: f"{value:,.7g}×")
    style.note(figure, note)
    return figure


def sweep_speedup(runs: Sequence[Row]) -> Figure | None:
    """Over the slowest kind of search that the sweep has, in settings that are otherwise equal."""
    runs = [row for row in runs if row.text("search")]
    searches = {row.text("search") for row in runs}
    baseline = next((s for s in ("reference", "exact", "gm") if s in searches), "")
    others = settings.without("length", "search", "partners")
    slow = settings.group_by(
        (row for row in runs if row.text("search") == baseline),
        lambda row: settings.key_of(row, others),
    )
    fast = [row for row in runs if row.text("search") != baseline]

    curves = []
    for label, rows in settings.labelled(fast, settings.without("length")):
        base = _model_seconds(slow.get(settings.key_of(rows[0], others), []))
        points = [Point(x, base[x] / y) for x, y in _model_seconds(rows).items() if x in base]
        curves.append(Curve(label, points))
    if not any(curve.points for curve in curves):
        return None
    note = "Mean time to build one model, each search in its own runs."
    return speedup(settings.shared_name(runs), curves, baseline, note)


def _model_seconds(runs: Sequence[Row]) -> dict[float, float]:
    """For one model, by length."""
    runs = [row for row in runs if row.count("generations") > 0]
    points = means(
        runs, "length", lambda row: row.number("model_seconds") / row.count("generations")
    )
    return {point.x: point.y for point in points if point.y > 0}
