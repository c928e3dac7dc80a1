"""Scripts that do what a verb does. Each answers with how far the command's output falls short of its own."""

import json
import tomllib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from hmmlearn.hmm import GaussianHMM
from matplotlib.figure import Figure
from scipy.special import softmax
from sklearn.mixture import GaussianMixture

from bench_hmm import hmmlearn_model
from harness import Array, Timing, timed


def output(folder: str) -> Any:
    return json.loads(Path(folder, "output").read_text())


def read_rows(folder: str) -> pd.DataFrame:
    return pd.read_csv(Path(folder, "rows.csv"), usecols=["x", "y"])


def read_model(folder: str) -> Any:
    model = json.loads(Path(folder, "model.json").read_text())
    return hmmlearn_model(model | {"family": model["emissions"][0]}, "scaling")


def fit_mixture(folder: str) -> Timing:
    def fit() -> float:
        rows = read_rows(folder).to_numpy()
        fits = [GaussianMixture(size, n_init=10 if size > 1 else 1, random_state=0) for size in range(1, 6)]
        return float(min(made.fit(rows).bic(rows) for made in fits))

    return timed(fit, lambda bic: output(folder)["fit"]["bic"] - bic)


def fit_hmm(folder: str) -> Timing:
    def fit() -> float:
        rows = read_rows(folder).to_numpy()
        options = {"covariance_type": "full", "n_iter": 100, "implementation": "scaling"}
        fits = [GaussianHMM(size, random_state=seed, **options) for size in (2, 3, 4) for seed in range(3)]
        return float(min(made.fit(rows).bic(rows) for made in fits))

    return timed(fit, lambda bic: output(folder)["fit"]["bic"] - bic)


def climb_hierarchy(values: Array, groups: Any, rng: np.random.Generator) -> float:
    """Plain EM from a random start, until a step gains under 0.001."""
    means, variances = rng.choice(values, (3, 1)), np.full((3, 1), values.var())
    weights, compositions, before = np.full(2, 0.5), rng.dirichlet(np.full(3, 5.0), 2), -np.inf
    powers = np.column_stack([np.ones_like(values), values, values**2])
    while True:
        densities = np.exp(-0.5 * (values - means) ** 2 / variances) / np.sqrt(2 * np.pi * variances)
        mixed = compositions @ densities
        logs = np.log(weights)[:, None] + [np.bincount(groups, line) for line in np.log(mixed)]
        total, posteriors = float(np.logaddexp(*logs).sum()), softmax(logs, axis=0)
        if not total - before > 1e-3:
            return total
        ratios = posteriors.take(groups, axis=1) / mixed
        sums = (compositions.T @ ratios * densities) @ powers
        counts = compositions * (ratios @ densities.T)
        weights, compositions, before = posteriors.mean(1), counts / counts.sum(1, keepdims=True), total
        means = sums[:, 1:2] / sums[:, :1]
        variances = sums[:, 2:] / sums[:, :1] - means**2


def fit_hierarchy(folder: str) -> Timing:
    def fit() -> float:
        table, rng = pd.read_csv(Path(folder, "groups.csv")), np.random.default_rng(0)
        values, groups = table["x"].to_numpy(), table["group"].factorize()[0]
        return float(np.nanmax([climb_hierarchy(values, groups, rng) for _ in range(10)]))

    return timed(fit, lambda total: total - output(folder)["fit"]["log_likelihood"])


def fit_selection(folder: str) -> Timing:
    def fit() -> tuple[Any, Array]:
        table = (
            pd.read_csv(Path(folder, "variants.csv"), dtype="category").value_counts().unstack(fill_value=0)
        )
        dates = pd.to_datetime(table.index.astype(str))
        counts, design = table.to_numpy(float), np.vander((dates - dates.min()).days.to_numpy(float), 2)
        types, totals = counts.shape[1], counts.sum(1, keepdims=True)
        slopes, step = np.zeros((2, types)), np.ones(1)
        while np.abs(step).max() > 1e-10:
            shares = softmax(design @ slopes, axis=1)
            spread = shares[:, :, None] * (np.eye(types) - shares[:, None])
            information = np.einsum("ta,tb,tij->aibj", design * totals, design, spread[:, 1:, 1:])
            score = design.T @ (counts - totals * shares)[:, 1:]
            covariance = np.linalg.inv(information.reshape(score.size, -1))
            step = (covariance @ score.ravel()).reshape(2, -1)
            slopes[:, 1:] += step
        return table.columns, slopes[0]

    def gap(result: tuple[Any, Array]) -> float:
        ours = {entry["name"]: entry["rate"] for entry in output(folder)["types"]}
        return float(1e3 * np.ptp([ours[name] - rate for name, rate in zip(*result, strict=True)]))

    return timed(fit, gap)


def infer(folder: str) -> Timing:
    def run() -> pd.DataFrame:
        table, model = read_rows(folder), read_model(folder)
        rows = table.to_numpy()
        table["state"], table[["p0", "p1", "p2"]] = model.predict(rows), model.predict_proba(rows)
        table.to_csv(Path(folder, "theirs.csv"), index=False)
        return table

    return timed(run, lambda table: (pd.read_csv(Path(folder, "output"))["state"] != table["state"]).mean())


def plot(folder: str) -> Timing:
    def run() -> None:
        rows, figure = read_rows(folder).to_numpy(), Figure()
        lines = [rows[:, 0], rows[:, 1], read_model(folder).predict_proba(rows)]
        for axes, values in zip(figure.subplots(3), lines, strict=True):
            axes.plot(values)
        figure.savefig(Path(folder, "theirs.svg"))

    return timed(run, lambda _: float("<path" not in Path(folder, "plot.svg").read_text()))


def forecast(folder: str) -> Timing:
    """The means alone, as hmmlearn gives no intervals."""

    def run() -> Array:
        model = read_model(folder)
        states = [model.predict_proba(read_rows(folder).to_numpy())[-1]]
        for _ in range(50):
            states.append(states[-1] @ model.transmat_)
        return np.asarray(states[1:] @ model.means_)

    return timed(
        run, lambda means: abs(output(folder)["sequences"][0]["steps"][0]["columns"][0]["mean"] - means[0, 0])
    )


def simulate(folder: str) -> Timing:
    def run() -> Array:
        scenario = tomllib.loads(Path(folder, "game.toml").read_text())
        payoff, rows = np.array(scenario["fitness"]["payoff"]), np.empty((scenario["generations"] + 1, 4))
        rows[0, :3] = np.array(scenario["initial"]) / sum(scenario["initial"])
        for before, after in zip(rows[:-1, :3], rows[1:], strict=True):
            grown = before * (payoff @ before)
            after[3] = mean = grown.sum()
            after[:3] = grown / mean
        rows[1:, 3] = np.log(rows[1:, 3])
        pd.DataFrame(rows).to_csv(Path(folder, "theirs.csv"))
        return rows

    return timed(run, lambda rows: np.abs(pd.read_csv(Path(folder, "output")).iloc[:, 1] - rows[:, 0]).max())
