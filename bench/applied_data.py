"""Writes the programs of bench/applied, each beside simulated data: python3 -m bench.applied_data FOLDER."""

import json
import math
import random
import shutil
import sys
from pathlib import Path

N_ROWS, N_PREDICTORS, N_GROUPS, N_TIMES = 1500, 5, 30, 600


def poisson(rng: random.Random, rate: float) -> int:
    count, waited = 0, rng.expovariate(1)
    while waited < rate:
        count, waited = count + 1, waited + rng.expovariate(1)
    return count


def inv_logit(x: float) -> float:
    return 1 / (1 + math.exp(-x))


def series(rng: random.Random) -> dict[str, object]:
    returns, cases, log_variance, state = [], [], 0.0, 2.0
    for week in range(1, N_TIMES + 1):
        log_variance = 0.9 * log_variance + rng.gauss(0, 0.35)
        returns.append(rng.gauss(0, math.exp(log_variance / 2)))
        cases.append(poisson(rng, math.exp(state + 0.4 * math.sin(2 * math.pi * week / 52))))
        state = 0.5 + 0.4 * state + 0.35 * math.log1p(cases[-1])
    return {"T": N_TIMES, "returns": returns, "cases": cases}


def row(rng: random.Random, slopes: list[list[float]], effects: list[float]) -> dict[str, object]:
    """One row's predictors, and its outcome in each of the regressions."""
    x = [rng.gauss(0, 1) for _ in range(N_PREDICTORS)]
    first, second, third = (sum(b * value for b, value in zip(own, x, strict=True)) for own in slopes)
    life = rng.weibullvariate(math.exp(-(first + effects[0]) / 1.4), 1.4)
    follow_up, exposure, dose = rng.expovariate(0.5), rng.uniform(0.5, 3), rng.lognormvariate(0, 1.5)
    latent = first + effects[0] + math.log(rng.expovariate(1) / rng.expovariate(1))
    mean, precision = inv_logit(first), math.exp(3 + second / 2)
    heavy = rng.gauss(0, 1) / math.sqrt(rng.gammavariate(2.5, 0.4))
    saturation = 1 / (1 + (math.exp(effects[1]) / dose) ** 1.3)
    return {
        "X": x,
        "time": min(life, follow_up),
        "died": int(life < follow_up),
        "rating": 1 + sum(latent > cut for cut in (-1.5, -0.4, 0.5, 1.8)),
        "exposure": exposure,
        "visits": poisson(rng, exposure * math.exp(0.5 + first + effects[0]) * rng.gammavariate(3, 1 / 3)),
        "caught": 0 if rng.random() < inv_logit(second - 0.7) else poisson(rng, math.exp(1 + first)),
        "cover": rng.betavariate(mean * precision, (1 - mean) * precision),
        "wage": 2 + first + math.exp(second / 2) * heavy,
        "choice": rng.choices([1, 2, 3, 4], [1, math.exp(first), math.exp(second), math.exp(third)])[0],
        "dose": dose,
        "response": (1 + math.exp(2 + effects[0]) * saturation) * rng.lognormvariate(0, 0.2),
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
