"""Peers for fitness from counts. Each takes groups x times x types, and answers with the first rates."""

from typing import Any

import numpy as np
from scipy import optimize, special, stats

from harness import Array, Timing, timed

SHOWN = 10


def long_table(counts: Array) -> Any:
    import pandas as pd

    groups, times, types = counts.shape
    levels = [range(groups), pd.date_range("2024-01-01", periods=times), map(str, range(types))]
    index = pd.MultiIndex.from_product(
        [list(level) for level in levels], names=["location", "date", "variant"]
    )
    return pd.DataFrame({"sequences": counts.ravel()}, index).reset_index()


def in_order(rates: Array, names: list[str]) -> Array:
    return rates[np.argsort([int(name) for name in names])]


def evofr(counts: Array) -> Timing:
    """evofr has no defaults for its variational fit. These settings are usual in public analyses."""
    import evofr as ef

    data = ef.VariantFrequencies(long_table(counts), pivot="0")

    def fit() -> Array:
        method = ef.InferFullRank(iters=50_000, lr=4e-3, num_samples=500)
        samples = method.fit(ef.MultinomialLogisticRegression(tau=1.0), data).samples
        return np.asarray(samples["beta"])[:, 1].mean(axis=0)

    fit()
    return timed(fit, lambda rates: in_order(rates, data.var_names))


def evofr_hierarchical(counts: Array) -> Timing:
    """The same steps, but only to the mode, which is evofr's quickest fit and gives no intervals."""
    import evofr as ef

    data = ef.HierFrequencies(long_table(counts), group="location", pivot="0")

    def fit() -> Array:
        samples = ef.InferMAP(iters=50_000, lr=4e-3).fit(ef.HierMLR(tau=1.0), data).samples
        return np.asarray(samples["beta"])[0, 1].mean(axis=1)

    return timed(fit, lambda rates: in_order(rates, data.var_names))


def pydeseq2(counts: Array) -> Timing:
    """The start against the replicates' ends, on all cores. The answer is relative to the median guide."""
    import pandas as pd
    from pydeseq2.dds import DeseqDataSet
    from pydeseq2.ds import DeseqStats

    table = pd.DataFrame(np.vstack([counts[0, 0], counts[:, 1]]).astype(int)).rename(index=str, columns=str)
    samples = pd.DataFrame({"stage": ["start"] + ["end"] * len(counts)}, table.index)

    def fit() -> Array:
        data = DeseqDataSet(counts=table, metadata=samples, design="~stage", quiet=True)
        data.deseq2()
        tests = DeseqStats(data, contrast=["stage", "end", "start"], quiet=True)
        tests.summary()
        return np.asarray(tests.results_df["log2FoldChange"]) * np.log(2)

    return timed(fit, lambda rates: rates[:SHOWN] - np.median(rates))


def statsmodels(counts: Array) -> Timing:
    """MNLogit takes no weights, so it gets a row for each individual."""
    from statsmodels.discrete.discrete_model import MNLogit

    _, times, types = counts.shape
    cells = np.repeat(np.arange(times * types), counts.ravel().astype(int))
    design = np.column_stack([np.ones(len(cells)), cells // types])
    return timed(lambda: MNLogit(cells % types, design).fit(disp=False), lambda fit: [0, *fit.params[1]])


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
