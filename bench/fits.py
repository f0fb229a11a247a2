"""What a fit's draws say, whichever program made them, and whether they can be trusted."""

import json
import math
from dataclasses import dataclass
from pathlib import Path

from .process import NotComparableError, run

MOST_RHAT, LEAST_ESS, MOST_DIVERGENT_SHARE = 1.01, 400, 0.005
# Each compared quantile, in percent, with how far to either side the density there is measured.
QUANTILES = {5: 2, 50: 10, 95: 2}
# An sd above this share of the 90% interval belongs to tails so heavy that moments have no useful error.
HEAVY_TAILED = 0.5
ROUNDING = 1e-12


@dataclass(frozen=True)
class Column:
    ess: float  # the lesser of bulk and tail
    rhat: float
    estimates: dict[str, tuple[float, float]]  # each with its Monte Carlo error


def column_from(row: dict[str, float]) -> Column:
    ess = min(row["ess_bulk"], row["ess_tail"] or math.inf)
    estimates = {}
    if row["sd"] is not None and row["sd"] < HEAVY_TAILED * (row["q95"] - row["q5"]):
        estimates = {name: (row[name], row[f"mcse_{name}"]) for name in ("mean", "sd") if row[f"mcse_{name}"]}
    for level, side in QUANTILES.items():
        above, below = row[f"q{level + side}"], row[f"q{level - side}"]
        if above is not None and below is not None and above > row[f"q{level}"] > below:
            error = math.sqrt(level * (100 - level) / ess) * (above - below) / (2 * side)
            estimates[f"q{level}"] = row[f"q{level}"], error
    return Column(ess, row["rhat"], estimates)


def varies(row: dict[str, float]) -> bool:
    """A correlation matrix's diagonal differs from 1 by rounding alone."""
    is_rounding = row["sd"] is not None and row["sd"] <= ROUNDING * abs(row["mean"])
    return bool(row["ess_bulk"] and row["rhat"]) and not is_rounding


@dataclass(frozen=True)
class Fit:
    columns: dict[str, Column]
    n_draws: int
    n_divergent: int

    @property
    def ess(self) -> float:
        return min(column.ess for column in self.columns.values())

    @property
    def rhat(self) -> float:
        return max(column.rhat for column in self.columns.values())

    def faults(self) -> list[str]:
        """What its own diagnostics hold against it."""
        slowest = min(self.columns, key=lambda name: self.columns[name].ess)
        unmixed = max(self.columns, key=lambda name: self.columns[name].rhat)
        checks = [
            (self.rhat < MOST_RHAT, f"R-hat {self.rhat:.3f} for `{unmixed}`"),
            (self.ess > LEAST_ESS, f"ESS {self.ess:.0f} for `{slowest}`"),
            (self.n_divergent < MOST_DIVERGENT_SHARE * self.n_draws, f"{self.n_divergent} divergent draws"),
        ]
        return [fault for has_passed, fault in checks if not has_passed]


def chains(folder: Path) -> list[Path]:
    return sorted(folder.glob("chain-*.csv"))


def read_fit(bmod: Path, folder: Path) -> Fit:
    """One summariser serves for both sides."""
    levels = [(level + sign * side) / 100 for level, side in QUANTILES.items() for sign in (-1, 0, 1)]
    options = ["--all", "--json", "--quantiles", ",".join(map(str, levels))]
    summary = json.loads(run(bmod, "summary", *chains(folder), *options).output)
    rows = [row for row in summary["variables"] if not row["variable"].endswith("__") and varies(row)]
    if not rows:
        raise NotComparableError("no column has an effective sample size")
    return Fit(
        {row["variable"]: column_from(row) for row in rows},
        sum(chain["draws"] for chain in summary["chains"]),
        sum(chain.get("divergences", 0) for chain in summary["chains"]),
    )
