"""The peers of what the headline cases leave out. numpy is faster with a line for each type."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from dynamax.hidden_markov_model import hmm_filter, hmm_posterior_sample, hmm_two_filter_smoother
from scipy.optimize import elementwise
from scipy.special import gammaln, ndtr

from bench_hmm import hmmlearn_task, log_likelihoods
from bench_mixture import scikit_learn_model
from harness import Array, Timing, timed

Model = dict[str, Any]


def shares_of(logs: Array, model: Model) -> Array:
    logs += np.log(model["weights"])[:, None]
    logs -= logs.max(0)
    np.exp(logs, out=logs)
    logs /= logs.sum(0)
    return logs


def step_answer(result: tuple[Array, ...]) -> list[float]:
    sizes, means = result[:2]
    return [*sizes / sizes.sum(), means[1].ravel()[0]]


def elliptical(rows: Array, model: Model, weights: Array | float = 1.0) -> Timing:
    """Full Gaussians or Student's t."""
    family, columns = model["family"], np.ascontiguousarray(rows.T)
    core, width = family.get("core", family), len(columns)

    def step() -> tuple[Array, ...]:
        roots = np.linalg.cholesky(core["covariances"])
        gaps = columns - np.array(core["means"])[:, :, None]
        whitened = np.linalg.inv(roots) @ gaps
        squares = np.einsum("kdn,kdn->kn", whitened, whitened)
        volumes = np.log(np.einsum("kdd->kd", roots)).sum(1, keepdims=True)
        if "degrees" in family:
            degrees = np.array(family["degrees"])[:, None]
            volumes += gammaln(degrees / 2) - gammaln((degrees + width) / 2) + width / 2 * np.log(degrees)
            scales = (degrees + width) / (degrees + squares)
            log_scales = np.log(scales)
            shares = shares_of(
                (degrees + width) / 2 * (log_scales - np.log1p(width / degrees)) - volumes, model
            )
            pulls, tails = shares * scales, np.einsum("kn,kn->k", shares, log_scales)
        else:
            pulls = shares = shares_of(-0.5 * squares - volumes, model) * weights
            tails = None
        means = pulls @ rows / pulls.sum(1, keepdims=True)
        return shares.sum(1), means, (gaps * pulls[:, None]) @ gaps.transpose(0, 2, 1), tails

    return timed(step, step_answer)


def gappy_diag(rows: Array, model: Model) -> Timing:
    means, variances = (np.array(model["family"][key]) for key in ("means", "covariances"))
    present, values = ~np.isnan(rows), np.nan_to_num(rows)
    powers = np.hstack([present, values, values**2])

    def step() -> tuple[Array, ...]:
        terms = np.hstack(
            [-(means**2) / variances - np.log(variances), 2 * means / variances, -1 / variances]
        )
        shares = shares_of(0.5 * terms @ powers.T, model)
        counts, first, second = np.hsplit(shares @ powers, 3)
        return shares.sum(1), first / counts, second / counts

    return timed(step, step_answer)


def gappy_full(rows: Array, model: Model) -> Timing:
    """The rows are sorted by their pattern of gaps beforehand."""
    means, covariances = (np.array(model["family"][key]) for key in ("means", "covariances"))
    patterns, index = np.unique(~np.isnan(rows), axis=0, return_inverse=True)
    parts = [(seen, rows[index == place][:, seen].T.copy()) for place, seen in enumerate(patterns)]

    def step() -> tuple[Array, ...]:
        sizes, first, second = np.zeros(len(means)), np.zeros_like(means), np.zeros_like(covariances)
        for seen, columns in parts:
            across, gaps = covariances[:, :, seen], columns - means[:, seen, None]
            precisions = np.linalg.inv(across[:, seen])
            pulls = precisions @ gaps
            squares = np.einsum("kdn,kdn->kn", pulls, gaps)
            shares = shares_of(0.5 * (np.linalg.slogdet(precisions)[1][:, None] - squares), model)
            completed, size = across @ pulls, shares.sum(1)
            weighted = completed * shares[:, None]
            unexplained = covariances - across @ precisions @ across.transpose(0, 2, 1)
            sizes += size
            first += weighted.sum(2)
            second += weighted @ completed.transpose(0, 2, 1) + size[:, None, None] * unexplained
        return sizes, means + first / sizes[:, None], second

    return timed(step, step_answer)


def linear_step(coefficients: Array, features: Array, model: Model) -> Timing:
    """A family whose log likelihood is linear in some features. The first two are 1 and the value."""

    def step() -> tuple[Array, ...]:
        sums = shares_of(coefficients @ features, model) @ features.T
        return sums[:, 0], sums[:, 1] / sums[:, 0], sums

    return timed(step, step_answer)


def poisson(rows: Array, model: Model) -> Timing:
    rates = np.array(model["family"]["rates"])
    return linear_step(
        np.column_stack([-rates, np.log(rates)]), np.vstack([np.ones(len(rows)), rows.T]), model
    )


def gamma(rows: Array, model: Model) -> Timing:
    shapes, scales = (np.array(model["family"][key]) for key in ("shapes", "scales"))
    coefficients = np.column_stack([-gammaln(shapes) - shapes * np.log(scales), -1 / scales, shapes - 1])
    return linear_step(coefficients, np.vstack([np.ones(len(rows)), rows.T, np.log(rows.T)]), model)


def categorical(rows: Array, model: Model) -> Timing:
    probabilities, symbols = np.array(model["family"]["probabilities"]), rows[:, 0].astype(int)

    def step() -> tuple[Array, ...]:
        shares = shares_of(np.log(probabilities).take(symbols, axis=1), model)
        counts = np.array([np.bincount(symbols, line) for line in shares])
        return counts.sum(1), counts @ np.arange(counts.shape[1]) / counts.sum(1)

    return timed(step, step_answer)


def mixture_shares(rows: Array, model: Model) -> Timing:
    made = scikit_learn_model(model)
    return timed(lambda: made.predict_proba(rows), lambda shares: shares[:, 1].sum())


def mixture_sample(count: int, model: Model) -> Timing:
    made = scikit_learn_model(model)
    return timed(lambda: made.sample(count)[0], lambda rows: rows[:, 0].mean())


def unequal(task: str, rows: Array, lengths: list[int], model: Model) -> Timing:
    return hmmlearn_task(task, rows, lengths, model, "scaling")


def compiled(run: Any, model: Model, data: Any, answer: Any) -> Timing:
    family = {key: jnp.array(model["family"][key]) for key in ("means", "covariances")}
    inputs = jnp.array(model["initial"]), jnp.array(model["transitions"]), family, data
    program = jax.jit(run).lower(*inputs).compile()
    return timed(lambda: jax.block_until_ready(program(*inputs)), answer)


def padded(task: str, rows: Array, lengths: list[int], model: Model) -> Timing:
    """The forward pass alone, on sequences filled to one length with missing steps."""
    assert task == "forward"
    filled = np.full((len(lengths), max(lengths), rows.shape[1]), np.nan)
    filled[np.arange(max(lengths)) < np.array(lengths)[:, None]] = rows

    def run(initial: Any, transitions: Any, family: Model, sequences: Any) -> Any:
        def one(rows: Any) -> Any:
            return hmm_filter(initial, transitions, jnp.nan_to_num(log_likelihoods(family, rows)))

        return jax.vmap(one)(sequences).marginal_loglik.sum()

    return compiled(run, model, jnp.array(filled), lambda total: total)


def gappy(rows: Array, model: Model) -> Timing:
    def run(initial: Any, transitions: Any, family: Model, rows: Any) -> Any:
        variances = family["covariances"]
        terms = (rows[:, None] - family["means"]) ** 2 / variances + jnp.log(variances)
        logs = -0.5 * jnp.nansum(terms, axis=-1)
        return hmm_two_filter_smoother(initial, transitions, logs).smoothed_probs

    return compiled(run, model, jnp.array(rows), lambda shares: shares[:, 1].sum())


def paths(rows: Array, model: Model, count: int) -> Timing:
    def run(initial: Any, transitions: Any, family: Model, rows: Any) -> Any:
        logs, keys = log_likelihoods(family, rows), jax.random.split(jax.random.key(0), count)
        return jax.vmap(lambda key: hmm_posterior_sample(key, initial, transitions, logs)[1])(keys)

    return compiled(run, model, jnp.array(rows), lambda states: np.asarray(states).mean())


def hmm_sample(count: int, model: Model) -> Timing:
    """The random numbers are drawn before the loop, which hmmlearn's and dynamax's `sample` do not do."""

    def run(_: Any, transitions: Any, family: Model, key: Any) -> Any:
        def step(state: Any, point: Any) -> tuple[Any, Any]:
            return (running[state, :-1] < point).sum(), state

        running, (first, second) = transitions.cumsum(1), jax.random.split(key)
        states = jax.lax.scan(step, jnp.array(0), jax.random.uniform(first, (count,)))[1]
        noise = jax.random.normal(second, (count, family["means"].shape[1]))
        return family["means"][states] + jnp.sqrt(family["covariances"])[states] * noise

    return compiled(run, model, jax.random.key(0), lambda rows: rows[:, 0].mean())


def forecast(horizon: int, model: Model) -> Timing:
    transitions = np.array(model["transitions"])
    means, widths = np.array(model["family"]["means"]), np.sqrt(model["family"]["covariances"])

    def run() -> Array:
        states = np.empty((horizon, len(transitions)))
        states[0] = transitions[0]
        for step in range(1, horizon):
            states[step] = states[step - 1] @ transitions

        def excess(value: Array, step: Any, column: Any, probability: Array) -> Array:
            scores = (value[..., None] - means.T[column]) / widths.T[column]
            return np.asarray((states[step] * ndtr(scores)).sum(-1) - probability)

        grid = np.meshgrid(np.arange(horizon), np.arange(means.shape[1]), [0.025, 0.975], indexing="ij")
        bracket = (means - 9 * widths).min(), (means + 9 * widths).max()
        return np.asarray(elementwise.find_root(excess, bracket, args=tuple(grid)).x)

    return timed(run, lambda ends: ends[horizon // 2, 1])
