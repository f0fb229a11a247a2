"""The models of simulated.py in NumPyro, in double precision. Run by the Python of NumPyro's environment.

numpyro_peer.py MODEL DATA gradient POINTS REPEAT   as `bmod logp`; a last line has the repeats' seconds
numpyro_peer.py MODEL DATA sample FOLDER SEED       4 chains side by side, with NumPyro's defaults
"""

# mypy: no-warn-unused-ignores
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import jax  # type: ignore[import]
import numpy as np  # type: ignore[import]
import numpyro  # type: ignore[import]

Array: TypeAlias = Any
Model = Callable[[dict[str, Array]], None]

CHAINS = 4
DRAWS = 1000
distributions = numpyro.distributions


def logistic(data: dict[str, Array]) -> None:
    a = numpyro.sample("a", distributions.Normal(0, 5))
    b = numpyro.sample("b", distributions.Normal(0, 2).expand([data["X"].shape[1]]))
    numpyro.sample("y", distributions.BernoulliLogits(a + data["X"] @ b), obs=data["y"])


def hierarchical(data: dict[str, Array]) -> None:
    a = numpyro.sample("a", distributions.Normal(0, 5))
    b = numpyro.sample("b", distributions.Normal(0, 2))
    tau = numpyro.sample("tau", distributions.Exponential(1))
    z = numpyro.sample("z", distributions.Normal(0, 1).expand([data["J"]]))
    numpyro.sample("y", distributions.BernoulliLogits(a + tau * z[data["g"]] + b * data["x"]), obs=data["y"])


def load(name: str, path: str) -> tuple[Model, dict[str, Array], dict[str, Array]]:
    """The model, its arrays, and its sizes."""
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    if name == "logistic":
        return logistic, {"y": table[:, 0], "X": np.ascontiguousarray(table[:, 1:])}, {}
    groups = table[:, 1].astype(int)
    return hierarchical, {"y": table[:, 0], "g": groups - 1, "x": table[:, 2]}, {"J": int(groups.max())}


def time_gradients(name: str, path: str, points_path: str, repeats: int) -> None:
    model, arrays, sizes = load(name, path)
    arrays = jax.device_put(arrays)
    start = numpyro.infer.util.initialize_model(jax.random.key(1), model, model_args=(arrays | sizes,))
    # Flattening sorts the parameters by name, which is also their order in the Stan programs.
    _, unflatten = jax.flatten_util.ravel_pytree(start.param_info.z)

    def log_density(point: Array, data: dict[str, Array]) -> Array:
        return -numpyro.infer.util.potential_energy(model, (data | sizes,), {}, unflatten(point))

    evaluate = jax.jit(jax.value_and_grad(log_density))
    points = jax.device_put(np.loadtxt(points_path, delimiter=",", ndmin=2))
    print("log_density,gradient...")
    for point in points:
        value, gradient = evaluate(point, arrays)
        print(float(value), *gradient.tolist(), sep=",")

    def repeat(count: Array, data: dict[str, Array]) -> Array:
        def add(index: Array, total: Array) -> Array:
            value, gradient = evaluate(points[index % len(points)], data)
            return total + value + gradient.sum()

        return jax.lax.fori_loop(0, count, add, 0.0)

    compiled = jax.jit(repeat)
    compiled(1, arrays).block_until_ready()
    began = time.perf_counter()
    compiled(repeats, arrays).block_until_ready()
    print(time.perf_counter() - began)


def sample(name: str, path: str, folder: Path, seed: int) -> None:
    model, arrays, sizes = load(name, path)
    kernel = numpyro.infer.NUTS(model)
    mcmc = numpyro.infer.MCMC(
        kernel, num_warmup=DRAWS, num_samples=DRAWS, num_chains=CHAINS, progress_bar=False
    )
    mcmc.run(jax.random.key(seed), arrays | sizes)
    by_parameter = mcmc.get_samples(group_by_chain=True).values()
    draws = np.concatenate([np.reshape(values, (CHAINS, DRAWS, -1)) for values in by_parameter], axis=2)
    header = "chain,draw," + ",".join(f"value.{column + 1}" for column in range(draws.shape[2]))
    folder.mkdir()
    for number, chain in enumerate(draws, 1):
        rows = np.column_stack([np.full(DRAWS, number), np.arange(1, DRAWS + 1), chain])
        np.savetxt(folder / f"chain-{number}.csv", rows, "%.8g", ",", header=header, comments="")


def main(name: str, path: str, task: str, where: str, number: str) -> None:
    numpyro.enable_x64()
    if task == "gradient":
        time_gradients(name, path, where, int(number))
    else:
        numpyro.set_host_device_count(CHAINS)
        sample(name, path, Path(where), int(number))


if __name__ == "__main__":
    main(*sys.argv[1:])
