"""Peers of `cargo xtask bench mutation`."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import optimize, sparse
from scipy.sparse import linalg
from scipy.stats import binom

from harness import Array, Timing, timed

Mutate = Callable[[Array], Array]


def flip_matrix(rate: float) -> Array:
    return np.array([[1 - rate, rate], [rate, 1 - rate]])


def flip_in_place(population: Array, rate: float) -> Array:
    for site in range(len(population).bit_length() - 1):
        pairs = population.reshape(-1, 2, 1 << site)
        flow = pairs[:, 1] - pairs[:, 0]
        flow *= rate
        pairs[:, 0] += flow
        pairs[:, 1] -= flow
    return population


def flip_by_products(population: Array, rate: float) -> Array:
    """Each product flips the first site and moves it to the end."""
    site, spare = flip_matrix(rate), np.empty_like(population)
    for _ in range(len(population).bit_length() - 1):
        np.matmul(population.reshape(2, -1).T, site, out=spare.reshape(-1, 2))
        population, spare = spare, population
    return population


def evolve(fitness: Array, generations: int, mutate: Mutate) -> Timing:
    def run() -> float:
        population, log_evidence = np.full(len(fitness), 1 / len(fitness)), 0.0
        for _ in range(generations):
            population *= fitness
            mean = population.sum()
            population /= mean
            population = mutate(population)
            log_evidence += np.log(mean)
        return log_evidence

    return timed(run, lambda log_evidence: [log_evidence])


def sites_in_place(fitness: Array, rate: float, generations: int) -> Timing:
    return evolve(fitness, generations, lambda population: flip_in_place(population, rate))


def sites_by_products(fitness: Array, rate: float, generations: int) -> Timing:
    return evolve(fitness, generations, lambda population: flip_by_products(population, rate))


def ladder(fitness: Array, rate: float, generations: int) -> Timing:
    stay = np.full(len(fitness), 1 - rate)
    stay[[0, -1]] += rate / 2
    matrix = sparse.diags([rate / 2, stay, rate / 2], [-1, 0, 1], (len(stay), len(stay)), "csr")
    return evolve(fitness, generations, lambda population: matrix @ population)


def leading(matrix: Any) -> list[float]:
    values, vectors = linalg.eigs(matrix, k=1, v0=np.ones(matrix.shape[0]), tol=1e-13)
    return [values[0].real, (vectors[0, 0] / vectors.sum()).real]


def eigs_on_matrix(fitness: Array, rate: float) -> Timing:
    """The left eigenvector only, though evo also finds the right one."""
    mutation: Array = flip_matrix(rate)
    while len(mutation) < len(fitness):
        mutation = np.kron(mutation, flip_matrix(rate)).astype(float)
    matrix = mutation * fitness
    return timed(lambda: leading(matrix), lambda answer: answer)


def eigs_on_operator(fitness: Array, rate: float) -> Timing:
    shape = (len(fitness), len(fitness))
    grow = linalg.LinearOperator(shape, lambda p: flip_by_products(p * fitness, rate), dtype=float)
    trace = linalg.LinearOperator(shape, lambda h: flip_by_products(h.copy(), rate) * fitness, dtype=float)
    return timed(lambda: (leading(grow), leading(trace)), lambda both: both[0])


def class_sweep(sites: int, master: float, rates: Array) -> Timing:
    def mean_fitness(rate: float) -> float:
        counts = np.arange(sites + 1)
        flips = binom.pmf(counts, counts[:, None], rate)
        growth = np.array([np.convolve(flips[d, d::-1], flips[sites - d, : sites - d + 1]) for d in counts])
        growth[0] *= master
        return float(np.linalg.eig(growth.T)[0].real.max())

    return timed(lambda: [mean_fitness(rate) for rate in rates], lambda answer: answer)


def stream(fitness: Array, matrix: Array) -> Timing:
    def run() -> float:
        population, log_evidence = np.full(len(matrix), 1 / len(matrix)), 0.0
        for row in fitness:
            population *= row
            mean = population.sum()
            population = population @ matrix / mean
            log_evidence += np.log(mean)
        return log_evidence

    return timed(run, lambda log_evidence: [log_evidence])


def fit_rate(fitness: Array) -> Timing:
    """hmmlearn's compiled forward pass under scipy's search, with the same 95% interval."""
    from hmmlearn._hmmc import forward_scaling

    def log_evidence(log_rate: float) -> float:
        return float(forward_scaling(np.full(2, 0.5), flip_matrix(np.exp(log_rate)), fitness)[0])

    def run() -> Array:
        ends = np.log([1e-6, 0.5])
        best = optimize.minimize_scalar(lambda x: -log_evidence(x), bounds=ends, options={"xatol": 1e-7})
        level = -best.fun - 1.920729410347062
        sides = [optimize.brentq(lambda x: log_evidence(x) - level, best.x, end, xtol=1e-7) for end in ends]
        return np.asarray(np.exp([best.x, *sides]))

    return timed(run, lambda rates: rates)


def nested_grid(fitness: Array, rates: Array, variation: Array) -> Timing:
    def run() -> float:
        joint, log_evidence = np.full((len(rates), 2), 0.5 / len(rates)), 0.0
        for row in fitness:
            joint *= row
            mean = joint.sum()
            joint = variation.T @ joint / mean
            joint += rates[:, None] * (joint[:, ::-1] - joint)
            log_evidence += np.log(mean)
        return log_evidence

    return timed(run, lambda log_evidence: [log_evidence])


def nested_particles(fitness: Array, count: int, jitter: float, low: float, high: float) -> Timing:
    step = jitter / np.log(high / low)

    def run() -> float:
        rng, log_evidence = np.random.default_rng(0), 0.0
        positions, inner = rng.random(count), np.full((2, count), 0.5)
        for row in fitness:
            inner *= row[:, None]
            growth = inner.sum(0)
            log_evidence += np.log(growth.mean())
            ends = np.cumsum(growth)
            mothers = np.searchsorted(ends, (np.arange(count) + rng.random()) * ends[-1] / count)
            inner = (inner / growth).take(mothers, 1)
            positions = 1 - abs(1 - abs(positions[mothers] + step * rng.standard_normal(count)))
            inner += low * np.exp(positions * np.log(high / low)) * (inner[::-1] - inner)
        return log_evidence

    return timed(run, lambda log_evidence: [log_evidence])


def kalman_statsmodels(data: Array, inheritance: Array, mutation: Array, width: Array) -> Timing:
    from statsmodels.tsa.statespace import kalman_filter as sm

    size = data.shape[1]
    unit = np.eye(size)
    model = sm.KalmanFilter(
        size, size, design=unit, obs_cov=width, transition=inheritance.T, selection=unit, state_cov=mutation
    )
    model.bind(data)
    model.initialize_known(np.zeros(size), mutation)
    model.set_conserve_memory(sm.MEMORY_CONSERVE & ~sm.MEMORY_NO_FILTERED & ~sm.MEMORY_NO_LIKELIHOOD)

    def run(method: int) -> Timing:
        # The compiled filter alone, without the copies that a results object makes.
        return timed(
            lambda: model._filter(filter_method=method),
            lambda done: [np.sum(done.loglikelihood), *np.asarray(done.filtered_state)[:, -1]],
        )

    return min(map(run, [sm.FILTER_CONVENTIONAL, sm.FILTER_UNIVARIATE]), key=lambda one: one["seconds"])


def kalman_dynamax(data: Array, inheritance: Array, mutation: Array, width: Array) -> Timing:
    import jax

    jax.config.update("jax_enable_x64", True)
    from dynamax.linear_gaussian_ssm.inference import lgssm_filter, make_lgssm_params

    unit = np.eye(data.shape[1])
    model = make_lgssm_params(np.zeros(len(unit)), mutation, inheritance.T, mutation, unit, width)
    model, emissions = jax.device_put((model, data))
    compiled = jax.jit(lgssm_filter).lower(model, emissions).compile()
    return timed(
        lambda: jax.block_until_ready(compiled(model, emissions)),
        lambda done: [done.marginal_loglik, *done.filtered_means[-1]],
    )
