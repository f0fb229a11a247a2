"""From a model and its data to a fit."""

import os
import re
from pathlib import Path
from typing import Any

from ._calls import Progress, call
from ._data import Data, take_input
from ._fit import Fit
from ._library import Arguments, fields_of, lib, note, text, texts, warn


def _fit(arguments: Arguments, problem: dict[str, Any], options: dict[str, Any]) -> Fit:
    quiet = options.pop("quiet", False)
    whole = arguments.struct(
        "BmodProblem", **problem, prior=options.pop("prior", False)
    )
    progress = Progress(quiet)
    sampling = arguments.new("BmodSampling *", lib.bmod_usual_sampling())
    if isinstance(options.get("init"), int | float):
        options["init"] = str(options["init"])
    arguments.fill(sampling[0], {**options, "listener": progress.listener})
    program = call(lib.bmod_compile, whole, keeping=arguments)
    warn(texts(program.warnings))
    if not quiet:
        note(texts(program.notes))
    handle = call(
        lib.bmod_sample,
        program,
        sampling,
        keeping=arguments,
        release=lib.bmod_close,
        progress=progress,
    )
    fit = Fit(handle, problem["text"])
    fit.summary()  # for its warnings
    return fit


def run(model: str | os.PathLike[str], data: Data = None, **options: Any) -> Fit:
    """Fits a model in the short form or in Stan's, given as its text or its path.

    `data` is a pandas or polars frame, a mapping of names to numbers and arrays, the path of a CSV or JSON file, or
    a list of those. Options: seed, chains, draws, warmup, thin, threads, first_chain, target_accept, max_depth,
    metric, as_written, init, save, method, prior and quiet; and for the data, set, bind, na, drop_missing, decimal
    and encoding.
    """
    if isinstance(model, str) and re.search("[;{\n]", model):
        source = {"text": model}
    else:
        source = {
            "text": Path(model).read_bytes().decode("utf-8", "surrogateescape"),
            "name": os.fspath(model),
        }
    arguments = Arguments()
    return _fit(
        arguments, {**source, "data": take_input(arguments, data, options)}, options
    )


def formula(formula: str, data: Data, **options: Any) -> Fit:
    """Writes the model for a regression formula, and fits it.

    Options: family, link, prior_for and reference; and those of `run`.
    """
    arguments = Arguments()
    given = take_input(arguments, data, options)
    choices = {
        name: options.pop(name)
        for name in fields_of("BmodFormulaOptions").keys() & options.keys()
    }
    written = call(
        lib.bmod_formula,
        arguments.text(formula),
        arguments.struct("BmodInput", **given),
        arguments.struct("BmodFormulaOptions", **choices),
        keeping=arguments,
    )
    warn(texts(written.warnings))
    return _fit(
        arguments,
        {"text": text(written.text), "name": "formula", "data": given},
        options,
    )
