"""Finding models and their data, and putting each in the form that either side reads."""

import re
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from .cmdstan import CmdStan, install
from .process import Command, Finished, NotComparableError, run


@dataclass(frozen=True)
class Settings:
    bmod: Path
    backend: str | None
    disabled: str | None
    cmdstan_home: Path | None
    cache: Path
    seed: int
    n_seeds: int
    rounds: int
    seconds: float
    chain_limit: float
    tolerance: float
    solver_tolerance: float

    @cached_property
    def cmdstan(self) -> CmdStan:
        """Installed only once a measure needs it."""
        return CmdStan(self.cmdstan_home or install(), self.cache)


def find_models(folder: Path, name_parts: list[str]) -> list[Path]:
    return [
        path
        for path in sorted(folder.resolve().iterdir())
        if path.suffix in (".bmod", ".stan")
        and (not name_parts or any(part in path.stem for part in name_parts))
    ]


def find_data(model: Path) -> Path:
    for suffix in (".json", ".csv"):
        if model.with_suffix(suffix).exists():
            return model.with_suffix(suffix)
    raise NotComparableError(f"there is no {model.stem}.json or {model.stem}.csv")


class Case:
    """One model with its data. bmod always reads the user's own files; CmdStan may need them converted."""

    def __init__(self, model: Path, settings: Settings, scratch: Path) -> None:
        self.settings = settings
        self.scratch = scratch
        self.model = model
        self.data = find_data(model)

    @property
    def cmdstan(self) -> CmdStan:
        return self.settings.cmdstan

    @property
    def tolerance(self) -> float:
        """Between the two sides' gradients. Adaptive solvers take different steps on each."""
        has_solver = re.search(r"\b(ode_|integrate_)\w+\s*\(", self.model.read_text())
        return max(self.settings.tolerance, self.settings.solver_tolerance if has_solver else 0)

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def command(self, name: str, *arguments: str | int | Path) -> Command:
        backend = ["--backend", self.settings.backend] if self.settings.backend else []
        disabled = ["--disable", self.settings.disabled] if self.settings.disabled else []
        return [self.settings.bmod, name, self.model, *arguments, *backend, *disabled]

    def bmod(self, name: str, *arguments: str | int | Path) -> Finished:
        return run(*self.command(name, *arguments))

    @cached_property
    def stan_data(self) -> Path:
        if self.stan_program == self.model and self.data.suffix == ".json":
            return self.data
        converted = self.new_folder() / "data.json"
        converted.write_text(self.bmod("check", self.data, "--stan-data").output)
        return converted

    @property
    def stan_program(self) -> Path:
        return self._translation[0]

    @property
    def stan_source(self) -> Path:
        return self._translation[1]

    @cached_property
    def _translation(self) -> tuple[Path, Path]:
        """The model itself or else its block form, and the C++ that stanc makes of that."""
        source = self.scratch / "model.cpp"
        try:
            self.cmdstan.translate(self.model, source)
        except NotComparableError:
            if self.model.suffix == ".stan":
                raise
        else:
            return self.model, source
        blocks = self.scratch / "blocks.stan"
        blocks.write_text(self.bmod("build", "--emit", "blocks").output)
        self.cmdstan.translate(blocks, source)
        return blocks, source
