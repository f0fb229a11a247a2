"""Makes each program's reference summary from a long run. Exits with 1 if a run is not itself sound.

example: python3 -m bench.make_references --folder hard --aside --by cmdstan --into bench/hard
"""

import argparse
import sys
import tempfile
from pathlib import Path

from .cases import Case
from .cmdstan import sample
from .fits import read_fit
from .options import add_common_options, add_model_options, models_from, settings_from
from .process import CaseError, NotComparableError, run
from .reference import reference_path, reference_text

TARGET_ACCEPT = 0.95
# No benchmark takes this seed by default, so no fit shares the reference's chance errors.
SEED = 9001


def run_cmdstan(case: Case, fit: Path, draws: int, thin: int | None) -> str:
    """Returns a description of the run, as does run_bmod."""
    thin = thin or 1
    options = [f"num_samples={draws * thin}", f"thin={thin}", "adapt", f"delta={TARGET_ACCEPT}"]
    sample(case.cmdstan.sampler(case.stan_source), case.stan_data, fit, case.settings.seed, *options)
    return f"CmdStan {case.cmdstan.version}, seed {case.settings.seed}: {' '.join(options)}"


def run_bmod(case: Case, fit: Path, draws: int, thin: int | None) -> str:
    options = [
        "--seed",
        str(case.settings.seed),
        "--draws",
        str(draws),
        "--target-accept",
        str(TARGET_ACCEPT),
    ]
    options += ["--thin", str(thin)] if thin else []
    case.bmod("run", case.data, "-o", fit, *options)
    return f"{run(case.settings.bmod, '--version').output.splitlines()[0]}: {' '.join(options)}"


SAMPLERS = {"cmdstan": run_cmdstan, "bmod": run_bmod}


def make_reference(case: Case, arguments: argparse.Namespace) -> None:
    folder = case.scratch / "fit"
    made_by = SAMPLERS[arguments.by](case, folder, arguments.draws, arguments.thin)
    fit = read_fit(case.settings.bmod, folder)
    if fit.faults():
        raise CaseError(f"the run is not sound: {'; '.join(fit.faults())}")
    path = reference_path(case.model).relative_to(arguments.folder.resolve())
    for root in {arguments.folder, arguments.into or arguments.folder}:
        (root / path).write_text(reference_text(case, fit, made_by))
    print(f"{case.model.stem}: least ESS {fit.ess:.0f}, {fit.n_divergent} divergent draws", file=sys.stderr)


def main() -> int:
    parser = argparse.ArgumentParser(
        "python3 -m bench.make_references",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add_model_options(parser)
    add("--by", choices=SAMPLERS, default="cmdstan", help="the sampler (%(default)s)")
    add("--draws", type=int, default=5000, help="kept from each of four chains (%(default)s)")
    add("--thin", type=int, help="transitions for each draw (the sampler's default)")
    add("--into", type=Path, help="a folder of the same layout that also gets the summaries")
    add("--replace", action="store_true", help="also run the programs that have a reference")
    add_common_options(parser)
    parser.set_defaults(seed=SEED)
    arguments = parser.parse_intermixed_args()
    try:
        settings = settings_from(arguments)
        models = [model for group in models_from(arguments).values() for model in group]
    except (CaseError, OSError) as error:
        print(f"bench: {error}", file=sys.stderr)
        return 1
    status = 0
    for model in models:
        if reference_path(model).exists() and not arguments.replace:
            continue
        try:
            with tempfile.TemporaryDirectory(prefix="bmod-bench-") as scratch:
                make_reference(Case(model, settings, Path(scratch)), arguments)
        except (CaseError, NotComparableError, OSError) as error:
            print(f"{model.stem} failed: {error}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
