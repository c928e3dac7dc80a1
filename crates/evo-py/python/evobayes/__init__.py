"""Fit HMMs, mixtures and fitness, and simulate populations.

The functions are the verbs of the command `evo`, with its flags as keywords. The estimators stand in for
those of scikit-learn and hmmlearn.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._native import VERSION

__version__ = VERSION
__all__ = [
    "CategoricalHMM",
    "EvoWarning",
    "GaussianHMM",
    "GaussianMixture",
    "Model",
    "PoissonHMM",
    "Result",
    "compare",
    "demo",
    "example",
    "fit_hierarchy",
    "fit_hmm",
    "fit_loci",
    "fit_mixture",
    "fit_selection",
    "forecast",
    "infer",
    "load",
    "price",
    "sample",
    "score",
    "simulate",
]

if TYPE_CHECKING:
    from .estimators import CategoricalHMM, GaussianHMM, GaussianMixture, PoissonHMM
    from .verbs import (
        EvoWarning,
        Model,
        Result,
        compare,
        demo,
        example,
        fit_hierarchy,
        fit_hmm,
        fit_loci,
        fit_mixture,
        fit_selection,
        forecast,
        infer,
        load,
        price,
        sample,
        score,
        simulate,
    )
else:
    # The command starts without numpy, and the verbs work without scikit-learn.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        half = ".estimators" if name.endswith(("HMM", "Mixture")) else ".verbs"
        globals()[name] = getattr(import_module(half, __name__), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__
