"""Peers of evo-adapt: pycma, pandas with statsmodels, and numpy."""

import time
from collections.abc import Callable
from typing import Any

import cma
import numpy as np
import pandas as pd
import statsmodels.api as sm
from threadpoolctl import threadpool_limits

from harness import Array, Timing, timed


def cost_function(problem: str, axes: Array) -> Callable[[Array], Array]:
    """The cost of a whole generation at once, with a row for each mutant."""
    if problem == "sphere":
        return lambda x: np.einsum("ij,ij->i", x, x)
    if problem == "ellipsoid":
        return lambda x: np.square(x @ axes.T).sum(1)
    return lambda x: (100 * (x[:, 1:] - x[:, :-1] ** 2) ** 2 + (1 - x[:, :-1]) ** 2).sum(1)


def evaluations_to_reach(
    target: float, cost: Callable[[Array], Array], start: list[float], width: float, seed: int
) -> int:
    """Restarts with twice the mutants, as evo does. The costly test for a stop is made only now and then."""
    options = {"verbose": -9, "seed": seed, "tolfun": target / 1000}
    evaluations = 0
    while True:
        strategy = cma.CMAEvolutionStrategy(start, width, options)
        while strategy.countiter % 50 != 49 or not strategy.stop():
            mutants = strategy.ask()
            costs = cost(np.array(mutants))
            evaluations += len(costs)
            if costs.min() <= target:
                return evaluations
            strategy.tell(mutants, costs.tolist())
        options |= {"popsize": 2 * strategy.popsize, "seed": options["seed"] + 1000}


def pycma(problem: str, axes: Array, start: list[float], width: float, target: float, seeds: int) -> Timing:
    """The median time over the seeds, and the evaluations of each."""
    cost, seconds, evaluations = cost_function(problem, axes), [], []
    with threadpool_limits(1):  # Matrices this small are faster on one thread.
        for seed in range(1, seeds + 1):
            began = time.perf_counter()
            evaluations.append(float(evaluations_to_reach(target, cost, start, width, seed)))
            seconds.append(time.perf_counter() - began)
    return {"seconds": float(np.median(seconds)), "answer": evaluations}


def statsmodels_price(path: str, traits: list[str], quadratic: bool, covariates: bool) -> Timing:
    """Errors are HC2. The uncertainty of mean fitness, which evo includes, is added outside the timing."""

    def work() -> tuple[Any, list[Array]]:
        table = pd.read_csv(path, dtype={"site": "category"}).dropna()
        relative = table["w"].to_numpy() / table["w"].mean()
        values = table[traits].to_numpy()
        values = values - values.mean(0)
        held = (
            [table["age"], pd.get_dummies(table["site"], drop_first=True, dtype=float)] if covariates else []
        )
        design = np.column_stack([values, np.ones(len(values)), *held])
        fit = sm.OLS(relative, design, hasconst=True).fit(cov_type="HC2")
        results = [relative @ values / len(values), fit.params[: len(traits)]]
        if quadratic:
            i, j = np.triu_indices(len(traits))
            products = values[:, i] * values[:, j] * np.where(i == j, 0.5, 1.0)
            full = sm.OLS(relative, np.column_stack([products, design]), hasconst=True).fit(cov_type="HC2")
            results.append(full.params[: len(i)])
        return fit, results

    def answer(done: tuple[Any, list[Array]]) -> Array:
        fit, results = done
        through_slope = fit.model.pinv_wexog * np.sign(fit.resid) * np.sqrt(fit.het_scale)
        scores = through_slope - np.outer(fit.params, fit.model.endog - 1) / fit.nobs
        return np.concatenate([*results[:2], np.linalg.norm(scores[: len(traits)], axis=1), *results[2:]])

    return timed(work, answer)


def equilibrium(points: Array, centres: list[float]) -> Timing:
    """Replicator steps on a stored table of utilisations, until no fitness is above 1."""

    def work() -> Array:
        utilisation = np.exp(-0.5 * np.square(points - np.array(centres)[:, None]))
        abundances = np.full(len(centres), 1 / len(centres))
        while np.log((fitness := utilisation @ (1 / (abundances @ utilisation)) / len(points)).max()) > 1e-12:
            abundances *= fitness
        return abundances

    return timed(work, lambda abundances: abundances)


def community(points: Array, centres: list[float], generations: int, rate: float) -> Timing:
    def work() -> Array:
        means, widths = np.array(centres), np.ones(len(centres))
        abundances = widths / len(centres)
        for generation in range(generations + 1):
            scores = (points - means[:, None]) / widths[:, None]
            squares = np.square(scores)
            shares = np.exp(-0.5 * squares) * (abundances / widths / np.sqrt(2 * np.pi))[:, None]
            totals = shares.sum(0)
            log_utilisation = np.log(totals).mean()
            if generation < generations:
                shares /= totals
                intakes = shares.sum(1)
                means = means + rate * widths * np.einsum("ij,ij->i", shares, scores) / intakes
                widths = widths * np.exp(rate * (np.einsum("ij,ij->i", shares, squares) / intakes - 1))
                abundances = intakes / len(points)
        return np.append(means, log_utilisation)

    return timed(work, lambda results: results)


def niche(points: Array, generations: int, rate: float) -> Timing:
    """One pass over the rows in each generation, as a family without sufficient statistics would need."""

    def work() -> list[float]:
        mean, log_width = 0.0, 0.0
        for _ in range(generations):
            scores = (points - mean) * np.exp(-log_width)
            mean += rate * scores.mean() * np.exp(-log_width)
            log_width += rate * (scores @ scores / len(points) - 1)
        return [mean, log_width]

    return timed(work, lambda traits: traits)


def cloud(mutants: int, traits: int, variance: float) -> Timing:
    def work() -> Array:
        half = np.random.default_rng(0).standard_normal((mutants // 2, traits)) * np.sqrt(variance)
        deviations, precision = np.vstack([half, -half]), np.eye(traits)
        lags = 1 - deviations
        log_fitness = -0.5 * np.einsum("ij,ij->i", lags @ precision, lags)
        fitness = np.exp(log_fitness - log_fitness.max())
        predicted = deviations @ precision.sum(1) @ deviations / mutants
        return np.concatenate([fitness @ deviations / fitness.sum(), predicted])

    return timed(work, lambda results: results)


def bootstrap(fitness: Array, traits: Array, resamples: int) -> Timing:
    def work() -> Array:
        rng, rows = np.random.default_rng(0), len(fitness)
        design, slopes = np.vstack([np.ones(rows), traits]), []
        for _ in range(resamples):
            weighted = design * np.bincount(rng.integers(rows, size=rows), minlength=rows)
            sums = weighted @ fitness
            slopes.append(np.linalg.solve(weighted @ design.T, sums)[1:] * rows / sums[0])
        return np.quantile(slopes, [0.025, 0.975], axis=0).T

    return timed(work, lambda intervals: intervals)
