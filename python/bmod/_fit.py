"""A fit, and the questions that can be asked of fits."""

import html
import json
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ._calls import call
from ._data import Data, take_input
from ._library import Arguments, array, lib, note, table, text, texts, warn

if TYPE_CHECKING:
    from xarray import DataTree

Names = str | Sequence[str] | None
Range = tuple[float, float] | None


def _heed(answer: Any) -> None:
    warn(texts(answer.warnings))
    note(texts(getattr(answer, "notes", None)))


def _ends(arguments: Arguments, rope: Range) -> Any:
    if rope is not None and len(rope) != 2:
        raise ValueError("rope takes two numbers")
    return rope and arguments.new("double[2]", list(rope))


def _predictions(answer: Any) -> pd.DataFrame:
    """The columns that tell the rows apart come first. Those that do not apply are left out."""
    _heed(answer)
    frame = table(answer.rows, answer.n_rows).drop(columns=["level", "place"])
    if frame["censored"].isin(["none", None]).all():
        frame = frame.drop(columns="censored")
    frame = frame.drop(
        columns=[name for name in frame if name != "mean" and frame[name].isna().all()]
    )
    for k, key in enumerate(texts(answer.keys)):
        places = (answer.rows[r].places[k] for r in range(answer.n_rows))
        cells = pd.Series(
            [text(place.text) if place.text else place.number for place in places]
        )
        frame.insert(
            1 + k,
            key,
            cells.astype(int) if key == "row" else cells,
            allow_duplicates=True,
        )
    return frame


class Fit:
    """The posterior of a model, in memory. It never changes, so threads may share it."""

    def __init__(self, handle: Any, model: str | None = None) -> None:
        self._handle = handle
        self._outline = lib.bmod_outline(handle)
        self.model = model
        """The model's text, unless the fit was loaded."""

    def _ask(self, function: Any, arguments: Arguments, *values: object) -> Any:
        return call(function, self._handle, *values, keeping=arguments)

    @property
    def seed(self) -> int | None:
        return None if self._outline.seed < 0 else int(self._outline.seed)

    @property
    def manifest(self) -> dict[str, Any]:
        """What its fit.json holds: the options, the variables' sizes and levels, and each chain's tuning."""
        answer = self._ask(lib.bmod_manifest, Arguments())
        return dict(json.loads(text(answer.json)))

    def _summarise(
        self,
        variables: Names = None,
        interval: float = 0.95,
        quantiles: Sequence[float] = (),
        r_squared: bool = False,
    ) -> tuple[pd.DataFrame, list[str]]:
        arguments = Arguments()
        intervals = {"mass": interval, "quantiles": quantiles}
        options = arguments.struct(
            "BmodSummaryOptions",
            variables=variables,
            intervals=intervals,
            r_squared=r_squared,
        )
        answer = self._ask(lib.bmod_summary, arguments, options)
        frame = (
            table(answer.rows, answer.n_rows).set_index("name").rename_axis("variable")
        )
        for q, level in enumerate(quantiles):
            frame[f"q{100 * level:.10g}"] = [
                answer.rows[r].quantiles[q] for r in range(answer.n_rows)
            ]
        return frame, texts(answer.warnings)

    def summary(
        self,
        variables: Names = None,
        *,
        interval: float = 0.95,
        quantiles: Sequence[float] = (),
        r_squared: bool = False,
    ) -> pd.DataFrame:
        """Estimates, intervals and diagnostics, with a row for each value."""
        frame, warnings = self._summarise(variables, interval, quantiles, r_squared)
        warn(warnings)
        return frame

    def hypothesis(
        self, *expressions: str, interval: float = 0.95, rope: Range = None
    ) -> pd.DataFrame:
        """The probability of each condition, the Bayes factor of each point, or the estimate of each quantity."""
        arguments = Arguments()
        options = arguments.struct(
            "BmodHypothesisOptions",
            intervals={"mass": interval},
            rope=_ends(arguments, rope),
        )
        answer = self._ask(
            lib.bmod_hypothesis, arguments, arguments.texts(expressions), options
        )
        _heed(answer)
        rows = [answer.rows[r] for r in range(answer.n_rows)]
        frame = table(answer.rows, answer.n_rows)
        for name in ("mean", "sd", "lower", "median", "upper"):
            frame[name] = [
                getattr(row.estimate, name) if row.estimate else np.nan for row in rows
            ]
        return frame.set_index("name").dropna(axis="columns", how="all")

    def _prediction_fields(
        self, arguments: Arguments, data: Data, options: dict[str, Any]
    ) -> dict[str, Any]:
        given = take_input(arguments, data, options)
        return {"data": given, "mass": options.pop("interval", None), **options}

    def _predict(self, data: Data, options: dict[str, Any]) -> Any:
        arguments = Arguments()
        fields = self._prediction_fields(arguments, data, options)
        return self._ask(
            lib.bmod_predict,
            arguments,
            arguments.struct("BmodPredictOptions", **fields),
        )

    def predict(self, data: Data = None, **options: Any) -> pd.DataFrame:
        """Predictions for the fitted rows, or for new ones.

        Options: mean, link, probabilities, survival, times, along, values, average, by, weights, groups, missing,
        new_levels, interval, hdi and seed; and those of `run` for the data.
        """
        if "draws" in options:
            raise TypeError("there is no option 'draws'; use predict_draws")
        return _predictions(self._predict(data, options))

    def predict_draws(
        self, data: Data = None, **options: Any
    ) -> tuple[pd.DataFrame, NDArray[np.float64]]:
        """What `predict` gives, and an array with a row for each draw and a column for each of its rows."""
        answer = self._predict(data, {**options, "draws": True})
        draws = array(answer.draws, answer.n_draws * answer.n_rows)
        return _predictions(answer), draws.reshape(answer.n_draws, answer.n_rows)

    def effects(
        self,
        column: str,
        data: Data = None,
        *,
        pairs: bool = False,
        ratio: bool = False,
        odds_ratio: bool = False,
        rope: Range = None,
        **options: Any,
    ) -> pd.DataFrame:
        """The average effect of a predictor on the outcome. It takes the options of `predict` that apply."""
        arguments = Arguments()
        request = arguments.struct(
            "BmodEffectsOptions",
            average=self._prediction_fields(arguments, data, options),
            pairs=pairs,
            ratio=ratio,
            odds_ratio=odds_ratio,
            rope=_ends(arguments, rope),
        )
        return _predictions(
            self._ask(lib.bmod_effects, arguments, arguments.text(column), request)
        )

    def _chain(self, chain: int) -> pd.DataFrame:
        tracks = [
            lib.bmod_track(self._handle, chain, c)
            for c in range(self._outline.n_columns)
        ]
        return pd.DataFrame(
            {
                text(track.name): array(track.values, track.count, track.stride)
                for track in tracks
            }
        )

    def draws(self) -> pd.DataFrame:
        """A column for each value, indexed by chain and draw from 1.

        An exact fit has a row for each state instead, with its probability in `weight__`.
        """
        chains = {c + 1: self._chain(c) for c in range(self._outline.n_chains)}
        for frame in chains.values():
            frame.index = pd.RangeIndex(1, len(frame) + 1)
        draws = pd.concat(chains, names=["chain", "draw"])
        if self._outline.is_exact:
            draws["weight__"] = array(self._outline.weights, len(draws))
        return draws

    def log_likelihood(self) -> dict[str, pd.DataFrame]:
        """For each outcome, a column for each of its rows, in the order of `draws`."""
        answer = self._ask(lib.bmod_log_likelihood, Arguments())
        return {
            text(row.outcome): pd.DataFrame(
                array(row.values, row.n_points * answer.n_draws)
                .reshape(row.n_points, answer.n_draws)
                .T,
                columns=array(row.places, row.n_points),
            )
            for row in (answer.rows[r] for r in range(answer.n_rows))
        }

    def to_arviz(
        self, *, log_likelihood: bool = True, predictions: bool = True
    ) -> "DataTree":
        """The draws with named coordinates, the log likelihood, predictions and observed values. Needs arviz-base."""
        from ._arviz import to_tree

        return to_tree(self, log_likelihood, predictions)

    def report(self, variables: Names = None) -> str:
        """The page of `bmod report`, as HTML."""
        arguments = Arguments()
        fits = _handles(arguments, [self])
        answer = call(
            lib.bmod_report,
            fits,
            1,
            arguments.texts(variables or ()),
            keeping=arguments,
        )
        return text(answer.html)

    def save(self, directory: str | os.PathLike[str], *, force: bool = False) -> None:
        """Writes the directory that the commands read. With `force` it replaces an earlier fit, but nothing else."""
        arguments = Arguments()
        call(
            lib.bmod_save,
            self._handle,
            arguments.text(directory),
            force,
            keeping=arguments,
            release=None,
        )

    def __repr__(self) -> str:
        frame, warnings = self._summarise()
        shown = frame[
            ["mean", "sd", "lower", "median", "upper", "ess_bulk", "rhat"]
        ].dropna(axis="columns", how="all")
        formats = {"ess_bulk": "{:.0f}".format, "rhat": "{:.3f}".format}
        lines = [
            shown.to_string(
                max_rows=60, float_format="{:.4g}".format, formatters=formats
            )
        ]
        if self.seed is not None and "approximation" in (manifest := self.manifest):
            lines.append(manifest["approximation"]["note"])
        return "\n".join([*lines, *(f"warning: {warning}" for warning in warnings)])

    def _repr_html_(self) -> str:
        """In a frame of its own, since the page has styles."""
        page = html.escape(self.report())
        return f'<iframe sandbox srcdoc="{page}" style="width: 100%; height: 40em; border: 0"></iframe>'


def _handles(arguments: Arguments, fits: Sequence[Fit]) -> Any:
    return arguments.new("BmodFit *[]", arguments.keep([fit._handle for fit in fits]))


def _rank(
    function: Any, fits: Sequence[Fit], named: Mapping[str, Fit], *more: object
) -> pd.DataFrame:
    everyone = [*fits, *named.values()]
    arguments = Arguments()
    answer = call(
        function, _handles(arguments, everyone), len(everyone), *more, keeping=arguments
    )
    _heed(answer)
    names = pd.Index([*range(1, len(fits) + 1), *named], name="fit")
    return table(answer.rows, len(everyone)).set_index(names)


def compare(*fits: Fit, **named: Fit) -> pd.DataFrame:
    """Ranks fits by how well they predict left-out rows, the best first. They are known by keyword or position."""
    return _rank(lib.bmod_compare, fits, named).sort_values("rank")


def evidence(
    *fits: Fit, prior_odds: Sequence[float] | None = None, **named: Fit
) -> pd.DataFrame:
    """Marginal likelihoods, Bayes factors against the last fit, and the models' probabilities."""
    count = len(fits) + len(named)
    if prior_odds is not None and len(prior_odds) != count:
        raise ValueError("prior_odds needs a number for each fit")
    return _rank(
        lib.bmod_evidence,
        fits,
        named,
        [1.0] * count if prior_odds is None else list(prior_odds),
    )


def load(*paths: str | os.PathLike[str]) -> Fit:
    """A fit's directory. Several, or Stan CSV files, are pooled as draws without a model."""
    arguments = Arguments()
    return Fit(
        call(
            lib.bmod_open,
            arguments.texts([os.fspath(path) for path in paths]),
            keeping=arguments,
            release=lib.bmod_close,
        )
    )
