"""Fitness and the model's quality as runs go on."""

from collections.abc import Sequence

from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from ecga.plot import settings, style
from ecga.plot.accuracy import blocks_share
from ecga.plot.curves import Curve, Point, column, draw_curves, means
from ecga.plot.table import Row

_MAX_PANELS = 12
_MAX_LINES = 30  # For one setting. More add ink and file size, and nothing to see.


def run_convergence(generations: Sequence[Row]) -> Figure | None:
    """One run, from its generations.csv."""
    if not generations:
        return None
    modelled = [row for row in generations if blocks_share(row) is not None]
    figure, panels = style.panels(settings.shared_name(generations), 2 if modelled else 1)
    curves = [
        Curve(label, means(generations, "evaluations", column(name)))
        for label, name in (
            ("best so far", "best_fitness"),
            ("best of the generation", "population_best"),
        )
    ]
    style.legend(panels[0], draw_curves(panels[0], curves))
    panels[0].set(xlabel="Evaluations", ylabel="Fitness")
    panels[0].locator_params(axis="x", nbins=5)
    style.short_numbers(panels[0].xaxis)
    if modelled:
        shares = [Point(p.x, p.y) for p in means(modelled, "generation", blocks_share)]
        draw_curves(panels[1], [Curve("", shares)])
        panels[1].set(xlabel="Generation", ylabel="True blocks found", ylim=(-0.04, 1.04))
        panels[1].yaxis.set_major_formatter(PercentFormatter(1))
        style.whole_numbers(panels[1].xaxis)
    return figure


def sweep_convergence(runs: Sequence[Row]) -> Figure | None:
    """A panel for each problem, and a line for each run."""
    runs = sorted((row for row in runs if row.lists("history")), key=lambda row: row.count("run"))
    if not runs:
        return None
    instances = settings.split(runs, settings.INSTANCE)
    columns = settings.without(*settings.INSTANCE)
    differing = settings.varying(runs, columns) or ["search"]
    looks = style.looks([label for label, _ in settings.labelled(runs, columns)])

    shown = instances[:_MAX_PANELS]
    size = (5.6, 3.4) if len(shown) == 1 else (3.3, 2.6)
    across = 2 if len(shown) == 4 else 3
    figure, panels = style.panels(settings.shared_name(runs), len(shown), size, across)
    handles: dict[str, Artist] = {}
    for axes, instance in zip(panels, shown, strict=True):
        for rows in settings.split(instance, columns):
            label = settings.name(rows[0], differing)
            lines = [_history(row) for row in rows[:_MAX_LINES]]
            colour, alpha = looks[label].colour, max(0.3, len(lines) ** -0.4)
            dashes = (0, looks[label].dashes)
            for line in lines:
                axes.plot(*zip(*line, strict=True), color=colour, alpha=alpha, linestyle=dashes)
            axes.plot(*zip(*(line[-1] for line in lines), strict=True), ".", color=colour)
            handles[label] = Line2D([], [], color=colour, linestyle=dashes)
        title = settings.name(instance[0], settings.varying(runs, settings.INSTANCE))
        axes.set(title=style.fit_text(title, 2.8), xlabel="Evaluations", ylabel="Best fitness")
        axes.locator_params(axis="x", nbins=5)
        style.short_numbers(axes.xaxis)
    style.figure_legend(figure, [(handle, label) for label, handle in handles.items()])

    text = f"A line for each run, up to {_MAX_LINES} of a setting, to its last improvement."
    if len(shown) < len(instances):
        text += f" The first {len(shown)} of {len(instances)} problems."
    style.note(figure, text)
    return figure


def _history(row: Row) -> list[tuple[float, float]]:
    pairs = row.lists("history")
    if any(len(pair) != 2 for pair in pairs):
        raise row.refuse("history", "which is not a list of pairs")
    return [(evaluations, fitness) for evaluations, fitness in pairs]
