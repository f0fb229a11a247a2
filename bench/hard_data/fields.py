"""Gaussian processes, areal fields and phylogenies."""

import math
import statistics
from dataclasses import dataclass
from random import Random

from ..numerics import Matrix, Vector, centred, cholesky, dot, solve_lower
from ..variates import bernoulli_logit, normals, poisson
from . import Data, from_one


def correlated_by(rng: Random, factor: Matrix) -> Vector:
    scores = normals(rng, len(factor))
    return [dot(row, scores) for row in factor]


def process(rng: Random, points: Matrix, length_scale: float) -> Vector:
    """A draw with the squared exponential kernel and unit variance."""
    covariance = [
        [math.exp(-0.5 * (math.dist(a, b) / length_scale) ** 2) + 1e-6 * (a is b) for b in points]
        for a in points
    ]
    return correlated_by(rng, cholesky(covariance))


def exact_gp(rng: Random) -> Data:
    sites = [[rng.uniform(0, 8), rng.uniform(0, 8)] for _ in range(150)]
    return {
        "N": len(sites),
        "site": sites,
        "y": [rng.gauss(1 + 1.5 * f, 0.4) for f in process(rng, sites, 1.2)],
    }


def latent_gp(rng: Random) -> Data:
    n_points = 50
    x = [[i / (n_points - 1)] for i in range(n_points)]
    f = process(rng, x, 0.12)
    point = [*range(n_points)] * 2
    y = [poisson(rng, math.exp(1.2 + 0.7 * f[i])) for i in point]
    return {"N": len(y), "n_points": n_points, "x": x, "point": from_one(point), "y": y}


def approximate_gp(rng: Random) -> Data:
    n_rows, size, boundary = 600, 40, 0.75
    x = [rng.uniform(-0.5, 0.5) for _ in range(n_rows)]
    frequencies = [m * math.pi / (2 * boundary) for m in range(1, size + 1)]
    return {
        "N": n_rows,
        "M": size,
        "frequencies": [[w] for w in frequencies],
        "basis": [[math.sin(w * (at + boundary)) / math.sqrt(boundary) for w in frequencies] for at in x],
        "y": [rng.gauss(math.sin(14 * at) + 0.6 * math.cos(25 * at + 1) + at, 0.5) for at in x],
    }


@dataclass(frozen=True)
class Region:
    borders: Data
    field: Vector  # a draw of the intrinsic autoregression, which sums to zero
    variance: float  # the geometric mean of its marginal variances


def region(rng: Random, width: int, height: int) -> Region:
    """A grid of areas, some of which also touch at a corner."""
    n = width * height
    borders = [(i, i + 1) for i in range(n) if (i + 1) % width] + [(i, i + width) for i in range(n - width)]
    borders += [(i, i + width + 1) for i in range(n - width) if (i + 1) % width and rng.random() < 0.5]
    # Adding 1 / n to the singular precision adds 1 / n to its generalised inverse.
    precision = [[1 / n] * n for _ in range(n)]
    for i, j in borders:
        for a, b in (i, j), (j, i):
            precision[a][a] += 1
            precision[a][b] -= 1
    factor = cholesky(precision)
    roots = [solve_lower(factor, [float(i == j) for j in range(n)]) for i in range(n)]
    return Region(
        {
            "n_borders": len(borders),
            "side_1": [i + 1 for i, _ in borders],
            "side_2": [j + 1 for _, j in borders],
        },
        centred(correlated_by(rng, roots)),
        statistics.geometric_mean(dot(root, root) - 1 / n for root in roots),
    )


def bym2(rng: Random) -> Data:
    areas = region(rng, 20, 18)
    n = len(areas.field)
    x, log_expected = normals(rng, n), [rng.gauss(2.3, 0.8) for _ in range(n)]
    risk = [0.5 * rng.gauss(math.sqrt(0.7 / areas.variance) * f, math.sqrt(0.3)) for f in areas.field]
    return areas.borders | {
        "N": n,
        "X": [[value] for value in x],
        "log_expected": log_expected,
        "area": from_one([*range(n)]),
        "field_variance": areas.variance,
        "y": [poisson(rng, math.exp(log_expected[i] + 0.2 * x[i] + risk[i])) for i in range(n)],
    }


def icar(rng: Random) -> Data:
    areas = region(rng, 17, 19)
    n = len(areas.field)
    x, tested = normals(rng, n), [rng.randint(10, 80) for _ in range(n)]
    log_odds = [0.3 * x[i] + 0.5 * areas.field[i] - 1.5 for i in range(n)]
    positive = [sum(bernoulli_logit(rng, log_odds[i]) for _ in range(tested[i])) for i in range(n)]
    return areas.borders | {"N": n, "x": x, "tested": tested, "positive": positive}


def kinship(rng: Random, n_species: int) -> Matrix:
    """The share of its history that each pair has in common, in a tree whose lineages split at one rate."""
    clades, age = [[i] for i in range(n_species)], 0.0
    parted = [[0.0] * n_species for _ in range(n_species)]
    while len(clades) > 1:
        age += rng.expovariate(len(clades))
        first, second = (clades.pop(rng.randrange(len(clades))) for _ in range(2))
        for i in first:
            for j in second:
                parted[i][j] = parted[j][i] = age
        clades.append(first + second)
    return [[1 - time / age for time in row] for row in parted]


def phylogeny(rng: Random) -> Data:
    n = 250
    factor = cholesky(kinship(rng, n))
    inherited, x = correlated_by(rng, factor), normals(rng, n)
    return {
        "N": n,
        "n_species": n,
        "X": [[value] for value in x],
        "species": from_one([*range(n)]),
        "species_x1": [1] * n,
        "kinship_factor": [row + [0] * (n - len(row)) for row in factor],
        "y": [rng.gauss(40 + 5 * x[i] + 14 * inherited[i], 7) for i in range(n)],
    }
