"""Random variates that Python's own library lacks."""

import math
import random


def poisson(rng: random.Random, rate: float) -> int:
    count, waited = 0, rng.expovariate(1)
    while waited < rate:
        count, waited = count + 1, waited + rng.expovariate(1)
    return count


def negative_binomial(rng: random.Random, mean: float, dispersion: float) -> int:
    return poisson(rng, rng.gammavariate(dispersion, mean / dispersion))


def inv_logit(x: float) -> float:
    return 1 / (1 + math.exp(-x))


def bernoulli_logit(rng: random.Random, log_odds: float) -> int:
    return int(rng.random() < inv_logit(log_odds))


def logistic(rng: random.Random) -> float:
    return math.log(rng.expovariate(1) / rng.expovariate(1))


def normals(rng: random.Random, count: int, sd: float = 1) -> list[float]:
    return [rng.gauss(0, sd) for _ in range(count)]


def correlated_normals(rng: random.Random, sds: list[float], correlation: float) -> list[float]:
    """Every pair has the same correlation, which is not negative."""
    shared = math.sqrt(correlation) * rng.gauss(0, 1)
    return [sd * rng.gauss(shared, math.sqrt(1 - correlation)) for sd in sds]


def autoregression(rng: random.Random, count: int, persistence: float, sd: float) -> list[float]:
    """It starts from zero. A persistence of 1 makes a random walk."""
    values = [rng.gauss(0, sd)]
    while len(values) < count:
        values.append(rng.gauss(persistence * values[-1], sd))
    return values
