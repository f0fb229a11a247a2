"""Choosing points, checking that the two gradients agree there, and timing them from outside."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .cases import Case
from .process import CaseError, Finished, NotComparableError, run

Vector = list[float]
# Evaluates the points in a file, then so many more times.
Evaluator = Callable[[Path, int], Finished]

POINTS = 8
CANDIDATES_PER_RADIUS = 64
RADII = (1.0, 0.3, 0.1, 0.01)
MOST_REPEATS = 2_000_000_000


def write_points(path: Path, points: list[Vector]) -> Path:
    path.write_text("".join(",".join(map(repr, point)) + "\n" for point in points))
    return path


def gradients(evaluate: Evaluator, points: list[Vector], path: Path) -> list[Vector | None]:
    """None stands for a point where the log density or its gradient is not finite."""
    lines = evaluate(write_points(path, points), 0).output.splitlines()[1:]
    if len(lines) != len(points):
        raise CaseError(f"{len(lines)} rows of output for {len(points)} points")
    rows = [[float(field) for field in line.split(",")] for line in lines]
    return [row[1:] if all(map(math.isfinite, row)) else None for row in rows]


def check_agreement(ours: Vector, theirs: Vector, tolerance: float) -> None:
    if len(ours) != len(theirs):
        raise CaseError(f"bmod has {len(ours)} unconstrained parameters, its peer {len(theirs)}")
    # Cancellation leaves a small component with rounding error on the scale of the largest.
    least_scale = max(1.0, 1e-4 * max(abs(their) for their in theirs))
    for index, (our, their) in enumerate(zip(ours, theirs, strict=True), 1):
        if abs(our - their) > tolerance * max(abs(their), least_scale):
            raise CaseError(f"the gradients differ in component {index}: bmod {our!r}, its peer {their!r}")


@dataclass
class Stopwatch:
    """One side's best times, as a whole process, with no repeats and with `repeats` of them."""

    evaluate: Evaluator
    points: Path
    repeats: int = POINTS
    idle: float = math.inf
    busy: float = math.inf

    def lap(self) -> None:
        self.idle = min(self.idle, self.evaluate(self.points, 0).seconds)
        self.busy = min(self.busy, self.evaluate(self.points, self.repeats).seconds)

    def lengthen(self, seconds: float) -> bool:
        """Raises `repeats` if they take too little time to stand out from the noise of starting up."""
        wanted, taken = max(seconds, self.idle), self.busy - self.idle
        if taken >= 0.7 * wanted:
            return False
        if self.repeats == MOST_REPEATS:
            raise CaseError(f"{MOST_REPEATS} evaluations take no measurable time")
        self.repeats = min(math.ceil(self.repeats * wanted / max(taken, wanted / 30)), MOST_REPEATS)
        self.busy = math.inf
        return True

    def calibrate(self, seconds: float) -> None:
        self.lap()
        while self.lengthen(seconds):
            self.lap()

    def seconds_each(self) -> float:
        return (self.busy - self.idle) / self.repeats


class Gradients:
    """Both sides' gradients. Making one fails unless they agree."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.driver = case.cmdstan.gradient_driver(case.stan_source)
        self.dimension = int(run(self.driver, case.stan_data).output)
        if not self.dimension:
            raise NotComparableError("the model has no parameters")
        self.points = case.scratch / "points.csv"
        self._choose_and_compare_points()

    def seconds_each(self) -> tuple[float, float]:
        """bmod's time for one gradient, then CmdStan's."""
        settings = self.case.settings
        ours, theirs = Stopwatch(self._bmod, self.points), Stopwatch(self._cmdstan, self.points)
        while True:
            ours.calibrate(settings.seconds)
            theirs.calibrate(settings.seconds)
            for _ in range(max(settings.rounds - 1, 1)):
                ours.lap()
                theirs.lap()
            # A stall during calibration can pass for work; the best times then show too few repeats.
            if not (ours.lengthen(settings.seconds) or theirs.lengthen(settings.seconds)):
                return ours.seconds_each(), theirs.seconds_each()

    def _bmod(self, points: Path, repeats: int) -> Finished:
        return self.case.bmod("logp", self.case.data, "--at", points, "--repeat", repeats)

    def _cmdstan(self, points: Path, repeats: int) -> Finished:
        return run(self.driver, self.case.stan_data, points, repeats)

    def _choose_and_compare_points(self) -> None:
        """Leaves them in the file `points`."""
        candidates = self._finite_for_cmdstan()
        points = [point for point, _ in candidates]
        for ours, (_, theirs) in zip(gradients(self._bmod, points, self.points), candidates, strict=True):
            if ours is None:
                raise CaseError("bmod's log density or gradient is not finite at a point where CmdStan's are")
            check_agreement(ours, theirs, self.case.tolerance)

    def _finite_for_cmdstan(self) -> list[tuple[Vector, Vector]]:
        """Points with their gradients, from ever smaller cubes about the origin until there are enough."""
        generator = random.Random(self.case.settings.seed)
        found: list[tuple[Vector, Vector]] = []
        for radius in RADII:
            points = [
                [generator.uniform(-radius, radius) for _ in range(self.dimension)]
                for _ in range(CANDIDATES_PER_RADIUS)
            ]
            results = zip(points, gradients(self._cmdstan, points, self.points), strict=True)
            found += [(point, gradient) for point, gradient in results if gradient is not None]
            if len(found) >= POINTS:
                break
        if not found:
            raise NotComparableError("CmdStan's gradient is not finite at any point tried")
        return found[:POINTS]
