"""The options that the benchmarks share."""

import argparse
import os
import platform
import re
from pathlib import Path

from .cases import Settings, find_models
from .cmdstan import CORES, TUNING
from .process import CaseError


def add_model_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="only the models whose names contain one of these")
    add("--folder", type=Path, default="models", help="the models and their data (%(default)s)")
    add("--aside", action="store_true", help="also those set aside in its subfolder `aside`, reported apart")


def models_from(arguments: argparse.Namespace) -> dict[str, list[Path]]:
    """By the title of their report."""
    folders = {"bmod's benchmark": arguments.folder}
    if arguments.aside:
        folders["The programs set aside"] = arguments.folder / "aside"
    groups = {title: find_models(folder, arguments.names) for title, folder in folders.items()}
    if not any(groups.values()):
        raise CaseError(f"no model in {arguments.folder} matches")
    return {title: models for title, models in groups.items() if models}


def add_common_options(parser: argparse.ArgumentParser) -> None:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "bmod" / "bench"
    add = parser.add_argument
    add("--backend", choices=["c", "llvm"], help="bmod's back end (its default)")
    add("--disable", metavar="NAMES", help="optimisations that bmod leaves out, such as rows")
    add("--bmod", type=Path, default="build/bmod", help="the program to time (%(default)s)")
    add("--cmdstan", type=Path, help="bin/cmdstan in a conda-forge environment (installed if not given)")
    add("--cache", type=Path, default=cache, help="where CmdStan's builds are kept (%(default)s)")
    add("--seed", type=int, default=1, help="for the points and the samplers (%(default)s)")
    add("--seeds", type=int, default=5, help="how many default fits bmod makes, from that seed (%(default)s)")
    add("--rounds", type=int, default=3, help="how often a timing is taken (%(default)s)")
    add("--seconds", type=float, default=1, help="the length of one timing of gradients (%(default)s)")
    add("--chain-limit", type=float, default=600, help="seconds for one of CmdStan's chains (%(default)s)")
    add("--tolerance", type=float, default=1e-7, help="relative, between the gradients (%(default)s)")
    add("--solver-tolerance", type=float, default=0.1, help="the same with ODEs or integrals (%(default)s)")
    add("--build-only", action="store_true", help="fill the cache for the measures, and time nothing")


def settings_from(arguments: argparse.Namespace) -> Settings:
    """Also confines this process, and so both sides, to the same cores however many the machine has."""
    if (
        min(arguments.rounds, arguments.seeds) < 1
        or not arguments.seconds > 0
        or not arguments.tolerance >= 0
    ):
        raise CaseError(
            "--rounds, --seeds and --seconds must be positive, and --tolerance must not be negative"
        )
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    return Settings(
        bmod=arguments.bmod.resolve(),
        backend=arguments.backend,
        disabled=arguments.disable,
        cmdstan_home=arguments.cmdstan,
        cache=arguments.cache,
        n_seeds=arguments.seeds,
        seed=arguments.seed,
        rounds=arguments.rounds,
        seconds=arguments.seconds,
        chain_limit=arguments.chain_limit,
        tolerance=arguments.tolerance,
        solver_tolerance=arguments.solver_tolerance,
    )


def describe_conditions(settings: Settings, *, with_cmdstan: bool = True) -> str:
    named = re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    without = f", without `{settings.disabled}`" if settings.disabled else ""
    ours = (
        f"{named[1] if named else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"load average {os.getloadavg()[0]:.2f} at the start. "
        f"bmod's {settings.backend or 'default'} back end{without}. Seed {settings.seed}."
    )
    if not with_cmdstan:
        return ours
    cmdstan = settings.cmdstan
    return (
        f"{ours} CmdStan {cmdstan.version} with `stanc --O1` and "
        f"g++ {cmdstan.compiler_version} `{' '.join(TUNING)}`. "
        f"Gradient tolerance {settings.tolerance:g}, or {settings.solver_tolerance:g} with a solver."
    )
