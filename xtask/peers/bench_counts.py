"""Peers for fitness from counts. Each takes groups x times x types, and answers with the first rates."""

import numpy as np
from scipy import optimize, special, stats

from harness import Array, Timing, timed

SHOWN = 10


def evofr(counts: Array) -> Timing:
    """evofr has no defaults for its variational fit. These settings are usual in public analyses."""
    import evofr as ef
    import pandas as pd

    _, times, types = counts.shape
    dates = pd.date_range("2024-01-01", periods=times)
    table = pd.DataFrame(
        {
            "date": np.repeat(dates, types),
            "variant": np.tile([str(index) for index in range(types)], times),
            "sequences": counts.ravel(),
        }
    )
    data = ef.VariantFrequencies(table, pivot="0")

    def fit() -> Array:
        method = ef.InferFullRank(iters=50_000, lr=4e-3, num_samples=500)
        samples = method.fit(ef.MultinomialLogisticRegression(tau=1.0), data).samples
        return np.asarray(samples["beta"])[:, 1].mean(axis=0)

    fit()
    return timed(fit, lambda rates: rates[np.argsort([int(name) for name in data.var_names])])


def statsmodels(counts: Array) -> Timing:
    """MNLogit takes no weights, so it gets a row for each individual."""
    from statsmodels.discrete.discrete_model import MNLogit

    _, times, types = counts.shape
    cells = np.repeat(np.arange(times * types), counts.ravel().astype(int))
    design = np.column_stack([np.ones(len(cells)), cells // types])
    return timed(lambda: MNLogit(cells % types, design).fit(disp=False), lambda fit: [0, *fit.params[1]])


def newton(counts: Array) -> tuple[Array, Array]:
    """Newton's method with the whole Hessian, and its inverse for the standard errors."""
    groups, times, types = counts.shape
    free, time, totals = types - 1, np.arange(times) - times / 2, counts.sum(axis=2, keepdims=True)
    powers, each = time ** np.arange(3)[:, None], np.arange(1, groups + 1)
    logs = np.log(counts.sum(axis=1) + 0.5)
    parameters = np.vstack([np.zeros(free), logs[:, 1:] - logs[:, :1]])
    while True:
        logits = parameters[1:, None] + time[:, None] * parameters[0]
        shares = special.softmax(np.pad(logits, ((0, 0), (0, 0), (1, 0))), axis=2)[..., 1:]
        errors = counts[..., 1:] - totals * shares
        gradient = np.vstack([time @ errors.sum(axis=0), errors.sum(axis=1)]).ravel()
        variances = (totals * shares)[..., None] * (np.eye(free) - shares[..., None, :])
        levels, cross, slopes = np.tensordot(powers, variances, (1, 1))
        hessian = np.zeros((groups + 1, free, groups + 1, free))
        hessian[each, :, each] = levels
        hessian[each, :, 0] = hessian[0, :, each] = cross
        hessian[0, :, 0] = slopes.sum(axis=0)
        matrix = hessian.reshape(parameters.size, -1)
        step = np.linalg.solve(matrix, gradient)
        parameters += step.reshape(parameters.shape)
        if step @ gradient < 1e-9:
            return parameters[0], np.linalg.inv(matrix).diagonal()


def dense_newton(counts: Array) -> Timing:
    """The same eleven fits as evo's default: the whole, each half, and the pasts of eight backtests."""
    times = counts.shape[1]
    ends = [times, times // 2, *np.linspace(times // 3, times, 8, endpoint=False, dtype=int)]
    parts = [counts[:, :end] for end in ends] + [counts[:, times // 2 :]]
    return timed(lambda: [newton(part) for part in parts], lambda fits: [0, *fits[0][0]])


def barcodes(counts: Array) -> Timing:
    """A Newton step for each barcode, in turn with the mean fitness. Errors ignore the coupling."""
    rows = counts[0].T
    rows = rows[(rows[:, 1:].sum(axis=1) > 0) & (rows[:, :-1].sum(axis=1) > 0)]
    time, totals = np.arange(rows.shape[1], dtype=float), rows.sum(axis=0)

    def fit() -> tuple[Array, Array]:
        sizes = rows.sum(axis=1)
        means = rows @ time / sizes
        rates, scales = np.zeros(len(rows)), totals.copy()
        while True:
            shares = np.exp(np.outer(rates, time)) * scales
            shares /= shares.sum(axis=1, keepdims=True)
            centres = shares @ time
            variances = shares @ time**2 - centres**2
            step = np.clip((means - centres) / variances, -1, 1)
            rates += step
            scales *= totals / (sizes @ shares)
            if np.abs(step).max() < 1e-7:
                return rates, sizes * variances

    return timed(fit, lambda result: result[0][:SHOWN] - result[0][0])


def drift(counts: Array, size: int) -> Timing:
    """The forward algorithm on the dense chain, with scipy's searches for the profile interval."""
    copies = np.arange(size + 1)
    shares = copies / size
    emissions = stats.binom.pmf(counts[0, :, 1:], counts[0].sum(axis=1, keepdims=True), shares)
    log_ways = stats.binom.logpmf(copies, size, 0.5) + size * np.log(2)

    def cost(rate: float) -> float:
        logits = special.logit(shares[1:-1, None]) + rate
        chain = np.eye(size + 1)
        chain[1:-1] = np.exp(log_ways + copies * logits - size * np.logaddexp(0, logits))
        population, total = np.full(size + 1, 1 / (size + 1)), 0.0
        for emission in emissions:
            population = population * emission
            total -= np.log(population.sum())
            population = population / population.sum() @ chain
        return total

    def fit() -> list[float]:
        best = optimize.minimize_scalar(cost, bracket=(-0.05, 0.05), tol=1e-5)
        level = best.fun + stats.chi2.ppf(0.95, 1) / 2
        ends = [
            optimize.brentq(lambda rate: cost(rate) - level, best.x, best.x + side, xtol=1e-7)
            for side in (-0.1, 0.1)
        ]
        return [best.x, *ends]

    return timed(fit, lambda result: [0, result[0]])
