"""hmmlearn and dynamax. Each takes `rows` as sequences × steps × columns, and the model as evo stores it."""

import logging
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from dynamax.hidden_markov_model import hmm_filter, hmm_posterior_mode, hmm_two_filter_smoother
from hmmlearn import hmm
from jax.scipy.special import gammaln

from harness import Array, Timing, timed

jax.config.update("jax_enable_x64", True)
logging.getLogger("hmmlearn").setLevel(logging.ERROR)

Family = dict[str, Any]


def hmmlearn_model(model: dict[str, Any], implementation: str) -> Any:
    family = model["family"]
    common = {"n_components": len(model["initial"]), "n_iter": 1, "init_params": ""}
    if "means" in family:
        shape = family["covariance"]
        made = hmm.GaussianHMM(covariance_type=shape, implementation=implementation, **common)
        made.means_, made.covars_ = np.array(family["means"]), np.array(family["covariances"])
    elif "rates" in family:
        made = hmm.PoissonHMM(implementation=implementation, **common)
        made.lambdas_ = np.array(family["rates"])[:, None]
    else:
        made = hmm.CategoricalHMM(implementation=implementation, **common)
        made.emissionprob_ = np.array(family["probabilities"])
    made.startprob_, made.transmat_ = np.array(model["initial"]), np.array(model["transitions"])
    return made


def second_mean(fitted: Any) -> float:
    if hasattr(fitted, "emissionprob_"):
        return float(fitted.emissionprob_[1] @ np.arange(fitted.n_features))
    return float((fitted.means_ if hasattr(fitted, "means_") else fitted.lambdas_)[1, 0])


def hmmlearn(task: str, rows: Array, model: dict[str, Any], implementation: str) -> Timing:
    lengths = [rows.shape[1]] * rows.shape[0]
    data = rows.reshape(-1, rows.shape[2]).astype(float if "means" in model["family"] else int)
    return hmmlearn_task(task, data, lengths, model, implementation)


def hmmlearn_task(
    task: str, data: Array, lengths: list[int], model: dict[str, Any], implementation: str
) -> Timing:
    made = hmmlearn_model(model, implementation)
    if task == "forward":
        return timed(lambda: made.score(data, lengths), lambda total: total)
    if task == "Viterbi":
        return timed(lambda: made.predict(data, lengths), lambda path: path.mean())
    if task == "smoothing":
        return timed(lambda: made.predict_proba(data, lengths), lambda shares: shares[:, 1].sum())
    return timed(
        lambda: hmmlearn_model(model, implementation).fit(data, lengths),
        lambda fitted: [*fitted.transmat_[1], second_mean(fitted)],
    )


def hmmlearn_scaling(task: str, rows: Array, model: dict[str, Any]) -> Timing:
    return hmmlearn(task, rows, model, "scaling")


def hmmlearn_log(task: str, rows: Array, model: dict[str, Any]) -> Timing:
    return hmmlearn(task, rows, model, "log")


def log_likelihoods(family: Family, rows: Any) -> Any:
    """Written out in jax, which is faster than going through dynamax's model classes."""
    if "rates" in family:
        return rows * jnp.log(family["rates"]) - family["rates"] - gammaln(rows + 1)
    if "probabilities" in family:
        return jnp.log(family["probabilities"]).T[rows[:, 0].astype(int)]
    gaps, covariances = rows[:, None, :] - family["means"], family["covariances"]
    if covariances.ndim == 2:
        return -0.5 * ((gaps**2 / covariances).sum(-1) + jnp.log(2 * jnp.pi * covariances).sum(-1))
    whitened = jnp.einsum("kij,tkj->tki", jnp.linalg.inv(jnp.linalg.cholesky(covariances)), gaps)
    return -0.5 * ((whitened**2).sum(-1) + jnp.linalg.slogdet(2 * jnp.pi * covariances)[1])


def m_step(family: Family, rows: Any, shares: Any) -> tuple[Any, Any]:
    """Each state's mean, and whatever else its family needs."""
    shares = shares / shares.sum(0)
    means = shares.T @ rows
    if "probabilities" in family:
        return means, shares.T @ jax.nn.one_hot(rows[:, 0].astype(int), family["probabilities"].shape[1])
    if "rates" in family:
        return means, None
    if family["covariances"].ndim == 2:
        return means, shares.T @ rows**2 - means**2
    return means, jnp.einsum("tk,ti,tj->kij", shares, rows, rows) - means[:, :, None] * means[:, None, :]


def dynamax(task: str, rows: Array, model: dict[str, Any]) -> Timing:
    def run(initial: Any, transitions: Any, family: Family, rows: Any) -> Any:
        def each(algorithm: Any, **options: Any) -> Any:
            def one(sequence: Any) -> Any:
                return algorithm(initial, transitions, log_likelihoods(family, sequence), **options)

            return jax.vmap(one)(rows)

        if task == "forward":
            return each(hmm_filter).marginal_loglik.sum()
        if task == "Viterbi":
            return each(hmm_posterior_mode)
        posterior = each(hmm_two_filter_smoother)
        if task == "smoothing":
            return posterior.smoothed_probs
        counts, shares = posterior.trans_probs.sum(0), posterior.smoothed_probs.reshape(-1, len(initial))
        return counts / counts.sum(1, keepdims=True), *m_step(family, rows.reshape(len(shares), -1), shares)

    answers = {
        "forward": lambda total: total,
        "Viterbi": lambda path: np.asarray(path).mean(),
        "smoothing": lambda shares: shares[..., 1].sum(),
        "EM step": lambda result: [*result[0][1], result[1][1, 0]],
    }
    family = {key: jnp.array(value) for key, value in model["family"].items() if key != "covariance"}
    inputs = jnp.array(model["initial"]), jnp.array(model["transitions"]), family, jnp.array(rows)
    compiled = jax.jit(run).lower(*inputs).compile()
    return timed(lambda: jax.block_until_ready(compiled(*inputs)), answers[task])
