"""The measures. Each gives bmod's figure and then its peer's, or None where the case has none."""

import shutil
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from .cases import Case
from .cmdstan import read_stan_csv, sample
from .fits import chains
from .gradient import Gradients
from .process import Command, TooSlowError, run
from .soundness import Verdict, default_fit, judge

Figures = tuple[float, float]

CMDSTAN = "CmdStan"
FIT = "fit"
TWIN_DRIVER = Path(__file__).with_name("twin.R")
REPETITION_BUDGET_SECONDS = 5
# A stranded chain of CmdStan's may never end, so its run is made again with the next seed.
MOST_CMDSTAN_SEEDS = 3


@dataclass(frozen=True)
class Step:
    """Work that was timed, and where it left its files."""

    folder: Path
    seconds: float


class Contest:
    """Measures one case, doing work that several measures need only once. Only a sound fit has a speed."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.seed = self.cmdstan_seed = case.settings.seed
        self.cmdstan_verdict: Verdict | None = None

    @cached_property
    def verdicts(self) -> list[Verdict]:
        return [default_fit(self.case, self.seed + i) for i in range(self.case.settings.n_seeds)]

    @cached_property
    def gradients(self) -> Gradients:
        return Gradients(self.case)

    def gradient(self) -> Figures:
        ours, theirs = self.gradients.seconds_each()
        return 1e6 * ours, 1e6 * theirs

    def ess_per_second(self) -> Figures | None:
        ours = self._over_sound_fits(lambda fit: fit.ess / fit.seconds)
        return (ours, self._cmdstan_ess_per_second()) if ours else None

    def built_ess_per_second(self) -> Figures | None:
        step = self._bmod_sampling
        ours = judge(self.case, step.folder / FIT, self.seed, step.seconds)
        return None if ours.faults else (ours.ess / ours.seconds, self._cmdstan_ess_per_second())

    def ess_per_gradient(self) -> Figures | None:
        ours = self._over_sound_fits(lambda fit: fit.ess / fit.n_gradients)
        if not ours:
            return None
        # A run of its own, since writing the warm-up draws would slow the one that is timed.
        folder = self.case.new_folder()
        seconds = self._cmdstan_sample(folder, "save_warmup=1")
        steps = sum(
            float(row["n_leapfrog__"]) for path in chains(folder / FIT) for row in read_stan_csv(path)
        )
        return 1000 * ours, 1000 * judge(self.case, folder / FIT, self.seed, seconds).ess / steps

    def point_estimate(self, package: str) -> Figures | None:
        """A whole posterior's seconds, and those of the R package's fit in NAME.R."""
        twin = self.case.model.with_suffix(".R")
        theirs = twin.exists() and run("Rscript", TWIN_DRIVER, twin, self.case.data, package).output
        ours = theirs and self._over_sound_fits(lambda fit: fit.seconds)
        return (ours, float(theirs)) if ours else None

    def compile(self) -> Figures:
        return self._bmod_build.seconds, self._cmdstan_build.seconds

    def source_to_summary(self) -> Figures:
        ours = self._time(lambda folder: self.case.bmod("run", *self._sampling_arguments(folder)).seconds)
        sampling = self._cmdstan_sampling
        summary = self._time(lambda _: self.case.cmdstan.summarise(chains(sampling.folder / FIT)))
        return ours.seconds, self._cmdstan_build.seconds + sampling.seconds + summary.seconds

    @cached_property
    def _bmod_build(self) -> Step:
        return self._time(lambda folder: self.case.bmod("build", "-o", folder / "sampler").seconds)

    @cached_property
    def _cmdstan_build(self) -> Step:
        return self._time(lambda folder: self.case.cmdstan.time_build(self.case.stan_program, folder))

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
        sampler = self.case.cmdstan.sampler(self.case.stan_source)
        limit = self.case.settings.chain_limit
        while True:
            try:
                return sample(
                    sampler, self.case.stan_data, folder / FIT, self.cmdstan_seed, *options, limit=limit
                )
            except TooSlowError:
                if self.cmdstan_seed + 1 == self.seed + MOST_CMDSTAN_SEEDS:
                    raise
                shutil.rmtree(folder / FIT)
                self.cmdstan_seed += 1

    def _cmdstan_ess_per_second(self) -> float:
        step = self._cmdstan_sampling
        self.cmdstan_verdict = self.cmdstan_verdict or judge(
            self.case, step.folder / FIT, self.cmdstan_seed, step.seconds
        )
        return self.cmdstan_verdict.ess / step.seconds

    def _over_sound_fits(self, figure: Callable[[Verdict], float]) -> float | None:
        figures = [figure(verdict) for verdict in self.verdicts if not verdict.faults]
        return statistics.geometric_mean(figures) if figures else None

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
    take: Callable[[Contest], Figures | None]
    peer: str = CMDSTAN
    judges_fits: bool = False

    def advantage(self, figures: Figures) -> float:
        """How many times better bmod is."""
        ours, theirs = figures
        return ours / theirs if self.more_is_better else theirs / ours


def twin_measure(package: str) -> Measure:
    take = partial(Contest.point_estimate, package=package)
    return Measure(
        f"A posterior beside {package}'s point estimate", "s", False, take, package, judges_fits=True
    )


MEASURES = {
    "soundness": Measure("Soundness", "", True, lambda _: None, peer="", judges_fits=True),
    "gradient": Measure("Gradient", "µs", False, Contest.gradient),
    "ess-per-second": Measure("ESS per second", "ESS/s", True, Contest.ess_per_second, judges_fits=True),
    "built-ess-per-second": Measure("ESS per second, built", "ESS/s", True, Contest.built_ess_per_second),
    "ess-per-gradient": Measure(
        "ESS per gradient", "ESS/1000 gradients", True, Contest.ess_per_gradient, judges_fits=True
    ),
    "compile": Measure("Compile", "s", False, Contest.compile),
    "run": Measure("Source to summary", "s", False, Contest.source_to_summary),
    **{package: twin_measure(package) for package in ("lme4", "mgcv", "glmmTMB")},
}
