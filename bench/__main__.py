"""Times bmod beside tuned CmdStan and prints Markdown tables. Exits with 1 if a case fails.

example: make bench ARGS='--measures gradient --folder programs radon'
"""

import argparse
import os
import platform
import re
import sys
import tempfile
from pathlib import Path

from .cases import Case, Settings, find_models
from .cmdstan import CORES, TUNING, CmdStan, install
from .measures import MEASURES, Contest, Figures, Measure
from .process import CaseError, NotComparableError
from .report import Report, rounded


def measure_list(text: str) -> list[Measure]:
    try:
        return [MEASURES[name] for name in text.split(",")]
    except KeyError as error:
        raise argparse.ArgumentTypeError(f"{error} is not one of {', '.join(MEASURES)}") from None


def parse_arguments() -> argparse.Namespace:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "bmod" / "bench"
    parser = argparse.ArgumentParser(
        "python3 -m bench", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="only the models whose names contain one of these")
    add("--folder", type=Path, default="models", help="the models and their data (%(default)s)")
    add("--measures", type=measure_list, default=",".join(MEASURES), help="any of %(default)s (all)")
    add("--backend", choices=["c", "llvm"], help="bmod's back end (its default)")
    add("--bmod", type=Path, default="build/bmod", help="the program to time (%(default)s)")
    add("--cmdstan", type=Path, help="bin/cmdstan in a conda-forge environment (installed if not given)")
    add("--cache", type=Path, default=cache, help="where CmdStan's builds are kept (%(default)s)")
    add("--seed", type=int, default=1, help="for the points and the samplers (%(default)s)")
    add("--rounds", type=int, default=3, help="how often a timing is taken (%(default)s)")
    add("--seconds", type=float, default=1, help="the length of one timing of gradients (%(default)s)")
    add("--tolerance", type=float, default=1e-7, help="relative, between the gradients (%(default)s)")
    add("--build-only", action="store_true", help="fill the cache for the measures, and time nothing")
    arguments = parser.parse_intermixed_args()
    if arguments.rounds < 1 or not arguments.seconds > 0 or not arguments.tolerance >= 0:
        parser.error("--rounds and --seconds must be positive, and --tolerance must not be negative")
    return arguments


def describe_conditions(settings: Settings) -> str:
    named = re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    cmdstan = settings.cmdstan
    return (
        f"{named[1] if named else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"load average {os.getloadavg()[0]:.2f} at the start. "
        f"bmod's {settings.backend or 'default'} back end; CmdStan {cmdstan.version} with `stanc --O1` and "
        f"g++ {cmdstan.compiler_version} `{' '.join(TUNING)}`. "
        f"Seed {settings.seed}; gradient tolerance {settings.tolerance:g}."
    )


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
    # Children inherit this, so both sides have the same cores however many the machine has.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    try:
        models = find_models(arguments.folder, arguments.names)
        if not models:
            raise CaseError(f"no model in {arguments.folder} matches")
        settings = Settings(
            bmod=arguments.bmod.resolve(),
            backend=arguments.backend,
            cmdstan=CmdStan(arguments.cmdstan or install(), arguments.cache),
            seed=arguments.seed,
            rounds=arguments.rounds,
            seconds=arguments.seconds,
            tolerance=arguments.tolerance,
        )
    except (CaseError, OSError) as error:
        print(f"bench: {error}", file=sys.stderr)
        return 1
    report = run_cases(models, settings, arguments)
    if not arguments.build_only:
        print(report.markdown())
    return 1 if report.failed or len(report.skipped) == len(models) else 0


if __name__ == "__main__":
    sys.exit(main())
