"""The results as Markdown."""

import math
import statistics
from dataclasses import dataclass, field

from .measures import Figures, Measure


def rounded(value: float) -> str:
    """Three significant digits, or all those before the point, and never an exponent."""
    return f"{value:.{max(0, 2 - math.floor(math.log10(value)))}f}"


def table(header: list[str], rows: list[list[str]]) -> str:
    """The first column is text and the others are numbers."""
    cells = [[cell.replace("|", "\\|") for cell in row] for row in [header, *rows]]
    first, *others = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * first, *("-" * (width - 1) + ":" for width in others)])
    padded = [[name.ljust(first), *map(str.rjust, numbers, others)] for name, *numbers in cells]
    return "\n".join(f"| {' | '.join(row)} |" for row in padded)


def reasons(by_case: dict[str, str]) -> str:
    return "\n".join(f"- {name}: {reason}" for name, reason in by_case.items())


@dataclass
class Report:
    conditions: str
    figures: dict[Measure, dict[str, Figures]] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)

    def add(self, name: str, results: dict[Measure, Figures]) -> None:
        for measure, figures in results.items():
            self.figures.setdefault(measure, {})[name] = figures

    def markdown(self) -> str:
        parts = ["# bmod beside CmdStan", self.conditions]
        for measure in self.figures:
            parts += [f"## {measure.title}", self._cases(measure)]
        if self.skipped:
            parts += ["## Skipped", reasons(self.skipped)]
        if self.failed:
            parts += ["## Failed", reasons(self.failed)]
        if self.figures:
            header = ["Measure", "Cases", "Geometric mean", "Median", "Worst", "Worst case"]
            parts += [
                "## Summary",
                table(header, [self._summary(measure) for measure in self.figures]),
                "A ratio above 1 favours bmod. "
                f"Cases left out: {len(self.failed)} failed, {len(self.skipped)} skipped.",
            ]
        return "\n\n".join(parts)

    def _cases(self, measure: Measure) -> str:
        rows = [
            [name, *map(rounded, [*figures, measure.advantage(figures)])]
            for name, figures in self.figures[measure].items()
        ]
        return table(["Case", f"bmod ({measure.unit})", f"CmdStan ({measure.unit})", "Ratio"], rows)

    def _summary(self, measure: Measure) -> list[str]:
        by_case = {name: measure.advantage(figures) for name, figures in self.figures[measure].items()}
        ratios = list(by_case.values())
        summaries = [statistics.geometric_mean(ratios), statistics.median(ratios), min(ratios)]
        return [
            measure.title,
            str(len(ratios)),
            *map(rounded, summaries),
            min(by_case, key=by_case.__getitem__),
        ]
