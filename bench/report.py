"""The results as Markdown."""

import math
import statistics
from dataclasses import dataclass, field

from .measures import Figures, Measure
from .soundness import Verdict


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


def soundness_row(name: str, verdicts: list[Verdict]) -> list[str]:
    return [
        name,
        f"{sum(not verdict.faults for verdict in verdicts)} of {len(verdicts)}",
        f"{min(verdict.ess for verdict in verdicts):.0f}",
        f"{max(verdict.rhat for verdict in verdicts):.3f}",
        str(max(verdict.n_divergent for verdict in verdicts)),
        "yes" if verdicts[0].has_reference else "no",
        rounded(statistics.median(verdict.seconds for verdict in verdicts)),
    ]


def count_sound(sampler: str, verdicts: list[tuple[str, Verdict]]) -> list[str]:
    """A sentence, and the reason for each fit that is not."""
    faults = {f"{name}, seed {each.seed}": "; ".join(each.faults) for name, each in verdicts if each.faults}
    sentence = f"{len(verdicts) - len(faults)} of {sampler}'s {len(verdicts)} default fits are sound."
    return [sentence, reasons(faults)] if faults else [sentence]


@dataclass
class Report:
    title: str
    conditions: str
    verdicts: dict[str, list[Verdict]] = field(default_factory=dict)
    cmdstan_verdicts: dict[str, Verdict] = field(default_factory=dict)
    figures: dict[Measure, dict[str, Figures]] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)

    def markdown(self) -> str:
        parts = [f"# {self.title}", self.conditions]
        if self.verdicts:
            parts += ["## Soundness", *self._soundness()]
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
                f"Cases cut short: {len(self.failed)} failed, {len(self.skipped)} skipped.",
            ]
        return "\n\n".join(parts)

    def _soundness(self) -> list[str]:
        header = ["Case", "Sound", "Least ESS", "Greatest R-hat", "Most divergent", "Reference", "Median (s)"]
        parts = [
            *count_sound("bmod", [(name, each) for name, own in self.verdicts.items() for each in own]),
            table(header, [soundness_row(name, verdicts) for name, verdicts in self.verdicts.items()]),
        ]
        return (
            parts + count_sound("CmdStan", [*self.cmdstan_verdicts.items()])
            if self.cmdstan_verdicts
            else parts
        )

    def _cases(self, measure: Measure) -> str:
        rows = [
            [name, *map(rounded, [*figures, measure.advantage(figures)])]
            for name, figures in self.figures[measure].items()
        ]
        return table(["Case", f"bmod ({measure.unit})", f"{measure.peer} ({measure.unit})", "Ratio"], rows)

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
