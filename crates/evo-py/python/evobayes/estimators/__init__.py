"""Estimators that a script takes in place of scikit-learn's and hmmlearn's, by changing its import."""

from importlib.util import find_spec

if not find_spec("sklearn"):
    raise ImportError("the estimators need scikit-learn: pip install scikit-learn")

from ._families import CategoricalHMM, GaussianHMM, PoissonHMM
from ._mixture import GaussianMixture

__all__ = ["CategoricalHMM", "GaussianHMM", "GaussianMixture", "PoissonHMM"]
