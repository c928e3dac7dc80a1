"""Whole calls of evobayes' estimators, from the array to the answer. Models come as evo stores them."""

from typing import Any

import evobayes
import numpy as np
from hmmlearn.hmm import GaussianHMM
from sklearn.mixture import GaussianMixture

from harness import Array, Timing, timed

FURTHER_STEPS = 4


def hmm(task: str, rows: Array, model: dict[str, Any], order: Any) -> Timing:
    data = np.asarray(rows.reshape(-1, rows.shape[2]), order=order)
    lengths = np.full(rows.shape[0], rows.shape[1])
    arrays = [
        model["initial"],
        model["transitions"],
        model["family"]["means"],
        model["family"]["covariances"],
    ]
    arrays = [np.array(array) for array in arrays]

    def made() -> Any:
        one = evobayes.GaussianHMM(len(arrays[0]), n_iter=1, tol=0, init_params="")
        one.startprob_, one.transmat_, one.means_, one.covars_ = arrays
        return one

    ready = made()
    if task == "forward":
        return timed(lambda: ready.score(data, lengths), lambda total: total)
    if task == "Viterbi":
        return timed(lambda: ready.predict(data, lengths), lambda path: path.mean())
    return timed(lambda: made().fit(data, lengths), lambda fit: [*fit.transmat_[1], fit.means_[1, 0]])


def mixture(rows: Array, model: dict[str, Any], order: Any, is_whole: bool) -> Timing:
    """Rust and the peers are timed on the body of their loop, which here is what each further step adds."""
    data, family = np.asarray(rows, order=order), model["family"]
    arrays = [np.array(array) for array in (model["weights"], family["means"], family["covariances"])]

    def time(steps: int) -> Timing:
        def fit() -> Any:
            options = {"covariance_type": family["covariance"], "max_iter": steps, "tol": 0}
            made = evobayes.GaussianMixture(len(arrays[0]), warm_start=True, **options)
            made.weights_, made.means_, made.covariances_ = arrays
            return made.fit(data)

        return timed(fit, lambda made: [*made.weights_, *made.means_[0]])

    one = time(1)
    if not is_whole:
        one["seconds"] = (time(1 + FURTHER_STEPS)["seconds"] - one["seconds"]) / FURTHER_STEPS
    return one


def small(name: str, method: str, is_ours: bool) -> Timing:
    """Two types in 100 rows of two columns. A fit has its defaults, and other calls use the peer's fit."""
    rows = np.random.default_rng(0).normal(size=(100, 2)) + 4 * (np.arange(100)[:, None] // 25 % 2)
    peer = {"GaussianHMM": GaussianHMM, "GaussianMixture": GaussianMixture}[name]
    made = (getattr(evobayes, name) if is_ours else peer)(2, random_state=0)
    if method == "fit":
        return timed(lambda: type(made)(2, random_state=0).fit(rows), lambda fit: fit.score(rows))
    for attribute, value in vars(peer(2, random_state=0).fit(rows)).items():
        if attribute.endswith("_"):
            setattr(made, attribute, value)
    return timed(lambda: getattr(made, method)(rows), lambda answer: answer)
