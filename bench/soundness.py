"""Default fits at several seeds, each judged by its diagnostics and against the program's reference."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

from .cases import Case
from .fits import read_fit
from .reference import Reference, reference_path


@dataclass(frozen=True)
class Verdict:
    seed: int
    seconds: float
    ess: float
    rhat: float
    n_divergent: int
    faults: list[str]  # none for a sound fit
    has_reference: bool
    n_gradients: int = 0


def judge(case: Case, folder: Path, seed: int, seconds: float, n_gradients: int = 0) -> Verdict:
    fit = read_fit(case.settings.bmod, folder)
    has_reference = reference_path(case.model).exists()
    faults = fit.faults() + (Reference(case).faults(fit) if has_reference else [])
    return Verdict(seed, seconds, fit.ess, fit.rhat, fit.n_divergent, faults, has_reference, n_gradients)


def default_fit(case: Case, seed: int) -> Verdict:
    """Timed from source to summary."""
    folder = case.new_folder() / "fit"
    seconds = case.bmod("run", case.data, "-o", folder, "--seed", seed).seconds
    n_gradients = json.loads((folder / "fit.json").read_text()).get("gradient_evaluations", 0)
    verdict = judge(case, folder, seed, seconds, n_gradients)
    shutil.rmtree(folder)
    return verdict
