"""The options that both benchmarks take."""

import argparse
import os
import platform
import re
from pathlib import Path

from .cases import Settings
from .cmdstan import CORES, TUNING, CmdStan, install
from .process import CaseError


def add_common_options(parser: argparse.ArgumentParser) -> None:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "bmod" / "bench"
    add = parser.add_argument
    add("--backend", choices=["c", "llvm"], help="bmod's back end (its default)")
    add("--disable", metavar="NAMES", help="optimisations that bmod leaves out, such as rows")
    add("--bmod", type=Path, default="build/bmod", help="the program to time (%(default)s)")
    add("--cmdstan", type=Path, help="bin/cmdstan in a conda-forge environment (installed if not given)")
    add("--cache", type=Path, default=cache, help="where CmdStan's builds are kept (%(default)s)")
    add("--seed", type=int, default=1, help="for the points and the samplers (%(default)s)")
    add("--rounds", type=int, default=3, help="how often a timing is taken (%(default)s)")
    add("--seconds", type=float, default=1, help="the length of one timing of gradients (%(default)s)")
    add("--tolerance", type=float, default=1e-7, help="relative, between the gradients (%(default)s)")
    add("--build-only", action="store_true", help="fill the cache for the measures, and time nothing")


def settings_from(arguments: argparse.Namespace) -> Settings:
    """Also confines this process, and so both sides, to the same cores however many the machine has."""
    if arguments.rounds < 1 or not arguments.seconds > 0 or not arguments.tolerance >= 0:
        raise CaseError("--rounds and --seconds must be positive, and --tolerance must not be negative")
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    return Settings(
        bmod=arguments.bmod.resolve(),
        backend=arguments.backend,
        disabled=arguments.disable,
        cmdstan=CmdStan(arguments.cmdstan or install(), arguments.cache),
        seed=arguments.seed,
        rounds=arguments.rounds,
        seconds=arguments.seconds,
        tolerance=arguments.tolerance,
    )


def describe_conditions(settings: Settings) -> str:
    named = re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    cmdstan = settings.cmdstan
    without = f", without `{settings.disabled}`" if settings.disabled else ""
    return (
        f"{named[1] if named else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"load average {os.getloadavg()[0]:.2f} at the start. "
        f"bmod's {settings.backend or 'default'} back end{without}; "
        f"CmdStan {cmdstan.version} with `stanc --O1` and "
        f"g++ {cmdstan.compiler_version} `{' '.join(TUNING)}`. "
        f"Seed {settings.seed}; gradient tolerance {settings.tolerance:g}."
    )
