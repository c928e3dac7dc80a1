"""Joint tables in numpy, chains in pgmpy, and the nested Price equation in pandas."""

from collections.abc import Callable
from typing import Any

import numpy as np

from harness import Array, Timing, timed


def marginals(table: Array) -> list[Array]:
    """Sums out the outermost level first, so that only two passes read the whole table."""
    result = []
    for size in table.shape:
        table = table.reshape(size, -1)
        result.append(table.sum(axis=1))
        table = table.sum(axis=0)
    return result


def first_answer(step: Callable[[], list[Array]]) -> Timing:
    """Times a step that works in place, and answers with its first result."""
    first = np.concatenate(step())
    return timed(step, lambda _: first)


def generation_linear(weights: Array, fitness: Array) -> Timing:
    table = weights / weights.sum()

    def step() -> list[Array]:
        np.multiply(table, fitness, out=table)
        sums = marginals(table)
        mean_fitness = sums[0].sum()
        np.multiply(table, 1 / mean_fitness, out=table)
        return [np.log([mean_fitness]), *(level / mean_fitness for level in sums)]

    return first_answer(step)


def generation_in_logs(weights: Array, fitness: Array) -> Timing:
    logs, log_fitness = np.log(weights / weights.sum()), np.log(fitness)
    shares = np.empty_like(logs)

    def step() -> list[Array]:
        np.add(logs, log_fitness, out=logs)
        peak = logs.max()
        sums = marginals(np.exp(np.subtract(logs, peak, out=shares), out=shares))
        total = sums[0].sum()
        log_mean_fitness = peak + np.log([total])
        np.subtract(logs, log_mean_fitness, out=logs)
        return [log_mean_fitness, *(level / total for level in sums)]

    return first_answer(step)


def mutation_in_logs(weights: Array, matrix: Array, level: int) -> Timing:
    logs = np.log(weights / weights.sum())
    units = logs.reshape(int(np.prod(logs.shape[:level])), len(matrix), -1)

    def step() -> list[Array]:
        peaks = units.max(axis=1, keepdims=True)
        offspring = matrix.T @ np.exp(units - peaks)
        np.add(np.log(offspring), peaks, out=units)
        return marginals((offspring * np.exp(peaks)).reshape(logs.shape))

    return first_answer(step)


def chain_tables(root: list[float], links: Array, evidence: list[float]) -> list[Array]:
    """A table for each level and for an observed leaf, indexed by child and then by parent."""
    leaf = np.array([evidence, 1 - np.array(evidence)])
    return [np.array(root)[:, None], *(link.T for link in links), leaf]


def chain_by_elimination(root: list[float], links: Array, evidence: list[float]) -> Timing:
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.inference import VariableElimination
    from pgmpy.models import DiscreteBayesianNetwork

    tables = chain_tables(root, links, evidence)
    names = [f"level{index}" for index in range(len(tables))]
    network = DiscreteBayesianNetwork(list(zip(names, names[1:], strict=False)))
    network.add_cpds(TabularCPD(names[0], len(root), tables[0]))
    for parent, name, table in zip(names, names[1:], tables[1:], strict=False):
        network.add_cpds(TabularCPD(name, len(table), table, [parent], [len(root)]))
    engine, seen = VariableElimination(network), {names[-1]: 0}
    return timed(
        lambda: [engine.query([name], seen, show_progress=False) for name in names[:-1]],
        lambda factors: [factor.values for factor in factors],
    )


def chain_by_propagation(root: list[float], links: Array, evidence: list[float]) -> Timing:
    from pgmpy.factors.discrete import DiscreteFactor
    from pgmpy.inference.ExactInference import BeliefPropagationWithMessagePassing
    from pgmpy.models import FactorGraph

    tables = chain_tables(root, links, evidence)
    names = [f"level{index}" for index in range(len(tables))]
    factors: list[Any] = [DiscreteFactor(names[:1], [len(root)], tables[0])]
    for parent, name, table in zip(names, names[1:], tables[1:], strict=False):
        factors.append(DiscreteFactor([name, parent], table.shape, table))
    graph = FactorGraph()
    graph.add_nodes_from(names)
    graph.add_factors(*factors)
    graph.add_edges_from([(name, factor) for factor in factors for name in factor.scope()])
    engine = BeliefPropagationWithMessagePassing(graph)
    # Asking for the messages makes the engine keep them from one level to the next.
    return timed(
        lambda: engine.query(names[:-1], {names[-1]: 0}, get_messages=True)[0],
        lambda beliefs: [beliefs[name].values for name in names[:-1]],
    )


def price_by_groupby(labels: Array, fitness: Array, values: Array) -> Timing:
    import pandas as pd

    outer, inner = labels.astype(np.int32)
    frame = pd.DataFrame({"outer": outer, "inner": inner, "w": fitness, "z": values})

    def terms() -> Array:
        units = frame.groupby(["outer", "inner"], sort=False)
        sums = units[["w", "z"]].sum().assign(n=units.size())
        tiers = [sums.sum(), sums.groupby(level=0).sum(), sums]
        moments = [np.sum(tier["w"] * tier["z"] / tier["n"]) for tier in tiers]
        return np.asarray(np.diff([*moments, fitness @ values]) / tiers[0]["w"])

    return timed(terms, lambda result: result)


def best_grouping(fitness: Array) -> Timing:
    types = fitness.shape[1]
    sets = np.arange(1, 1 << types)

    def search() -> float:
        members = (sets[:, None] >> np.arange(types)) & 1
        sizes = members.sum(axis=1, keepdims=True)
        scores = np.log(members / sizes @ fitness.T).sum(axis=1) + np.log(sizes[:, 0] / types)
        best = np.full(1 << types, -np.inf)
        for whole in sets:
            groups = sets[((sets & whole) == sets) & ((sets & whole & -whole) > 0)]
            best[whole] = np.logaddexp(scores[groups - 1], best[whole ^ groups]).max()
        return float(best[-1] - np.logaddexp.reduce(scores[sizes[:, 0] == 1]))

    return timed(search, lambda result: result)
