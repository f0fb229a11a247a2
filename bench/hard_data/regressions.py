"""Splines, sparse regressions and mixtures."""

import math
from random import Random

from ..numerics import Matrix, dot, spline_basis, transposed
from ..variates import bernoulli_logit, correlated_normals, normals
from . import Data


def additive_splines(rng: Random) -> Data:
    n_rows, size = 1000, 10
    columns = [[rng.uniform(-1, 1) for _ in range(n_rows)] for _ in range(3)]
    lines = transposed(columns)
    y = [rng.gauss(5 + 2 * math.sin(5 * a) + math.exp(1.5 * b) + 0.5 * c, 1) for a, b, c in lines]
    bases = {f"basis_{k}": spline_basis(x, size) for k, x in enumerate(columns, 1)}
    return {"N": n_rows, "M": size, "y": y, "lines": lines, **bases}


def spread_splines(rng: Random) -> Data:
    n_rows, size = 500, 12
    x = [rng.uniform(-1, 1) for _ in range(n_rows)]
    y = [rng.gauss(3 * math.sin(6 * at) * math.exp(-2 * at * at), math.exp(math.cos(3 * at) - 1)) for at in x]
    return {"N": n_rows, "M": size, "y": y, "line": [[at] for at in x], "basis": spline_basis(x, size)}


def predictors(rng: Random, n_rows: int, n_columns: int) -> Matrix:
    return [correlated_normals(rng, [1] * n_columns, 0.2) for _ in range(n_rows)]


def horseshoe(rng: Random) -> Data:
    n_rows, n_columns = 120, 200
    design = predictors(rng, n_rows, n_columns)
    return {
        "N": n_rows,
        "K": n_columns,
        "X": design,
        "y": [rng.gauss(1 + dot(x, [2, -1.5, 1, 0.7, -0.5, 0.3]), 1) for x in design],
        "local_df": 1,
        "global_df": 1,
        "slab_df": 4,
        "global_width": 0.005,
        "slab_width": 2,
    }


def sparse_logistic(rng: Random) -> Data:
    n_rows, n_columns = 400, 50
    design = predictors(rng, n_rows, n_columns)
    y = [bernoulli_logit(rng, dot(x, [1.5, -1, 0.7, -0.4]) - 0.3) for x in design]
    return {"N": n_rows, "K": n_columns, "X": design, "y": y}


def mixture(rng: Random) -> Data:
    n_rows = 1200
    components = [(-2, [0.8, 0], 0.7), (1, [-0.5, 0.5], 1), (4, [0.3, -1], 1.2)]
    design = [normals(rng, 2) for _ in range(n_rows)]
    chosen = rng.choices(components, [0.3, 0.5, 0.2], k=n_rows)
    y = [rng.gauss(level + dot(x, b), sigma) for x, (level, b, sigma) in zip(design, chosen, strict=True)]
    return {"N": n_rows, "K": 2, "X": design, "y": y, "concentration": [2, 2, 2]}
