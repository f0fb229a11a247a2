"""Times bmod beside tuned CmdStan and prints Markdown tables. Exits with 1 if a case fails.

example: make bench ARGS='--measures gradient --folder programs radon'
"""

import argparse
import sys
import tempfile
from pathlib import Path

from .cases import Case, Settings, find_models
from .measures import MEASURES, Contest, Figures, Measure
from .options import add_common_options, describe_conditions, settings_from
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
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="only the models whose names contain one of these")
    add("--folder", type=Path, default="models", help="the models and their data (%(default)s)")
    add("--measures", type=measure_list, default=",".join(MEASURES), help="any of %(default)s (all)")
    add_common_options(parser)
    return parser.parse_intermixed_args()


def build(case: Case, measures: list[Measure]) -> dict[Measure, Figures]:
    case.cmdstan.gradient_driver(case.stan_source)
    if measures != [MEASURES["gradient"]]:
        case.cmdstan.sampler(case.stan_source)
    return {}


def compare(case: Case, measures: list[Measure]) -> dict[Measure, Figures]:
    contest = Contest(case)
    results = {}
    for measure in measures:
        ours, theirs = results[measure] = measure.take(contest)
        print(f"  {measure.title}: {rounded(ours)} against {rounded(theirs)} {measure.unit}", file=sys.stderr)
    return results


def run_cases(models: list[Path], settings: Settings, arguments: argparse.Namespace) -> Report:
    report = Report(describe_conditions(settings))
    work = build if arguments.build_only else compare
    stems = [model.stem for model in models]
    for number, model in enumerate(models, 1):
        name = model.stem if stems.count(model.stem) == 1 else model.name
        print(f"[{number}/{len(models)}] {name}", file=sys.stderr)
        try:
            with tempfile.TemporaryDirectory(prefix="bmod-bench-") as scratch:
                report.add(name, work(Case(model, settings, Path(scratch)), arguments.measures))
        except NotComparableError as reason:
            report.skipped[name] = str(reason)
            print(f"  skipped: {reason}", file=sys.stderr)
        except (CaseError, OSError, ValueError) as error:
            report.failed[name] = str(error)
            print(f"  failed: {error}", file=sys.stderr)
    return report


def main() -> int:
    arguments = parse_arguments()
    try:
        models = find_models(arguments.folder, arguments.names)
        if not models:
            raise CaseError(f"no model in {arguments.folder} matches")
        settings = settings_from(arguments)
    except (CaseError, OSError) as error:
        print(f"bench: {error}", file=sys.stderr)
        return 1
    report = run_cases(models, settings, arguments)
    if not arguments.build_only:
        print(report.markdown())
    return 1 if report.failed or len(report.skipped) == len(models) else 0


if __name__ == "__main__":
    sys.exit(main())
