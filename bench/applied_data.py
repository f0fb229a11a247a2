"""Writes the programs of bench/applied, each beside simulated data: python3 -m bench.applied_data FOLDER."""

import json
import math
import random
import shutil
import sys
from pathlib import Path

from .variates import inv_logit, logistic, negative_binomial, poisson

N_ROWS, N_PREDICTORS, N_GROUPS, N_TIMES = 2100, 7, 45, 730


def series(rng: random.Random) -> dict[str, object]:
    returns, demand, log_variance, level = [], [], 0.0, 0.0
    for day in range(N_TIMES):
        z = rng.gauss(0, 1)
        returns.append(z * math.exp(log_variance / 2))
        log_variance = 0.9 * log_variance + 0.3 * (abs(z) - math.sqrt(2 / math.pi)) - 0.1 * z
        level += rng.gauss(0.005, 0.05)
        demand.append(
            level + 0.5 * math.sin(day % 7) + 0.4 * rng.gauss(0, 1) / math.sqrt(rng.gammavariate(2, 0.5))
        )
    weekdays = [day % 7 + 1 for day in range(N_TIMES)]
    return {"T": N_TIMES, "returns": returns, "demand": demand, "weekday": weekdays}


def positive_count(rng: random.Random, mean: float, dispersion: float) -> int:
    count = 0
    while count == 0:
        count = negative_binomial(rng, mean, dispersion)
    return count


def row(rng: random.Random, slopes: list[list[float]], effects: list[float]) -> dict[str, object]:
    """One row's predictors, and its outcome in each of the regressions."""
    x = [rng.gauss(0, 1) for _ in range(N_PREDICTORS)]
    first, second, third = (sum(b * value for b, value in zip(own, x, strict=True)) for own in slopes)
    entry, follow_up = rng.uniform(0, 1), rng.expovariate(0.5)
    death = math.log(math.exp(0.8 * entry) + 0.8 * rng.expovariate(math.exp(first - 1.5))) / 0.8
    relapse = math.exp(first + effects[0] + logistic(rng) / 2)
    latent = first + math.exp(second / 2) * logistic(rng)
    traffic, age = rng.uniform(0.5, 3), rng.uniform(0.5, 12)
    price, quality = ([rng.gauss(0, 1) for _ in range(3)] for _ in range(2))
    odds = [math.exp(0.3 * k + (effects[0] - 1) * price[k] + 0.7 * quality[k]) for k in range(3)]
    grown = 1 - math.exp(-math.exp(effects[1] / 2 - 1) * (age + 0.4))
    is_thrifty = rng.random() < inv_logit(third)
    return {
        "X": x,
        "entry": entry,
        "exit_age": min(death, entry + follow_up),
        "died": int(death < entry + follow_up),
        "time": min(relapse, follow_up),
        "relapsed": int(relapse < follow_up),
        "answer": 1 + sum(latent > cut for cut in (-1.2, 0.1, 1.4)),
        "traffic": traffic,
        "accidents": poisson(rng, traffic * math.exp(0.5 + first + effects[0] + rng.gauss(0, 0.4))),
        "consultations": positive_count(rng, math.exp(1 + first), 2)
        if rng.random() < inv_logit(second)
        else 0,
        "price": price,
        "quality": quality,
        "brand": rng.choices([1, 2, 3], odds)[0],
        "age": age,
        "fish_length": math.exp(4 + effects[0] / 2) * grown * rng.lognormvariate(0, 0.1),
        "spending": rng.gauss(first - 1.5, 0.7) if is_thrifty else rng.gauss(second + 2, 1.2),
    }


def simulate(rng: random.Random) -> dict[str, object]:
    slopes = [[rng.gauss(0, 0.3) for _ in range(N_PREDICTORS)] for _ in range(3)]
    effects = [[rng.gauss(0, 0.5), rng.gauss(0, 0.5)] for _ in range(N_GROUPS)]
    groups = [rng.randrange(N_GROUPS) for _ in range(N_ROWS)]
    rows = [row(rng, slopes, effects[group]) for group in groups]
    sizes = {"N": N_ROWS, "K": N_PREDICTORS, "J": N_GROUPS, "group": [group + 1 for group in groups]}
    return sizes | {name: [each[name] for each in rows] for name in rows[0]} | series(rng)


def main() -> None:
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    data = simulate(random.Random(1))
    for program in sorted((Path(__file__).parent / "applied").glob("*.stan")):
        declarations = program.read_text().split("}")[0].replace(",", " ").replace(";", " ").split()
        shutil.copy(program, folder)
        used = {name: value for name, value in data.items() if name in declarations}
        (folder / f"{program.stem}.json").write_text(json.dumps(used))


if __name__ == "__main__":
    main()
