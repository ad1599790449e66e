"""The searches' models of the same winners, generation by generation."""

from collections.abc import Callable, Sequence

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ecga.plot import settings, style
from ecga.plot.curves import Curve, Point, column, draw_curves, means
from ecga.plot.table import Row

_TIME = "Time to build the model (ms)"
_COST = "Cost above the exact model (bits)"
_SAME = "Identical to the exact model"


def blocks_share(row: Row) -> float | None:
    blocks, found = row.optional("blocks"), row.optional("blocks_found")
    return found / blocks if blocks and found is not None else None


_MEASURES: dict[str, Callable[[Row], float | None]] = {
    "True blocks found": blocks_share,
    "Pair precision": column("precision"),
    "Pair recall": column("recall"),
    _COST: column("cost_above_exact"),
    _SAME: lambda row: row.flag("identical"),
    _TIME: lambda row: 1000 * row.number("seconds"),
}


def accuracy(models: Sequence[Row]) -> Figure | None:
    if not models:
        return None
    series = settings.labelled(models, settings.SETTING)
    measures = {
        title: value
        for title, value in _MEASURES.items()
        if any(value(row) is not None for row in models)
    }
    figure, panels = style.panels(settings.shared_name(models), len(measures), size=(3.3, 2.5))
    for axes, (title, value) in zip(panels, measures.items(), strict=True):
        curves = [Curve(label, means(rows, "generation", value)) for label, rows in series]
        if title == _SAME:
            curves = [Curve(c.label, [Point(p.x, p.y) for p in c.points]) for c in curves]
        entries = draw_curves(axes, curves, log="y" if title == _TIME else "")
        axes.set(title=title, xlabel="Generation")
        style.whole_numbers(axes.xaxis)
        if title == _COST:
            style.short_numbers(axes.yaxis)
        elif title != _TIME:
            # Good searches differ in the last few percent.
            lowest = 0 if title == _SAME else min(axes.dataLim.y0, 0.95)
            margin = 0.04 * (1 - lowest)
            axes.set_ylim(lowest - margin, 1 + margin)
            axes.locator_params(axis="y", nbins=6, steps=[1, 2, 5, 10])
            axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    style.figure_legend(figure, entries)
    runs = len({row.count("run") for row in models})
    source = "one exact run." if runs == 1 else f"{runs} exact runs. Means and ranges."
    style.note(figure, f"Each search is given the winners of {source}")
    return figure
