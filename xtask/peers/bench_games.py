"""egttools on sweeps and games of N players, and nashpy on two populations."""

from collections.abc import Callable
from typing import Any

import egttools
import nashpy
import numpy as np

from bench_dynamics import Rows, matrix_game, solve_sparse
from harness import Array, Timing, timed


def sweep(game_at: Callable[[float], Any], points: int, size: int, rate: float) -> Timing:
    """The mean frequency of the first type. Each game is built once, for all the intensities."""
    shares = np.array([egttools.sample_simplex(index, size, 2)[0] for index in range(size + 1)]) / size

    def run() -> list[float]:
        means = []
        for value in np.linspace(2, 8, points):
            game = game_at(value)
            process = egttools.analytical.PairwiseComparison(size, game)
            for intensity in np.geomspace(0.001, 0.1, points):
                weights = solve_sparse(process.calculate_transition_matrix(intensity, rate).T)
                means.append(weights @ shares / weights.sum())
        return means

    return timed(run, lambda means: means)


def egttools_matrix_sweep(points: int, size: int, rate: float) -> Timing:
    return sweep(lambda temptation: matrix_game([[3.0, 0.0], [temptation, 1.0]]), points, size, rate)


def egttools_goods_sweep(points: int, size: int, rate: float) -> Timing:
    cooperators = np.arange(6, -1, -1)

    def game(multiplier: float) -> Any:
        share = multiplier * cooperators / 6 * (cooperators >= 3)
        return egttools.games.MatrixNPlayerGameHolder(2, 6, np.array([share - 1, share]))

    return sweep(game, points, size, rate)


def by_whole_group(payoff: Rows, players: int) -> Array:
    """egttools has a column for each composition of the whole group, where evo has one for the co-players."""
    types = len(payoff)
    table = np.zeros((types, egttools.calculate_nb_states(players, types)))
    for own, row in enumerate(payoff):
        for column, value in enumerate(row):
            group = egttools.sample_simplex(column, players - 1, types)
            group[own] += 1
            table[own, egttools.calculate_state(players, group)] = value
    return table


def egttools_group_game(payoff: Rows, players: int, size: int, rate: float, points: Rows) -> Timing:
    types, table = len(payoff), by_whole_group(payoff, players)
    game = egttools.games.MatrixNPlayerGameHolder(types, players, table)
    process = egttools.analytical.PairwiseComparison(size, game)
    states = np.array([egttools.sample_simplex(index, size, types) for index in range(process.nb_states())])

    def gradient(point: list[float]) -> Any:
        return egttools.analytical.replicator_equation_n_player(np.array(point), table, players)

    def run() -> list[Any]:
        weights = solve_sparse(process.calculate_transition_matrix(1.0, rate).T)
        transitions, _ = process.calculate_transition_and_fixation_matrix_sml(1.0)
        rare = egttools.utils.calculate_stationary_distribution(transitions.T)
        return [weights @ states / (size * weights.sum()), rare, gradient(points[0])]

    return timed(run, lambda parts: np.concatenate(parts + [gradient(point) for point in points[1:]]))


def nashpy_two_populations(first: Rows, second: Rows, duration: float) -> Timing:
    game, times = nashpy.Game(np.array(first), np.array(second).T), np.linspace(0, duration, 1001)

    def run() -> Array:
        equilibria = sorted(np.concatenate(pair).round(12).tolist() for pair in game.support_enumeration())
        return np.vstack([equilibria, np.hstack(game.asymmetric_replicator_dynamics(timepoints=times))[1:]])

    return timed(run, lambda rows: rows)
