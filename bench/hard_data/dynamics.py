"""Differential equations."""

import math
from random import Random

from ..numerics import Matrix, Vector, integrate
from ..variates import negative_binomial
from . import Data


def epidemic(rng: Random) -> Data:
    population, beta, onset, recovery = 100_000, 0.6, 0.3, 0.2

    def slope(y: Vector) -> Vector:
        infections = beta * y[0] * y[2] / population
        return [-infections, infections - onset * y[1], onset * y[1] - recovery * y[2]]

    days = [float(day) for day in range(1, 91)]
    states = integrate(slope, [population - 20, 10, 10], days, 0.1)
    cases = [negative_binomial(rng, 0.3 * onset * exposed, 15) for _, exposed, _ in states]
    return {"T": len(days), "day": days, "population": population, "cases": cases}


def dosing(rng: Random) -> Data:
    hours, doses = [0.25, 0.5, 1, 2, 3, 4, 6, 8, 12], [50, 100] * 3
    absorption, outward, inward = 1.6, 0.3, 0.15

    def concentrations(dose: float) -> Vector:
        clearance, volume = rng.lognormvariate(0, 0.3), rng.lognormvariate(1.5, 0.2)

        def slope(y: Vector) -> Vector:
            exchange = outward * y[1] - inward * y[2]
            return [-absorption * y[0], absorption * y[0] - clearance / volume * y[1] - exchange, exchange]

        return [
            y[1] / volume * rng.lognormvariate(0, 0.15) for y in integrate(slope, [dose, 0, 0], hours, 0.05)
        ]

    y = [value for dose in doses for value in concentrations(dose)]
    return {"n_subjects": len(doses), "n_hours": len(hours), "hours": hours, "dose": doses, "y": y}


def enzyme(rng: Random) -> Data:
    total, substrate, k_on, k_off, k_cat = 0.05, 10, 70, 200, 20

    def slope(y: Vector) -> Vector:
        binding = k_on * y[0] * (total - y[1]) - k_off * y[1]
        return [-binding, binding - k_cat * y[1], k_cat * y[1]]

    minutes = [float(minute) for minute in range(1, 25)]
    product = [rng.gauss(y[2], 0.15) for y in integrate(slope, [substrate, 0, 0], minutes, 0.002)]
    return {"T": len(minutes), "minute": minutes, "enzyme": total, "substrate": substrate, "product": product}


def ponds(rng: Random) -> Data:
    weeks = [float(week) for week in range(1, 13)]
    stocked = [[rng.uniform(1, 3), rng.uniform(0.3, 1)] for _ in range(6)]

    def densities(start: Vector) -> Matrix:
        capacity = math.exp(rng.gauss(1.5, 0.3))

        def slope(y: Vector) -> Vector:
            return [y[0] * (1 - y[0] / capacity - 0.6 * y[1]), y[1] * (0.35 * y[0] - 0.55)]

        return [
            [value * rng.lognormvariate(0, 0.15) for value in y] for y in integrate(slope, start, weeks, 0.05)
        ]

    return {
        "J": len(stocked),
        "T": len(weeks),
        "week": weeks,
        "stocked": stocked,
        "density": [*map(densities, stocked)],
    }
