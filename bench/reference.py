"""Reference summaries: NAME.reference.json beside a program holds a long run's estimates and their errors."""

import itertools
import json
import math
from pathlib import Path

from .cases import Case
from .cmdstan import digest
from .fits import Column, Fit
from .process import CaseError

# Of a longer variable, evenly spaced elements are kept.
MOST_ELEMENTS = 5
# Wide, since a whole benchmark makes tens of thousands of comparisons.
MOST_ERRORS = 5.5


def reference_path(model: Path) -> Path:
    return model.with_suffix(".reference.json")


def fingerprint(case: Case) -> str:
    return digest(case.model.read_text(), case.data.read_text())


def main_columns(fit: Fit) -> list[str]:
    chosen = []
    for _, group in itertools.groupby(fit.columns, lambda name: name.partition("[")[0]):
        names = list(group)
        count = min(len(names), MOST_ELEMENTS)
        chosen += [names[i * (len(names) - 1) // max(count - 1, 1)] for i in range(count)]
    return chosen


def column_text(column: Column) -> str:
    estimates = {
        name: [float(f"{value:.7g}"), float(f"{error:.2g}")]
        for name, (value, error) in column.estimates.items()
    }
    return json.dumps({"ess": round(column.ess), **estimates})


def reference_text(case: Case, fit: Fit, made_by: str) -> str:
    """JSON with a line for each column."""
    run = {
        "made_by": made_by,
        "program_and_data": fingerprint(case),
        "draws": fit.n_draws,
        "divergent": fit.n_divergent,
        "least_ess": round(fit.ess),
        "greatest_rhat": round(fit.rhat, 4),
    }
    lines = ",\n".join(
        f"  {json.dumps(name)}: {column_text(fit.columns[name])}" for name in main_columns(fit)
    )
    return f'{{"run": {json.dumps(run)},\n "columns": {{\n{lines}\n}}}}\n'


class Reference:
    def __init__(self, case: Case) -> None:
        path = reference_path(case.model)
        content = json.loads(path.read_text())
        if content["run"]["program_and_data"] != fingerprint(case):
            raise CaseError(f"{path.name} was made from another program or other data")
        self.columns = content["columns"]

    def faults(self, fit: Fit) -> list[str]:
        """The worst disagreement, if it is beyond chance."""
        distances = {}
        for name, expected in self.columns.items():
            if name not in fit.columns:
                return [f"`{name}` is missing or constant"]
            column = fit.columns[name]
            for statistic in column.estimates.keys() & expected.keys():
                (value, error), (right, its_error) = column.estimates[statistic], expected[statistic]
                # A run that saw little of a tail understates its own error.
                error = max(error, its_error * math.sqrt(expected["ess"] / column.ess))
                words = f"the {statistic} of `{name}` is {value:.4g}, not {right:.4g}"
                distances[words] = abs(value - right) / math.hypot(error, its_error)
        worst = sorted(distances, key=distances.__getitem__)[-1:]
        return [words for words in worst if distances[words] > MOST_ERRORS]
