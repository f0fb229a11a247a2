"""Bayesian models, from a formula or a Stan program to the posterior.

    fit = bmod.formula("y ~ x + (1 | g)", frame)
    fit.summary()

Each function is the command of that name, and its keywords are that command's options.
"""

from ._errors import BmodError, BmodWarning
from ._fit import Fit, compare, evidence, load
from ._fitting import formula, run
from ._library import lib, text

__all__ = [
    "BmodError",
    "BmodWarning",
    "Fit",
    "compare",
    "evidence",
    "formula",
    "load",
    "run",
]
__version__ = text(lib.bmod_version())
