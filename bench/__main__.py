"""Judges bmod's fits, times it beside its peers and prints Markdown tables. Exits with 1 if a case fails.

example: make bench ARGS='--measures gradient --folder programs radon'
"""

import argparse
import sys
import tempfile
from pathlib import Path

from .cases import Case, Settings
from .measures import CMDSTAN, MEASURES, Contest, Measure
from .options import add_common_options, add_model_options, describe_conditions, models_from, settings_from
from .process import CaseError, NotComparableError
from .report import Report, rounded


def measure_list(text: str) -> list[Measure]:
    try:
        return [MEASURES[name] for name in text.split(",")]
    except KeyError as error:
        raise argparse.ArgumentTypeError(f"{error} is not one of {', '.join(MEASURES)}") from None


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python3 -m bench", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add_model_options(parser)
    parser.add_argument(
        "--measures", type=measure_list, default=",".join(MEASURES), help="any of %(default)s (all)"
    )
    add_common_options(parser)
    return parser.parse_intermixed_args()


def build(case: Case, measures: list[Measure]) -> None:
    case.cmdstan.gradient_driver(case.stan_source)
    if measures != [MEASURES["gradient"]]:
        case.cmdstan.sampler(case.stan_source)


def compare(case: Case, measures: list[Measure], name: str, report: Report) -> None:
    """What was measured before a failure stays in the report."""
    contest = Contest(case)
    if any(measure.judges_fits for measure in measures):
        report.verdicts[name] = contest.verdicts
        for verdict in contest.verdicts:
            outcome = "; ".join(verdict.faults) or f"sound, ESS {verdict.ess:.0f}"
            print(f"  seed {verdict.seed}: {outcome}, in {rounded(verdict.seconds)} s", file=sys.stderr)
    if needs_cmdstan(measures):
        _ = contest.gradients  # fails unless the two sides have the same model
    for measure in measures:
        if figures := measure.take(contest):
            report.figures.setdefault(measure, {})[name] = figures
            print(
                f"  {measure.title}: {' against '.join(map(rounded, figures))} {measure.unit}",
                file=sys.stderr,
            )
    if contest.cmdstan_verdict:
        report.cmdstan_verdicts[name] = contest.cmdstan_verdict


def needs_cmdstan(measures: list[Measure]) -> bool:
    return any(measure.peer == CMDSTAN for measure in measures)


def run_cases(models: list[Path], settings: Settings, arguments: argparse.Namespace, report: Report) -> None:
    stems = [model.stem for model in models]
    for number, model in enumerate(models, 1):
        name = model.stem if stems.count(model.stem) == 1 else model.name
        print(f"[{number}/{len(models)}] {name}", file=sys.stderr)
        try:
            with tempfile.TemporaryDirectory(prefix="bmod-bench-") as scratch:
                case = Case(model, settings, Path(scratch))
                if arguments.build_only:
                    build(case, arguments.measures)
                else:
                    compare(case, arguments.measures, name, report)
        except NotComparableError as reason:
            report.skipped[name] = str(reason)
            print(f"  skipped: {reason}", file=sys.stderr)
        except (CaseError, OSError, ValueError) as error:
            report.failed[name] = str(error)
            print(f"  failed: {error}", file=sys.stderr)


def main() -> int:
    arguments = parse_arguments()
    try:
        groups = models_from(arguments)
        settings = settings_from(arguments)
        conditions = describe_conditions(settings, with_cmdstan=needs_cmdstan(arguments.measures))
    except (CaseError, OSError) as error:
        print(f"bench: {error}", file=sys.stderr)
        return 1
    status = 0
    for title, models in groups.items():
        report = Report(title, conditions)
        run_cases(models, settings, arguments, report)
        if not arguments.build_only:
            print(report.markdown(), end="\n\n", flush=True)
        if report.failed or len(report.skipped) == len(models):
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
