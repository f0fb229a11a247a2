"""The measures. Each gives bmod's figure, then CmdStan's."""

import json
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from .cases import Case
from .cmdstan import read_stan_csv, sample
from .gradient import Gradients
from .process import Command, run

Figures = tuple[float, float]

FIT = "fit"
REPETITION_BUDGET_SECONDS = 5


@dataclass(frozen=True)
class Step:
    """Work that was timed, and where it left its files."""

    folder: Path
    seconds: float


def chains(folder: Path) -> list[Path]:
    return sorted((folder / FIT).glob("chain-*.csv"))


class Contest:
    """Measures one case, once its gradients agree, doing work that several measures need only once."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.cmdstan = case.cmdstan
        self.seed = case.settings.seed
        self.gradients = Gradients(case)

    def gradient(self) -> Figures:
        ours, theirs = self.gradients.seconds_each()
        return 1e6 * ours, 1e6 * theirs

    def ess_per_second(self) -> Figures:
        ours, theirs = self._bmod_sampling, self._cmdstan_sampling
        return self._ess(ours.folder) / ours.seconds, self._ess(theirs.folder) / theirs.seconds

    def ess_per_gradient(self) -> Figures:
        ours = self._bmod_sampling.folder
        evaluations = json.loads((ours / FIT / "fit.json").read_text())["gradient_evaluations"]
        # A run of its own, since writing the warm-up draws would slow the one that is timed.
        theirs = self.case.new_folder()
        self._cmdstan_sample(theirs, "save_warmup=1")
        leapfrogs = sum(float(row["n_leapfrog__"]) for path in chains(theirs) for row in read_stan_csv(path))
        return 1000 * self._ess(ours) / evaluations, 1000 * self._ess(theirs) / leapfrogs

    def compile(self) -> Figures:
        return self._bmod_build.seconds, self._cmdstan_build.seconds

    def source_to_summary(self) -> Figures:
        ours = self._time(lambda folder: self.case.bmod("run", *self._sampling_arguments(folder)).seconds)
        sampling = self._cmdstan_sampling
        summary = self._time(lambda _: self.cmdstan.summarise(chains(sampling.folder)))
        return ours.seconds, self._cmdstan_build.seconds + sampling.seconds + summary.seconds

    @cached_property
    def _bmod_build(self) -> Step:
        return self._time(lambda folder: self.case.bmod("build", "-o", folder / "sampler").seconds)

    @cached_property
    def _cmdstan_build(self) -> Step:
        return self._time(lambda folder: self.cmdstan.time_build(self.case.stan_program, folder))

    @cached_property
    def _bmod_sampling(self) -> Step:
        sampler = self._bmod_build.folder / "sampler"
        return self._time(lambda folder: run(sampler, *self._sampling_arguments(folder)).seconds)

    @cached_property
    def _cmdstan_sampling(self) -> Step:
        return self._time(self._cmdstan_sample)

    def _sampling_arguments(self, folder: Path) -> Command:
        return [self.case.data, "-o", folder / FIT, "--seed", self.seed]

    def _cmdstan_sample(self, folder: Path, *options: str) -> float:
        sampler = self.cmdstan.sampler(self.case.stan_source)
        return sample(sampler, self.case.stan_data, folder / FIT, self.seed, *options)

    def _ess(self, folder: Path) -> float:
        return self.cmdstan.least_bulk_ess(chains(folder))

    def _time(self, work: Callable[[Path], float]) -> Step:
        """The median of several rounds, each in an empty folder. Long work is steady enough to do once."""
        timings: list[float] = []
        while True:
            folder = self.case.new_folder()
            timings.append(work(folder))
            if len(timings) == self.case.settings.rounds or sum(timings) >= REPETITION_BUDGET_SECONDS:
                return Step(folder, statistics.median(timings))


@dataclass(frozen=True)
class Measure:
    title: str
    unit: str
    more_is_better: bool
    take: Callable[[Contest], Figures]

    def advantage(self, figures: Figures) -> float:
        """How many times better bmod is."""
        ours, theirs = figures
        return ours / theirs if self.more_is_better else theirs / ours


MEASURES = {
    "gradient": Measure("Gradient", "µs", False, Contest.gradient),
    "ess-per-second": Measure("ESS per second", "ESS/s", True, Contest.ess_per_second),
    "ess-per-gradient": Measure("ESS per gradient", "ESS/1000 gradients", True, Contest.ess_per_gradient),
    "compile": Measure("Compile", "s", False, Contest.compile),
    "run": Measure("Source to summary", "s", False, Contest.source_to_summary),
}
