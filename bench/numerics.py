"""The little linear algebra and integration that simulating data needs, with no dependencies."""

import math
import operator
from collections.abc import Callable, Sequence

Vector = list[float]
Matrix = list[Vector]


def dot(a: Sequence[float], b: Sequence[float]) -> float:
    """Over the length of the shorter."""
    return math.fsum(map(operator.mul, a, b))


def centred(values: Sequence[float]) -> Vector:
    mean = math.fsum(values) / len(values)
    return [value - mean for value in values]


def transposed(matrix: Matrix) -> Matrix:
    return [list(column) for column in zip(*matrix, strict=True)]


def cholesky(matrix: Matrix) -> Matrix:
    """The lower factor. Each row ends at the diagonal."""
    factor: Matrix = []
    for i, row in enumerate(matrix):
        left = solve_lower(factor, row[:i])
        factor.append([*left, math.sqrt(row[i] - dot(left, left))])
    return factor


def solve_lower(factor: Matrix, right: Vector) -> Vector:
    solution: Vector = []
    for row, value in zip(factor, right, strict=True):
        solution.append((value - dot(row, solution)) / row[-1])
    return solution


def spline_basis(x: Vector, size: int) -> Matrix:
    """The penalised part of a cubic P-spline on (-1, 1), in the form whose weights are independent.

    Each weight is a second difference of the B-splines' coefficients (Eilers and Marx, 1996).
    """

    def b_spline(distance: float) -> float:
        return (max(2 - abs(distance), 0) ** 3 - 4 * max(1 - abs(distance), 0) ** 3) / 6

    knots = range(size + 2)
    splines = [[b_spline((value + 1) / 2 * (size - 1) + 1 - knot) for knot in knots] for value in x]
    line = centred(knots)
    columns = []
    for bend in range(1, size + 1):
        hinge = centred([max(knot - bend, 0) for knot in knots])
        slope = dot(hinge, line) / dot(line, line)
        coefficients = [value - slope * along for value, along in zip(hinge, line, strict=True)]
        columns.append(centred([dot(row, coefficients) for row in splines]))
    return transposed(columns)


def integrate(slope: Callable[[Vector], Vector], start: Vector, times: Vector, step: float) -> Matrix:
    """The states of an autonomous system from time 0, by the classical Runge-Kutta method."""

    def moved(state: Vector, direction: Vector, length: float) -> Vector:
        return [value + length * change for value, change in zip(state, direction, strict=True)]

    states, state = [], start
    for before, after in zip([0, *times], times, strict=False):
        count = math.ceil((after - before) / step)
        h = (after - before) / count
        for _ in range(count):
            k1 = slope(state)
            k2 = slope(moved(state, k1, h / 2))
            k3 = slope(moved(state, k2, h / 2))
            k4 = slope(moved(state, k3, h))
            state = moved(state, [dot(k, (1, 2, 2, 1)) for k in zip(k1, k2, k3, k4, strict=True)], h / 6)
        states.append(state)
    return states
