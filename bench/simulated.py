"""Two models with simulated data, kept in the cache: a large logistic regression and a hierarchical one."""

import math
import random
from collections.abc import Iterable, Iterator
from pathlib import Path

PREDICTORS = 20
GROUPS = 200
GROUPED_ROWS = 10_000

LOGISTIC = """\
data { int N; int K; matrix[N, K] X; array[N] int<lower=0, upper=1> y; }
parameters { real a; vector[K] b; }
model {
  a ~ normal(0, 5);
  b ~ normal(0, 2);
  y ~ bernoulli_logit_glm(X, a, b);
}
"""

HIERARCHICAL = """\
data { int N; int J; array[N] int<lower=1, upper=J> g; vector[N] x; array[N] int<lower=0, upper=1> y; }
parameters { real a; real b; real<lower=0> tau; vector[J] z; }
model {
  a ~ normal(0, 5);
  b ~ normal(0, 2);
  tau ~ exponential(1);
  z ~ std_normal();
  y ~ bernoulli_logit(a + tau * z[g] + b * x);
}
"""


def outcome(generator: random.Random, log_odds: float) -> int:
    return int(generator.random() * (1 + math.exp(-log_odds)) < 1)


def logistic_lines(rows: int) -> Iterator[str]:
    generator = random.Random(1)
    slopes = [generator.gauss(0, 0.3) for _ in range(PREDICTORS)]
    yield "y," + ",".join(f"X.{k + 1}" for k in range(PREDICTORS))
    for _ in range(rows):
        x = [4 * generator.random() - 2 for _ in slopes]
        y = outcome(generator, sum(map(float.__mul__, x, slopes)) - 0.5)
        yield f"{y}," + ",".join([f"{value:.5f}" for value in x])


def hierarchical_lines() -> Iterator[str]:
    generator = random.Random(1)
    effects = [generator.gauss(0, 0.7) for _ in range(GROUPS)]
    yield "y,g,x"
    for _ in range(GROUPED_ROWS):
        group, x = generator.randrange(GROUPS), generator.gauss(0, 1)
        yield f"{outcome(generator, effects[group] + 0.8 * x - 0.5)},{group + 1},{x:.5f}"


def keep(model: Path, program: str, lines: Iterable[str]) -> Path:
    """Writes the model, and its data beside it unless they are there."""
    model.parent.mkdir(parents=True, exist_ok=True)
    model.write_text(program)
    if not model.with_suffix(".csv").exists():
        partial = model.with_suffix(".partial")
        with partial.open("w") as file:
            file.writelines(f"{line}\n" for line in lines)
        partial.replace(model.with_suffix(".csv"))
    return model


def logistic(cache: Path, rows: int) -> Path:
    return keep(cache / f"simulated-{rows}" / "logistic.stan", LOGISTIC, logistic_lines(rows))


def hierarchical(cache: Path) -> Path:
    return keep(cache / "simulated" / "hierarchical.stan", HIERARCHICAL, hierarchical_lines())
