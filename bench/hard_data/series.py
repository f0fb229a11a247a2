"""Latent series and hidden Markov models."""

import itertools
import math
from random import Random

from ..numerics import dot
from ..variates import autoregression, bernoulli_logit, normals, poisson
from . import Data


def random_walk(rng: Random) -> Data:
    y = [poisson(rng, math.exp(2 + level)) for level in autoregression(rng, 500, 1, 0.04)]
    return {"T": len(y), "y": y}


def volatility(rng: Random) -> Data:
    y = [rng.gauss(0, math.exp((h - 1) / 2)) for h in autoregression(rng, 1000, 0.96, 0.22)]
    return {"T": len(y), "y": y}


def local_trend(rng: Random) -> Data:
    n_months = 192
    level = itertools.accumulate(rng.gauss(slope, 0.2) for slope in autoregression(rng, n_months, 1, 0.015))
    season = [[math.sin(t * math.pi / 6), math.cos(t * math.pi / 6)] for t in range(n_months)]
    y = [rng.gauss(5 + own + dot(wave, [0.8, -0.4]), 0.4) for own, wave in zip(level, season, strict=True)]
    return {"T": n_months, "season": season, "y": y}


def latent_ar(rng: Random) -> Data:
    n_series, length = 6, 120
    residuals = [value for _ in range(n_series) for value in autoregression(rng, length, 0.8, 0.25)]
    design = [normals(rng, 2) for _ in residuals]
    y = [poisson(rng, math.exp(2 + dot(x, [0.3, -0.1]) + e)) for x, e in zip(design, residuals, strict=True)]
    return {
        "N": len(y),
        "K": 2,
        "X": design,
        "y": y,
        "has_past": [int(n % length > 0) for n in range(len(y))],
    }


def hidden_markov(rng: Random) -> Data:
    transition = [[0.9, 0.07, 0.03], [0.08, 0.85, 0.07], [0.05, 0.15, 0.8]]
    emissions = [(-2, 0.8), (0.5, 1), (3.5, 1.3)]
    y, state = [], 0
    for _ in range(600):
        (state,) = rng.choices(range(3), transition[state])
        y.append(rng.gauss(*emissions[state]))
    return {"T": len(y), "K": 3, "y": y}


def foraging(rng: Random) -> Data:
    n_animals, length = 8, 150
    leaving, shapes_and_scales = [(-2, 0.6), (-1.5, -0.5)], [(1.2, 0.25), (3, 0.8)]

    def track(temperatures: list[float]) -> list[float]:
        distances, state = [], rng.randrange(2)
        for temperature in temperatures:
            state ^= bernoulli_logit(rng, dot(leaving[state], [1, temperature]))
            distances.append(rng.gammavariate(*shapes_and_scales[state]))
        return distances

    temperature = [autoregression(rng, length, 0.9, 0.4) for _ in range(n_animals)]
    return {"A": n_animals, "T": length, "temperature": temperature, "distance": [*map(track, temperature)]}
