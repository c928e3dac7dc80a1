"""scikit-learn and Armadillo. The model comes as evo stores it."""

import functools
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.mixture import GaussianMixture
from sklearn.mixture._gaussian_mixture import _compute_precision_cholesky

from harness import Array, Timing, timed


def scikit_learn_model(model: dict[str, Any]) -> Any:
    family = model["family"]
    made = GaussianMixture(len(model["weights"]), covariance_type=family["covariance"], reg_covar=0)
    made.weights_, made.means_ = np.array(model["weights"]), np.array(family["means"])
    made.covariances_ = np.array(family["covariances"])
    made.precisions_cholesky_ = _compute_precision_cholesky(made.covariances_, family["covariance"])
    return made


def scikit_learn_step(rows: Array, model: dict[str, Any]) -> Timing:
    """The body of its loop alone: `fit` would add a check of the data and a second E step."""

    def step() -> Any:
        made = scikit_learn_model(model)
        made._m_step(rows, made._e_step(rows)[1])
        return made

    return timed(step, lambda made: [*made.weights_, *made.means_[0]])


def scikit_learn_fit(path: str, components: int, shape: str) -> Timing:
    def fit() -> tuple[Any, Array]:
        rows = pd.read_csv(path).to_numpy()
        return GaussianMixture(components, covariance_type=shape, random_state=0).fit(rows), rows

    return timed(fit, lambda result: result[0].score_samples(result[1]).sum())


@functools.cache
def armadillo_program() -> Path:
    """Needs g++ and Debian's libarmadillo-dev. The peer may use all that this processor has."""
    source, program = Path(__file__).with_name("armadillo.cpp"), Path(sys.prefix) / "armadillo-step"
    if not program.exists() or program.stat().st_mtime < source.stat().st_mtime:
        flags = ["-O3", "-march=native", "-fopenmp", "-DARMA_NO_DEBUG"]
        subprocess.run(["g++", *flags, source, "-o", program, "-larmadillo"], check=True)
    return program


def armadillo_step(rows: Array, model: dict[str, Any]) -> Timing:
    family = model["family"]
    with tempfile.NamedTemporaryFile() as numbers:
        parts = [rows, model["weights"], family["means"], family["covariances"]]
        np.concatenate([np.ravel(part) for part in parts]).tofile(numbers.name)
        sizes = [str(size) for size in (*rows.shape, len(model["weights"]))]
        command = [str(armadillo_program()), numbers.name, *sizes, family["covariance"]]
        timing: Timing = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return timing
