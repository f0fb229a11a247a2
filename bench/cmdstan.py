"""The peer: conda-forge's CmdStan, built with flags that tune it for this machine, and a cache of builds."""

import csv
import hashlib
import os
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

from .process import TIME_LIMIT_SECONDS, CaseError, Command, NotComparableError, conda_prefix, run

VERSION = "2.39"
CHAINS = 4
CORES = 2

TUNING = ("-O3", "-march=native", "-DSTAN_NO_RANGE_CHECKS", "-DNDEBUG")
# What CmdStan's own makefiles pass on Linux, less the warnings.
REQUIRED = ("-std=c++17", "-pthread", "-D_REENTRANT", "-DBOOST_DISABLE_ASSERTS", "-DTBB_INTERFACE_NEW", "-w")
INCLUDE_PATTERNS = (
    "src",
    "stan/src",
    "stan/lib/rapidjson_*",
    "lib/CLI11-*",
    "stan/lib/stan_math",
    "stan/lib/stan_math/lib/eigen_*",
    "stan/lib/stan_math/lib/boost_*",
    "stan/lib/stan_math/lib/sundials_*/include",
    "stan/lib/stan_math/lib/sundials_*/src/sundials",
)
MODEL_HEADER = "stan/model/model_header.hpp"
DRIVER_SOURCE = Path(__file__).with_name("gradient_driver.cpp")


def digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]


def include_folders(home: Path) -> list[Path]:
    own = [folder for pattern in INCLUDE_PATTERNS for folder in sorted(home.glob(pattern))]
    return [*own, home.parent.parent / "include"]


def install() -> Path:
    return conda_prefix("cmdstan", VERSION) / "bin" / "cmdstan"


class CmdStan:
    def __init__(self, home: Path, cache: Path) -> None:
        self.home = home.resolve()
        self.prefix = self.home.parent.parent
        compilers = sorted(self.prefix.glob("bin/*-conda-linux-gnu-g++"))
        if not compilers:
            raise CaseError(f"{home} is not the bin/cmdstan folder of a conda-forge installation")
        self.compiler = compilers[0]
        self.flags = [*REQUIRED, *TUNING, *(f"-I{folder}" for folder in include_folders(self.home))]
        self.version = run(self.home / "bin" / "stanc", "--version").output.split()[1].lstrip("v")
        self.compiler_version = run(self.compiler, "-dumpfullversion").output.strip()
        native = run(self.compiler, "-march=native", "-Q", "--help=target").output
        self.cache = cache.resolve() / digest(self.version, self.compiler_version, native, *self.flags)

    def translate(self, program: Path, source: Path) -> float:
        """Writes a program's C++, the same wherever the program lies, and returns the seconds taken."""
        options = ["--O1", "--name=bench_model", "--filename-in-msg=model.stan", "--include-paths=."]
        stanc = self.home / "bin" / "stanc"
        try:
            return run(stanc, *options, f"--o={source}", program, folder=program.parent).seconds
        except CaseError as error:
            raise NotComparableError(f"stanc refuses the program ({error})") from None

    def gradient_driver(self, source: Path) -> Path:
        driver_key = digest(DRIVER_SOURCE.read_text())
        driver = self._cached(self.cache / f"driver-{driver_key}.o", self._compiling(DRIVER_SOURCE))
        model = self._model_object(source)
        return self._cached(model.with_name(f"gradient-{driver_key}"), self._linking(model, driver))

    def sampler(self, source: Path) -> Path:
        model = self._model_object(source)
        return self._cached(model.with_name("sampler"), self._linking(model, self._main_object))

    def time_build(self, program: Path, folder: Path) -> float:
        """Builds a sampler anew. Only what all models share comes from the cache, and is not timed."""
        source, model = folder / "model.cpp", folder / "model.o"
        compiling, linking = self._compiling(source), self._linking(model, self._main_object)
        return (
            self.translate(program, source)
            + run(*compiling, "-o", model).seconds
            + run(*linking, "-o", folder / "sampler").seconds
        )

    def summarise(self, chains: Sequence[Path]) -> float:
        """The seconds that printing a summary takes."""
        return run(self.home / "bin" / "stansummary", *chains).seconds

    def _model_object(self, source: Path) -> Path:
        return self._cached(self.cache / digest(source.read_text()) / "model.o", self._compiling(source))

    @cached_property
    def _main_object(self) -> Path:
        command: Command = [self.compiler, *self.flags, "-c", self.home / "src" / "cmdstan" / "main.cpp"]
        return self._cached(self.cache / "main.o", command)

    def _compiling(self, source: Path) -> Command:
        # GCC takes a precompiled header in place of the real one if its folder is searched first.
        precompiled = self.cache / "precompiled"
        header = self.home / "stan" / "src" / MODEL_HEADER
        self._cached(precompiled / f"{MODEL_HEADER}.gch", [self.compiler, *self.flags, "-c", header])
        return [self.compiler, f"-I{precompiled}", *self.flags, "-c", source]

    def _linking(self, *objects: Path) -> Command:
        (sundials,) = self.home.glob("stan/lib/stan_math/lib/sundials_*/lib")
        solvers = [sundials / f"libsundials_{name}.a" for name in ("nvecserial", "cvodes", "idas", "kinsol")]
        libraries = self.prefix / "lib"
        search = [f"-L{libraries}", "-Wl,--disable-new-dtags", f"-Wl,-rpath,{libraries}"]
        return [self.compiler, "-pthread", *objects, *search, "-ltbb", *solvers]

    def _cached(self, target: Path, command: Command) -> Path:
        """A file appears only once complete, so interrupted and simultaneous runs leave the cache sound."""
        if not target.exists():
            print(f"  building {target.relative_to(self.cache)}", file=sys.stderr)
            target.parent.mkdir(parents=True, exist_ok=True)
            partial = target.with_name(f"partial-{os.getpid()}")
            try:
                run(*command, "-o", partial)
                partial.replace(target)
            finally:
                partial.unlink(missing_ok=True)
        return target


def sample(
    sampler: Path, data: Path, fit: Path, seed: int, *options: str, limit: float = TIME_LIMIT_SECONDS
) -> float:
    """Runs each chain as a process, CORES at a time, into a new folder. Returns the seconds taken."""

    def run_chain(number: int) -> None:
        files = ["data", f"file={data}", "output", f"file={fit}/chain-{number}.csv"]
        run(sampler, f"id={number}", "random", f"seed={seed}", *files, "method=sample", *options, limit=limit)

    fit.mkdir()
    start = time.perf_counter()
    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(run_chain, range(1, CHAINS + 1)))
    return time.perf_counter() - start


def read_stan_csv(path: Path) -> list[dict[str, str]]:
    with path.open() as file:
        return list(csv.DictReader(line for line in file if not line.startswith("#")))


if __name__ == "__main__":
    # For `make lint`: the flags with which clang-tidy reads the driver.
    print(*(f"-isystem {folder}" for folder in include_folders(install())), *REQUIRED)
