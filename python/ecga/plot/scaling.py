"""How cost grows with the length, and what population a setting needs."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean, geometric_mean

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ecga.plot import settings, style
from ecga.plot.curves import (
    Average,
    Curve,
    Point,
    PowerLaw,
    column,
    draw_curves,
    fit_power_law,
    means,
)
from ecga.plot.table import Row

LENGTH = "Length (bits)"
_NEEDS = {"population": "Smallest reliable population", "evaluations": "Evaluations"}


def run_curves(runs: Sequence[Row], quantity: str, average: Average = fmean) -> list[Curve]:
    """Averages by length. A length with an unsolved run is hollow, and stays out of the fit."""
    curves = []
    for label, rows in settings.labelled(runs, settings.without("length")):
        unsolved = {row.count("length") for row in rows if row.flag("solved") is False}
        points = [
            replace(point, hollow=point.x in unsolved)
            for point in means(rows, "length", column(quantity), average)
        ]
        curves.append(Curve(label, points, fit_power_law(points)))
    return curves


def sweep_scaling(runs: Sequence[Row]) -> Figure | None:
    if not settings.has_series(runs):
        return None
    figure, panels = style.panels(settings.shared_name(runs), 2)
    length = "Dimension" if settings.of_reals(runs[0]) else LENGTH
    for axes, quantity in zip(panels, ("evaluations", "seconds"), strict=True):
        style.legend(axes, draw_curves(axes, run_curves(runs, quantity), log="xy"))
        axes.set(xlabel=length, ylabel=f"{quantity.capitalize()} per run")
    style.note(figure, "Means and ranges over the runs." + unsolved_note(runs))
    return figure


def unsolved_note(runs: Sequence[Row]) -> str:
    unsolved = any(row.flag("solved") is False for row in runs)
    return " Hollow points hold unsolved runs, and are not fitted." if unsolved else ""


def success(runs: Sequence[Row]) -> Figure | None:
    """The share of the runs that each population solves."""
    runs = [r for r in runs if r.text("requested_population") and r.flag("solved") is not None]
    if not settings.varying(runs, ["requested_population"]):
        return None
    figure, (axes,) = style.panels(settings.shared_name(runs), 1, size=(5.6, 3.4))
    curves = []
    for label, rows in settings.labelled(runs, settings.without("requested_population")):
        shares = means(rows, "requested_population", lambda row: row.flag("solved"))
        curves.append(Curve(label, [Point(p.x, p.y) for p in shares]))
    style.legend(axes, draw_curves(axes, curves, log="x"))
    axes.set(xlabel="Population", ylabel="Runs solved", ylim=(-0.04, 1.04))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


def bisection(summary: Sequence[Row], fits: Sequence[Row]) -> Figure | None:
    """By length, with the command's own fits; or side by side where there is one length."""
    found = [row for row in summary if row.text("population")]
    if not found:
        return None
    figure, panels = style.panels(settings.shared_name(found), len(_NEEDS))
    for axes, (quantity, title) in zip(panels, _NEEDS.items(), strict=True):
        if settings.has_series(found):
            _draw_by_length(axes, found, fits, quantity)
            axes.set(xlabel=LENGTH, ylabel=title)
        else:
            _draw_bars(axes, found, quantity)
            axes.set(xlabel=title)

    text = "Means over the bisections"
    text += ", with 95% intervals." if any(r.text("population_low") for r in found) else "."
    if len(found) < len(summary):
        text += f" Left out: no population found for {len(summary) - len(found)} of {len(summary)}."
    style.note(figure, text)
    return figure


def _estimate(row: Row, quantity: str) -> Point:
    low, high = row.optional(f"{quantity}_low"), row.optional(f"{quantity}_high")
    return Point(row.count("length"), row.number(quantity), low, high)


def _stored_fit(fits: Sequence[Row], row: Row, quantity: str) -> PowerLaw | None:
    columns = settings.without("length")
    key = settings.key_of(row, columns)
    for fit in fits:
        if fit.text("quantity") == quantity and settings.key_of(fit, columns) == key:
            low, high = fit.optional("exponent_low"), fit.optional("exponent_high")
            interval = None if low is None or high is None else (low, high)
            return PowerLaw(fit.number("coefficient"), fit.number("exponent"), interval)
    return None


def _draw_by_length(axes: Axes, found: Sequence[Row], fits: Sequence[Row], quantity: str) -> None:
    series = settings.labelled(found, settings.without("length"))
    curves = []
    for label, rows in series:
        points = sorted((_estimate(row, quantity) for row in rows), key=lambda point: point.x)
        fit = _stored_fit(fits, rows[0], quantity) or fit_power_law(points)
        curves.append(Curve(label, points, fit))
    theory = _draw_m_log_m(axes, series[0][1]) if quantity == "population" else []
    style.legend(axes, draw_curves(axes, curves, log="xy") + theory)


def _draw_m_log_m(axes: Axes, rows: Sequence[Row]) -> style.Entries:
    """The published law for m blocks, scaled to pass through these rows."""
    sizes = sorted(
        (row.count("length"), m * math.log(m), row.number("population"))
        for row in rows
        if (m := row.optional("blocks") or 0) > 1 and row.number("population") > 0
    )
    fit = fit_power_law([Point(length, law) for length, law, _ in sizes])
    if fit is None:
        return []
    lengths, laws, populations = zip(*sizes, strict=True)
    scale = geometric_mean(populations) / geometric_mean(laws)
    (line,) = axes.plot(lengths, [scale * law for law in laws], "--", color=style.GREY, lw=1)
    return [(line, f"m log m for m blocks: exponent {fit.exponent:.2f}")]


def _draw_bars(axes: Axes, found: Sequence[Row], quantity: str) -> None:
    series = settings.labelled(found, settings.SETTING)
    looks = style.looks([label for label, _ in series])
    for place, (label, rows) in enumerate(series):
        point = _estimate(rows[0], quantity)
        axes.barh(place, point.y, height=0.55, color=looks[label].colour)
        if point.low is not None and point.high is not None:
            axes.plot([point.low, point.high], [place, place], "|-", color="black", linewidth=1)
        end = (point.high or point.y, place)
        axes.annotate(f"{point.y:,.0f}", end, (5, 0), textcoords="offset points", va="center")
    axes.set_yticks(range(len(series)), [style.fit_text(label, 2) for label, _ in series])
    axes.set(xlim=(0, axes.get_xlim()[1] * 1.2), ylim=(len(series) - 0.4, -0.6))
    axes.locator_params(axis="x", nbins=5)
    style.short_numbers(axes.xaxis)
    axes.grid(axis="y", visible=False)
