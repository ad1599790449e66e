"""Curves with intervals, and power laws through them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from ecga.plot import style
from ecga.plot.settings import group_by
from ecga.plot.table import Row

Average = Callable[[list[float]], float]


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    low: float | None = None
    high: float | None = None
    hollow: bool = False  # Marks a value that the figure's note qualifies.


@dataclass(frozen=True)
class PowerLaw:
    coefficient: float
    exponent: float
    interval: tuple[float, float] | None = None


@dataclass(frozen=True)
class Curve:
    label: str
    points: list[Point]
    fit: PowerLaw | None = None


def means(
    rows: Sequence[Row], x: str, value: Callable[[Row], float | None], average: Average = fmean
) -> list[Point]:
    """The average and the range of `value` at each count in the column `x`."""
    points = []
    for at, part in sorted(group_by(rows, lambda row: row.count(x)).items()):
        if values := [v for v in map(value, part) if v is not None]:
            points.append(Point(at, average(values), min(values), max(values)))
    return points


def column(name: str) -> Callable[[Row], float | None]:
    return lambda row: row.optional(name)


def fit_power_law(points: Sequence[Point]) -> PowerLaw | None:
    """Least squares on the logarithms of the solid points."""
    usable = [(p.x, p.y) for p in points if p.x > 0 and p.y > 0 and not p.hollow]
    if len({x for x, _ in usable}) < 2:
        return None
    x, y = np.log(usable).T
    exponent, intercept = np.polyfit(x, y, 1)
    return PowerLaw(float(np.exp(intercept)), float(exponent))


def draw_curves(axes: Axes, curves: Sequence[Curve], log: str = "") -> style.Entries:
    """Returns the legend's entries. `log` names the logarithmic axes, such as "xy"."""
    looks = style.looks([curve.label for curve in curves])
    entries = []
    for curve in curves:
        points = [
            p for p in curve.points if ("y" not in log or p.y > 0) and ("x" not in log or p.x > 0)
        ]
        if points:
            entries.append(_draw_curve(axes, curve, points, looks[curve.label]))
    if entries and "x" in log:
        style.log_axis(axes, "x")
    if entries and "y" in log:
        style.log_axis(axes, "y")
    return entries


def _draw_curve(
    axes: Axes, curve: Curve, points: list[Point], look: style.Look
) -> tuple[Artist, str]:
    x = [p.x for p in points]
    (handle,) = axes.plot(
        x,
        [p.y for p in points],
        color=look.colour,
        marker=look.marker,
        markevery=1 + len(points) // 30,
        linestyle="none" if curve.fit else (0, look.dashes),
    )
    for p in points:
        if p.low is not None and p.high is not None:
            axes.plot([p.x, p.x], [p.low, p.high], color=look.colour, linewidth=0.9, alpha=0.6)
        if p.hollow:
            axes.plot(p.x, p.y, color=look.colour, marker=look.marker, markerfacecolor="white")
    if curve.fit is None:
        return handle, curve.label

    ends = np.array([min(x), max(x)])
    fitted = curve.fit.coefficient * ends**curve.fit.exponent
    axes.plot(ends, fitted, color=look.colour, linestyle=(0, look.dashes), zorder=1.9)
    label = f"{curve.label}: exponent {curve.fit.exponent:.2f}"
    if curve.fit.interval:
        label += " ({:.2f} to {:.2f})".format(*curve.fit.interval)
    return handle, label
