"""Scripts that do what a verb does. Each answers with how far the command's output falls short of its own."""

import contextlib
import json
import tomllib
import warnings
from pathlib import Path
from typing import Any

import evobayes
import numpy as np
import pandas as pd
from hmmlearn.hmm import GaussianHMM
from matplotlib.figure import Figure
from scipy.special import ndtr, ndtri, softmax
from sklearn.mixture import GaussianMixture

from bench_hmm import hmmlearn_model
from harness import Array, Timing, timed

warnings.simplefilter("ignore", evobayes.EvoWarning)


def output(folder: str) -> Any:
    return json.loads(Path(folder, "output").read_text())


def read_rows(folder: str) -> pd.DataFrame:
    return pd.read_csv(Path(folder, "rows.csv"), usecols=["x", "y"])


def read_model(folder: str) -> Any:
    model = json.loads(Path(folder, "model.json").read_text())
    return hmmlearn_model(model | {"family": model["emissions"][0]}, "scaling")


def from_python(folder: str, command: str) -> Timing:
    """The command as a call of evobayes. Like its peer, it writes a file unless it is a fit."""
    start, *flags = command.replace("fit ", "fit_").replace("--format ", "--output python.").split(" --")
    verb, *inputs = start.split()
    keywords = dict(flag.split() for flag in flags)
    later = keywords.pop("output") if verb.startswith("fit_") else None

    def save(result: evobayes.Result) -> list[float]:
        if later:
            result.save(later)
        return []

    with contextlib.chdir(folder):
        return timed(lambda: getattr(evobayes, verb)(*inputs, **keywords), save)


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


def growth_rates(lines: pd.DataFrame) -> "pd.Series[float]":
    """A multinomial logit by Newton's method."""
    table = lines.value_counts().unstack(fill_value=0)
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
    return pd.Series(slopes[0], table.columns)


def centred(rates: Any) -> Array:
    """The rates by name, less their mean, so that the reference does not matter."""
    values = np.array([rate for _, rate in sorted(rates.items())])
    return np.asarray(values - values.mean())


def rates_of(model: dict[str, Any]) -> Array:
    return centred({entry["name"]: entry["rate"] for entry in model["types"]})


def fit_selection(folder: str) -> Timing:
    return timed(
        lambda: growth_rates(pd.read_csv(Path(folder, "variants.csv"), dtype="category")),
        lambda rates: 1e3 * np.ptp(rates_of(output(folder)) - centred(rates)),
    )


def fit_selection_with_frames(folder: str, is_ours: bool) -> Timing:
    lines = pd.read_csv(Path(folder, "variants.csv"))
    if is_ours:
        return timed(lambda: evobayes.fit_selection(lines), lambda model: rates_of(model.to_dict()))
    return timed(lambda: growth_rates(lines), centred)


def with_states(table: pd.DataFrame, model: Any) -> pd.DataFrame:
    rows = table.to_numpy()
    shares = {f"smoothed_{state}": line for state, line in enumerate(model.predict_proba(rows).T)}
    return table.assign(state=model.predict(rows), **shares)


def infer(folder: str) -> Timing:
    def run() -> pd.DataFrame:
        table = with_states(read_rows(folder), read_model(folder))
        table.to_csv(Path(folder, "theirs.csv"), index=False)
        return table

    return timed(run, lambda table: (pd.read_csv(Path(folder, "output"))["state"] != table["state"]).mean())


def infer_with_frames(folder: str, is_ours: bool) -> Timing:
    table, ours, theirs = read_rows(folder), evobayes.load(Path(folder, "model.json")), read_model(folder)
    return timed(lambda: ours.infer(table) if is_ours else with_states(table, theirs), pd.DataFrame.mean)


def plot(folder: str) -> Timing:
    def run() -> None:
        rows, figure = read_rows(folder).to_numpy(), Figure()
        lines = [rows[:, 0], rows[:, 1], read_model(folder).predict_proba(rows)]
        for axes, values in zip(figure.subplots(3), lines, strict=True):
            axes.plot(values)
        figure.savefig(Path(folder, "theirs.svg"))

    return timed(run, lambda _: float("<path" not in Path(folder, "plot.svg").read_text()))


def quantiles(states: Array, means: Array, deviations: Array, probabilities: Array) -> Array:
    """For each step, column and probability, by Newton's method from the outermost state's own quantile."""
    means, deviations, states = means.T[:, None], deviations.T[:, None], states[:, None, None]
    own = means + deviations * ndtri(probabilities)[:, None]
    values, step = np.where(probabilities < 0.5, own.min(-1), own.max(-1))[None], np.ones(1)
    while np.abs(step).max() > 1e-10:
        scores = (values[..., None] - means) / deviations
        density = (states * np.exp(-0.5 * scores**2) / deviations).sum(-1) / np.sqrt(2 * np.pi)
        step = np.clip(((states * ndtr(scores)).sum(-1) - probabilities) / density, -1, 1)
        values = values - step
    return values


def forecast(folder: str) -> Timing:
    def run() -> Array:
        model = read_model(folder)
        steps = [model.predict_proba(read_rows(folder).to_numpy())[-1]]
        for _ in range(50):
            steps.append(steps[-1] @ model.transmat_)
        states, deviations = np.array(steps[1:]), np.sqrt(model.covars_.diagonal(0, 1, 2))
        ends = quantiles(states, model.means_, deviations, np.array([0.025, 0.975]))
        parts = {"states": states, "means": states @ model.means_, "intervals": ends}
        Path(folder, "theirs.json").write_text(json.dumps({key: one.tolist() for key, one in parts.items()}))
        return np.dstack([parts["means"], ends])

    def gap(theirs: Array) -> float:
        steps = output(folder)["sequences"][0]["steps"]
        ours = [[[one["mean"], *one["interval"]] for one in step["columns"]] for step in steps]
        return float(1e3 * np.abs(ours - theirs).max())

    return timed(run, gap)


def play(folder: str) -> pd.DataFrame:
    scenario = tomllib.loads(Path(folder, "game.toml").read_text())
    payoff, rows = np.array(scenario["fitness"]["payoff"]), np.empty((scenario["generations"] + 1, 4))
    rows[0] = *np.array(scenario["initial"]) / sum(scenario["initial"]), np.nan
    for before, after in zip(rows[:-1, :3], rows[1:], strict=True):
        grown = before * (payoff @ before)
        after[3] = mean = grown.sum()
        after[:3] = grown / mean
    rows[1:, 3] = np.log(rows[1:, 3])
    return pd.DataFrame(rows)


def simulate(folder: str) -> Timing:
    def run() -> pd.DataFrame:
        table = play(folder)
        table.to_csv(Path(folder, "theirs.csv"))
        return table

    return timed(run, lambda table: np.abs(pd.read_csv(Path(folder, "output")).iloc[:, 1] - table[0]).max())


def simulate_with_frames(folder: str, is_ours: bool) -> Timing:
    if is_ours:
        return timed(
            lambda: evobayes.simulate(Path(folder, "game.toml")).table, lambda one: one.iloc[-1, 1:4]
        )
    return timed(lambda: play(folder), lambda table: table.iloc[-1, :3])
