"""Fitness and the model's quality as runs go on, and where they end."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from ecga.plot import settings, style
from ecga.plot.accuracy import blocks_share
from ecga.plot.curves import Curve, Point, draw_curves, means
from ecga.plot.table import Row

_MAX_PANELS = 12
_MAX_LINES = 30  # For one setting. More add ink and file size, and nothing to see.
_WIDE = 1000  # A ratio of values past which an axis is logarithmic.
_LEFT_OUT = "Infeasible fitness, and any that is not finite, is left out."
_FITNESS = {
    "best_fitness": "best so far",
    "population_best": "best of the generation",
    "median_fitness": "median of the runs",
    "held_out_error": "on held-out rows",
}
_UNBOUNDED = "A held-out error that is not finite is left out."


def run_convergence(generations: Sequence[Row]) -> Figure | None:
    """One run, from its generations.csv."""
    if not generations:
        return None
    modelled = [row for row in generations if blocks_share(row) is not None]
    title = settings.shared_name(generations)
    figure, panels = style.panels(title, 2) if modelled else style.panels(title, 1, (5.6, 3.4))
    # A grey-box run does its work between full evaluations.
    x = "seconds" if _is_grey_box(generations) else "evaluations"
    ordered = sorted(generations, key=lambda row: row.number(x))
    holds_out = _holds_out(generations)
    labels = _FITNESS | ({"best_fitness": "on training rows"} if holds_out else {})
    curves = [
        Curve(label, [Point(row.number(x), row.number(name)) for row in ordered if row.text(name)])
        for name, label in labels.items()
    ]
    distinct = [curves[0], *(curve for curve in curves[1:] if curve.points != curves[0].points)]
    style.legend(panels[0], draw_curves(panels[0], distinct))
    _label_fitness(panels[0], generations[0], x.capitalize(), log_x=False)
    if holds_out:
        panels[0].set_ylabel("Mean squared error")
    if modelled:
        shares = [Point(p.x, p.y) for p in means(modelled, "generation", blocks_share)]
        draw_curves(panels[1], [Curve("", shares)])
        panels[1].set(xlabel="Generation", ylabel="True blocks found", ylim=(-0.04, 1.04))
        panels[1].yaxis.set_major_formatter(PercentFormatter(1))
        style.whole_numbers(panels[1].xaxis)
    if len(curves[0].points) < len(generations):
        style.note(figure, _LEFT_OUT)
    elif _is_unbounded(generations):
        style.note(figure, _UNBOUNDED)
    return figure


def sweep_convergence(runs: Sequence[Row]) -> Figure | None:
    """A line for each run."""

    def draw(axes: Axes, rows: Sequence[Row], look: style.Look, _column: str) -> Artist:
        lines = [line for row in rows[:_MAX_LINES] if (line := _history(row))]
        dashes = (0, look.dashes)
        for line in lines:
            alpha = max(0.3, len(lines) ** -0.4)
            axes.plot(*zip(*line, strict=True), color=look.colour, alpha=alpha, linestyle=dashes)
            axes.plot(*line[-1], ".", color=look.colour)
        return Line2D([], [], color=look.colour, linestyle=dashes)

    runs = [row for row in runs if row.text("history")]
    note = f"A line for each run, up to {_MAX_LINES} of a setting, to its last improvement."
    if _is_grey_box(runs):
        note += " The partial evaluations of solve are not counted."
    return _by_problem(runs, draw, "Evaluations", note) if runs else None


def outcomes(runs: Sequence[Row]) -> Figure | None:
    """A point for each run, where several settings meet on a problem."""

    def draw(axes: Axes, rows: Sequence[Row], look: style.Look, column: str) -> Artist:
        rows = [row for row in rows if row.text(column)]
        seconds, fitness = ([row.number(c) for row in rows] for c in ("seconds", column))
        return axes.plot(seconds, fitness, look.marker, color=look.colour, alpha=0.6)[0]

    if not settings.varying(runs, settings.without(*settings.INSTANCE)):
        return None
    if not any(row.text("best_fitness") for row in runs):
        return None
    note = "A point for each run, at its end." + f" {_UNBOUNDED}" * _is_unbounded(runs)
    measures = ["best_fitness", "held_out_error"] if _holds_out(runs) else ["best_fitness"]
    return _by_problem(runs, draw, "Seconds", note, measures)


def _by_problem(
    runs: Sequence[Row],
    draw: Callable[[Axes, Sequence[Row], style.Look, str], Artist],
    quantity: str,
    note: str,
    measures: Sequence[str] = ("best_fitness",),
) -> Figure:
    """A panel by `quantity` for each problem and measure. `draw` returns a legend's handle."""
    runs = sorted(runs, key=lambda row: row.count("run"))
    instances = settings.split(runs, settings.INSTANCE)
    columns = settings.without(*settings.INSTANCE)
    differing = settings.labels(runs, columns)
    titled = settings.varying(runs, settings.INSTANCE)
    looks = style.looks([label for label, _ in settings.labelled(runs, columns)])

    shown = instances[:_MAX_PANELS]
    contents = [(instance, measure) for instance in shown for measure in measures]
    size = (5.6, 3.4) if len(contents) == 1 else (3.3, 2.6)
    across = 2 if len(shown) == 4 or len(measures) == 2 else 3
    figure, panels = style.panels(settings.shared_name(runs), len(contents), size, across)
    handles: dict[str, Artist] = {}
    for axes, (instance, measure) in zip(panels, contents, strict=True):
        for rows in settings.split(instance, columns):
            label = settings.name(rows[0], differing)
            handles[label] = draw(axes, rows, looks[label], measure)
        axes.set_title(style.fit_text(settings.name(instance[0], titled), 2.8))
        # Optimisers differ in cost by orders of magnitude.
        _label_fitness(axes, instance[0], quantity, log_x="optimiser" in differing)
        if measure == "held_out_error":
            axes.set_ylabel("Held-out error")
    style.figure_legend(figure, [(handle, label) for label, handle in handles.items()])

    if len(shown) < len(instances):
        note += f" The first {len(shown)} of {len(instances)} problems."
    if any(row.flag("feasible") is not None or row.text("history") == "[]" for row in runs):
        note += f" {_LEFT_OUT}"
    style.note(figure, note)
    return figure


def _label_fitness(axes: Axes, row: Row, quantity: str, log_x: bool) -> None:
    """Call it after drawing, since the scales depend on the values."""
    minimised = row.text("sense") == "min"
    fitness = "Fitness (lower is better)" if minimised else "Fitness"
    error = "Training error" if row.text("target_column") else "Error"
    axes.set(xlabel=quantity, ylabel=error if settings.of_gp(row) else fitness)
    points = [point for line in axes.lines for point in np.asarray(line.get_xydata())]
    if not points:
        absent = "No finite error" if settings.of_gp(row) else "No feasible, finite fitness"
        axes.text(0.5, 0.5, absent, ha="center", transform=axes.transAxes)
        axes.set(xticks=[], yticks=[])
        return
    x, y = zip(*points, strict=True)
    if log_x and min(x) > 0:
        style.log_axis(axes, "x")
    else:
        axes.locator_params(axis="x", nbins=5)
        style.short_numbers(axes.xaxis)
    # What falls towards zero is told apart by its digits.
    least = min((value for value in y if value > 0), default=0)
    if minimised and min(y) >= 0 and 0 < _WIDE * least < max(y):
        if min(y) > 0:
            axes.set_yscale("log")
        else:
            axes.set_yscale("symlog", linthresh=least)
        # The usual labels are mathematical text, which the house style does not set.
        axes.yaxis.set_major_formatter("{x:g}")


def _holds_out(rows: Sequence[Row]) -> bool:
    return any(row.optional("held_out") for row in rows)


def _is_unbounded(rows: Sequence[Row]) -> bool:
    return any(row.optional("held_out") and not row.text("held_out_error") for row in rows)


def _is_grey_box(rows: Sequence[Row]) -> bool:
    return any(row.optional("partial_evaluations") for row in rows)


def _history(row: Row) -> list[tuple[float, float]]:
    pairs = row.lists("history")
    if any(len(pair) != 2 for pair in pairs):
        raise row.refuse("history", "which is not a list of pairs")
    return [(evaluations, fitness) for evaluations, fitness in pairs]
