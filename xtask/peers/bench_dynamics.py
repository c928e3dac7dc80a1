"""nashpy, egttools and numpy on replicator dynamics and finite populations."""

import warnings
from collections.abc import Callable
from typing import Any

import egttools
import nashpy
import numpy as np
import scipy.sparse
import scipy.sparse.linalg

from harness import Array, Timing, timed

Rows = list[list[float]]

warnings.filterwarnings("ignore", "Some of the entries in the transition matrix")


def nashpy_trajectory(payoff: Rows, initial: list[float], duration: float) -> Timing:
    game, times = nashpy.Game(np.array(payoff)), np.linspace(0, duration, 1001)
    # Without a mutation matrix, nashpy builds the identity anew for every derivative.
    start, identity = np.array(initial), np.eye(len(initial))
    return timed(lambda: game.replicator_dynamics(start, times, identity), lambda rows: rows)


def numpy_replicator(payoff: Array) -> Timing:
    def run() -> Array:
        rows, log_means = np.full((1001, len(payoff)), 1 / len(payoff)), np.empty(1000)
        for generation in range(1000):
            grown = rows[generation] * (payoff @ rows[generation])
            mean = grown.sum()
            rows[generation + 1], log_means[generation] = grown / mean, np.log(mean)
        return rows

    return timed(run, lambda rows: rows[-1])


def matrix_game(payoff: Rows) -> Any:
    return egttools.games.Matrix2PlayerGameHolder(len(payoff), np.array(payoff))


def egttools_imitation(payoff: Rows, counts: list[float], rate: float) -> Timing:
    game, start, size = matrix_game(payoff), np.array(counts, np.uint64), int(sum(counts))
    process = egttools.numerical.PairwiseComparisonNumerical(size, game, 1_000_000)
    return timed(lambda: process.evolve(1_000_000, 1.0, rate, start), lambda last: last / size)


def mean_frequencies(payoff: Rows, size: int, rate: float, solve: Callable[[Any], Array]) -> Timing:
    game, types = matrix_game(payoff), len(payoff)
    process = egttools.analytical.PairwiseComparison(size, game)
    states = np.array([egttools.sample_simplex(index, size, types) for index in range(process.nb_states())])
    return timed(
        lambda: solve(process.calculate_transition_matrix(1.0, rate).T),
        lambda weights: weights @ states / (size * weights.sum()),
    )


def egttools_stationary(payoff: Rows, size: int, rate: float) -> Timing:
    return mean_frequencies(payoff, size, rate, egttools.utils.calculate_stationary_distribution)


def solve_sparse(transposed: Any) -> Array:
    balance = (transposed - scipy.sparse.identity(transposed.shape[0])).tocsc()
    inflow = -balance[1:, 0].toarray()
    return np.append(1.0, scipy.sparse.linalg.spsolve(balance[1:, 1:], inflow, "MMD_AT_PLUS_A"))


def egttools_sparse(payoff: Rows, size: int, rate: float) -> Timing:
    return mean_frequencies(payoff, size, rate, solve_sparse)


def egttools_rare_mutation(payoff: Rows, size: int, intensity: float) -> Timing:
    game = matrix_game(payoff)
    process = egttools.analytical.PairwiseComparison(size, game)

    def run() -> Any:
        transitions, _ = process.calculate_transition_and_fixation_matrix_sml(intensity)
        return egttools.utils.calculate_stationary_distribution(transitions.T)

    return timed(run, lambda shares: shares)


def numpy_wright_fisher(
    fitness: list[float], mutation: Rows | None, size: int, replicates: int, bands: bool
) -> Timing:
    values, types = np.array(fitness), len(fitness)
    growth = None if mutation is None else values[:, None] * np.array(mutation)

    def run() -> Array:
        rng, counts = np.random.default_rng(0), np.full((replicates, types), size / types)
        log_evidence = np.zeros(replicates)
        for _ in range(100):
            totals = counts @ values
            log_evidence += np.log(totals / size)
            offspring = counts * values if growth is None else counts @ growth
            if types == 2:
                counts[:, 0] = rng.binomial(size, offspring[:, 0] / totals)
                counts[:, 1] = size - counts[:, 0]
            else:
                counts[:] = rng.multinomial(size, offspring / totals[:, None])
            if bands:
                np.quantile(counts, [0.025, 0.5, 0.975], axis=0)
                counts.mean(axis=0)
        return counts

    return timed(run, lambda counts: counts.mean(axis=0) / size)
