"""A fit as ArviZ's tree of groups."""

import math
from collections.abc import Hashable, Sequence
from typing import Any

import arviz_base
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from xarray import DataTree

from ._errors import BmodError
from ._fit import Fit
from ._library import warn

SAMPLER_STATISTICS = {
    "lp__": ("lp", float),
    "accept_stat__": ("acceptance_rate", float),
    "stepsize__": ("step_size", float),
    "treedepth__": ("tree_depth", int),
    "n_leapfrog__": ("n_steps", int),
    "divergent__": ("diverging", bool),
    "energy__": ("energy", float),
}


class Groups:
    def __init__(self, n_chains: int) -> None:
        self.n_chains = n_chains
        self.datasets: dict[str, dict[str, NDArray[Any]]] = {}
        self.dims: dict[str, dict[Hashable, Sequence[Hashable]]] = {}
        self.coords: dict[str, dict[str, Any]] = {}

    def add(
        self, group: str, name: str, values: NDArray[Any], coords: dict[str, Any]
    ) -> None:
        """The first dimension of draws runs through all chains."""
        # In a tree's names a slash makes a path, and an outcome may be y / 10.
        name = name.replace("/", "÷")
        coords = {dim.replace("/", "÷"): labels for dim, labels in coords.items()}
        if group != "observed_data":
            values = values.reshape(
                self.n_chains, len(values) // self.n_chains, *values.shape[1:]
            )
        self.datasets.setdefault(group, {})[name] = values
        self.dims.setdefault(group, {})[name] = list(coords)
        self.coords.setdefault(group, {}).update(coords)

    def tree(self) -> DataTree:
        return DataTree.from_dict(
            {
                group: arviz_base.dict_to_dataset(
                    values,
                    dims=self.dims[group],
                    coords=self.coords[group],
                    sample_dims=[] if group == "observed_data" else ["chain", "draw"],
                    check_conventions=False,
                )
                for group, values in self.datasets.items()
            }
        )


def _add_variables(
    groups: Groups, draws: pd.DataFrame, variables: dict[str, Any]
) -> None:
    """Their columns follow the sampler's, in order, each with the first index fastest."""
    values = draws.drop(columns=list(SAMPLER_STATISTICS), errors="ignore").to_numpy()
    for name, variable in variables.items():
        sizes = variable["sizes"]
        own, values = np.hsplit(values, [math.prod(sizes)])
        own = own.reshape(len(draws), *sizes, order="F")
        labels = variable.get("labels", [None] * len(sizes))
        coords = {
            f"{name}_dim_{d}": labels[d] or np.arange(1, size + 1)
            for d, size in enumerate(sizes)
        }
        is_int = variable["integer"] and np.isfinite(own).all()
        groups.add("posterior", name, own.astype(int) if is_int else own, coords)
        if name == "log_lik":
            groups.add("log_likelihood", name, own, coords)


def _add_log_likelihood(groups: Groups, fit: Fit) -> None:
    for outcome, frame in fit.log_likelihood().items():
        groups.add(
            "log_likelihood",
            outcome,
            frame.to_numpy(),
            {f"{outcome}_row": frame.columns.to_numpy()},
        )


def _add_predictions(groups: Groups, fit: Fit) -> None:
    frame, draws = fit.predict_draws()
    for outcome, rows in frame.groupby("outcome", sort=False):
        coords = {f"{outcome}_row": rows["row"].to_numpy()}
        groups.add("posterior_predictive", str(outcome), draws[:, rows.index], coords)
        if "observed" in rows:
            groups.add(
                "observed_data", str(outcome), rows["observed"].to_numpy(), coords
            )


def to_tree(fit: Fit, log_likelihood: bool, predictions: bool) -> DataTree:
    draws = fit.draws()
    lengths = draws.groupby("chain").size()
    if "weight__" in draws or lengths.nunique() != 1:
        raise BmodError(
            "ArviZ needs chains of one length, which an exact or incomplete fit does not have"
        )
    groups = Groups(len(lengths))
    _add_variables(groups, draws, fit.manifest["variables"])
    for column, (name, kind) in SAMPLER_STATISTICS.items():
        if column in draws:
            groups.add("sample_stats", name, draws[column].to_numpy(kind), {})
    derived = (
        (
            "log likelihood",
            log_likelihood and "log_likelihood" not in groups.datasets,
            _add_log_likelihood,
        ),
        ("predictions", predictions, _add_predictions),
    )
    for what, is_wanted, add in derived:
        try:
            if is_wanted:
                add(groups, fit)
        except BmodError as fault:
            warn([f"The tree has no {what}: {fault}"])
    return groups.tree()
