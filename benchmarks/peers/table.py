"""Medians, ratios, and the Markdown that shows them."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from .problems import Problem
from .runs import Run

LONG = 400  # Bits from which a problem counts towards the mean of times.


@dataclass(frozen=True)
class Cell:
    """One optimiser's runs of one problem. A run that missed the optimum ranks last."""

    runs: Sequence[Run]

    @property
    def solved(self) -> int:
        return sum(run.evaluations is not None for run in self.runs)

    @property
    def evaluations(self) -> float:
        return self.median([run.evaluations for run in self.runs if run.evaluations is not None])

    @property
    def seconds(self) -> float:
        return self.median([run.seconds for run in self.runs if run.evaluations is not None])

    @property
    def least_seconds(self) -> float:
        """A lower bound on the median time, which knows that capped runs took the cap or more."""
        return self.median([r.seconds for r in self.runs if r.capped or r.evaluations is not None])

    def median(self, values: Sequence[float]) -> float:
        return statistics.median([*values, *[math.inf] * (len(self.runs) - len(values))])

    def settled(self, seeds: int) -> bool:
        """Whether so many have missed that the other seeds cannot change the medians."""
        return 2 * (len(self.runs) - self.solved) > seeds

    def text(self) -> str:
        count = f"({self.solved}/{len(self.runs)})"
        if math.isfinite(self.seconds):
            return f"{self.evaluations:,.0f} / {figure(self.seconds)} {count}"
        if math.isfinite(self.least_seconds):
            return f"over {figure(self.least_seconds)} s {count}"
        return f"unsolved {count}"


@dataclass(frozen=True)
class Ratio:
    value: float
    at_least: bool = False

    def text(self) -> str:
        if self.value in (0, math.inf):
            return "unsolved"
        return ("over " if self.at_least else "") + figure(self.value)


def figure(value: float) -> str:
    return f"{value:.3g}" if value < 100 else f"{value:,.0f}"


def evaluation_ratio(ours: Cell, peers: Sequence[Cell]) -> Ratio | None:
    """Ours over the best of the peers that have a median."""
    best = min((peer.evaluations for peer in peers), default=math.inf)
    return Ratio(ours.evaluations / best) if math.isfinite(best) else None


def time_ratio(ours: Cell, peers: Sequence[Cell]) -> Ratio | None:
    """The fastest peer's over ours."""
    least = min((peer.least_seconds for peer in peers), default=math.inf)
    if math.isinf(least):
        return None
    return Ratio(least / ours.seconds, at_least=least < min(peer.seconds for peer in peers))


def geometric_mean(ratios: Sequence[Ratio]) -> Ratio:
    product = math.prod(ratio.value for ratio in ratios)
    return Ratio(product ** (1 / len(ratios)), any(ratio.at_least for ratio in ratios))


def line(*cells: object) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"


def markdown(rows: Sequence[tuple[Problem, dict[str, Cell]]], titles: list[str], ours: str) -> str:
    """Each row has the cells that have runs, by the optimiser's title."""
    heads = ("Problem", "Bits", *titles, "Evaluations, ours / best", "Time, fastest / ours")
    lines = [line(*heads), "|---" * len(heads) + "|"]
    counts, times = [], []
    for problem, cells in rows:
        peers = [cell for title, cell in cells.items() if title != ours]
        count = evaluation_ratio(cells[ours], peers) if ours in cells else None
        time = time_ratio(cells[ours], peers) if ours in cells else None
        texts = [cells[title].text() if title in cells else "" for title in titles]
        ratios = [ratio.text() if ratio else "" for ratio in (count, time)]
        lines.append(line(problem.kind, f"{problem.length:,}", *texts, *ratios))
        if count and problem.in_means:
            counts.append(count)
        if time and problem.in_means and problem.length >= LONG:
            times.append(time)
    lines += ["", "Cells give median evaluations / CPU seconds (runs solved / runs made)."]
    if counts:
        worst = max(counts, key=lambda ratio: ratio.value)
        lines.append(
            f"Evaluations, ours over the best peer's, on {len(counts)} problems: "
            f"geometric mean {geometric_mean(counts).text()}, worst {worst.text()}."
        )
    if times:
        lines.append(
            f"Time, the fastest peer's over ours, on {len(times)} problems of {LONG} bits or more: "
            f"geometric mean {geometric_mean(times).text()}."
        )
    return "\n".join(lines)
