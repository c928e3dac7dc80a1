"""Peers of evo-adapt: pycma, pandas with statsmodels, and numpy."""

import time
from collections.abc import Callable

import cma
import numpy as np
import pandas as pd
import statsmodels.api as sm
from harness import Array, Timing, timed
from threadpoolctl import threadpool_limits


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


def statsmodels_price(path: str, traits: list[str], quadratic: bool) -> Timing:
    def work() -> Array:
        table = pd.read_csv(path).dropna()
        relative = table["w"].to_numpy() / table["w"].mean()
        values = table[traits].to_numpy()
        values = values - values.mean(0)
        design = np.column_stack([np.ones(len(values)), values])
        # statsmodels' QR solver is faster here than its default, the pseudo-inverse.
        fit = sm.OLS(relative, design, hasconst=True).fit(method="qr")
        results = [relative @ values / len(values), fit.params[1:], fit.bse[1:]]
        if quadratic:
            i, j = np.triu_indices(len(traits))
            products = values[:, i] * values[:, j] * np.where(i == j, 0.5, 1.0)
            fit = sm.OLS(relative, np.column_stack([design, products]), hasconst=True).fit(method="qr")
            results.append(fit.params[1 + len(traits) :])
        return np.concatenate(results)

    return timed(work, lambda results: results)
