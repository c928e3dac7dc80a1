"""The methods of hmmlearn's models."""

import sys
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _native
from .._feedback import Progress, warn
from ._base import PLACES, Arrays, Estimator, Floats, Labels, Seed, fresh_seed, one_of, whole

Self = TypeVar("Self", bound="BaseHMM")

CHAIN = {"initial": "startprob_", "transitions": "transmat_"}
ALGORITHMS = ("viterbi", "map")


@dataclass
class Monitor:
    """How the winning run went. To run out of steps is not to converge."""

    tol: float | None
    n_iter: int | None
    verbose: bool
    history: deque[float]
    iter: int
    converged: bool


class BaseHMM(Estimator):
    _noun = "state"
    _steps = "n_iter"
    #: The array that each letter of `params` and `init_params` stands for.
    _letters: ClassVar[Mapping[str, str]]

    algorithm: str
    implementation: str
    init_params: str
    n_features: int | None
    n_iter: int | None
    params: str
    verbose: bool

    startprob_: Floats
    transmat_: Floats

    def _chain_shapes(self, types: int) -> dict[str, tuple[int, ...]]:
        return {"initial": (types,), "transitions": (types, types)}

    def _emission_parameters(self) -> int:
        raise NotImplementedError

    def _width_for(self, rows: NDArray[Any]) -> int:
        return int(rows.shape[1])

    def _data(self, rows: NDArray[Any], lengths: ArrayLike | None) -> _native.Data:
        if lengths is None:
            return _native.Data(rows, None)
        counts = np.asarray(lengths)
        if counts.ndim != 1 or counts.dtype.kind not in "iu" or np.any(counts < 1):
            raise ValueError("`lengths` must be a list of whole numbers from 1")
        return _native.Data(rows, counts.astype(np.uintp))

    def _read(self, X: ArrayLike, lengths: ArrayLike | None) -> tuple[_native.Hidden, _native.Data]:
        return self._model(), self._data(self._rows(X), lengths)

    def _left_out(self, argument: str) -> list[str]:
        """The arrays whose letters an argument lacks."""
        letters = getattr(self, argument)
        if unknown := set(letters) - set(self._letters):
            warn(f"`{argument}` has the letter {min(unknown)}, which is none of {''.join(self._letters)}")
        return [name for letter, name in self._letters.items() if letter not in letters]

    def fit(self: Self, X: ArrayLike, lengths: ArrayLike | None = None) -> Self:
        """Finds the best model, or climbs from the attributes that `init_params` leaves as they are."""
        one_of("algorithm", self.algorithm, ALGORITHMS)
        one_of("implementation", self.implementation, ("log", "scaling"))
        rows = self._rows(X, reset=True)
        data, width = self._data(rows, lengths), self._width_for(rows)
        options = self._options(len(rows)) | {"frozen": self._left_out("params")}
        held = [name for name, attribute in self._attributes.items() if hasattr(self, attribute)]
        kept = [name for name in self._left_out("init_params") if name in held]
        if not hasattr(self, "monitor_"):
            for attribute in (self._attributes[name].lstrip("_") for name in held if name not in kept):
                warn(f"`{attribute}` is set, but is overwritten since `init_params` has its letter")
        fit = self._fit(data, width, self._held(kept, width), options)
        self.n_features = width
        history, converged = deque(fit.history), not fit.is_out_of_steps
        self.monitor_ = Monitor(self.tol, self.n_iter, self.verbose, history, fit.iterations, converged)
        for step, total in enumerate(history if self.verbose else [], 1):
            print(f"{step:>10} {total:>16.8f}", file=sys.stderr)
        return self

    def _starts(
        self, data: _native.Data, width: int, given: Arrays, options: dict[str, Any], progress: Progress
    ) -> Iterator[Arrays]:
        """A search numbers the states by their means. A given chain may go from left to right instead."""
        if PLACES & set(given) or "transitions" not in given:
            yield from super()._starts(data, width, given, options, progress)
            return
        found = next(super()._starts(data, width, {}, options, progress))
        yield found | given
        shares = self._model(found).probabilities(data).reshape(-1, self.n_components)
        times = np.concatenate([np.linspace(0, 1, length) for length in data.lengths()])
        order = np.argsort(times @ shares / np.maximum(shares.sum(0), np.finfo(float).tiny))
        is_shared = self._family() == "tied"
        moved = {
            name: one if name == "covariances" and is_shared else one[order] for name, one in found.items()
        }
        yield moved | given

    def score(self, X: ArrayLike, lengths: ArrayLike | None = None) -> float:
        """The total log likelihood."""
        model, data = self._read(X, lengths)
        return model.log_likelihood(data)

    def score_samples(self, X: ArrayLike, lengths: ArrayLike | None = None) -> tuple[float, Floats]:
        """The total log likelihood, and each state's posterior probability at each row."""
        model, data = self._read(X, lengths)
        return model.log_likelihood(data), model.probabilities(data).reshape(-1, self.n_components)

    def predict_proba(self, X: ArrayLike, lengths: ArrayLike | None = None) -> Floats:
        """Each state's posterior probability at each row."""
        model, data = self._read(X, lengths)
        return model.probabilities(data).reshape(-1, self.n_components)

    def decode(
        self, X: ArrayLike, lengths: ArrayLike | None = None, algorithm: str | None = None
    ) -> tuple[float, Labels]:
        """The most probable path and its log probability.

        With `map`, each row's most probable state and, as in hmmlearn, the sum of their probabilities.
        """
        if one_of("algorithm", algorithm or self.algorithm, ALGORITHMS) == "map":
            shares = self.predict_proba(X, lengths)
            return float(shares.max(1).sum()), shares.argmax(1)
        model, data = self._read(X, lengths)
        log_probability, states = model.decode(data)
        return log_probability, states.view(np.intp)

    def predict(self, X: ArrayLike, lengths: ArrayLike | None = None) -> Labels:
        """The states that `decode` finds."""
        return self.decode(X, lengths)[1]

    def sample(
        self, n_samples: int = 1, random_state: Seed = None, currstate: int | None = None
    ) -> tuple[NDArray[Any], Labels]:
        """One sequence and its states, of which the first is `currstate` if that is given."""
        arrays = self._arrays()
        if currstate is not None:
            if whole("currstate", currstate, 0) >= self.n_components:
                raise ValueError(f"`currstate` is {currstate}, but there are {self.n_components} states")
            arrays["initial"] = np.eye(self.n_components)[currstate]
        seed = fresh_seed(self.random_state if random_state is None else random_state)
        values, states = self._model(arrays).sample(whole("n_samples", n_samples), seed)
        rows = values.reshape(-1, n_samples).T
        return rows.astype(np.float64 if "means" in arrays else np.int64, order="C"), states.view(np.intp)

    def get_stationary_distribution(self) -> Floats:
        """The long-run share of each state."""
        return np.array(self._model().stationary())

    def _n_parameters(self) -> int:
        return self.n_components**2 - 1 + self._emission_parameters()

    def aic(self, X: ArrayLike, lengths: ArrayLike | None = None) -> float:
        """Akaike's information criterion. Lower is better."""
        return -2 * self.score(X, lengths) + 2 * self._n_parameters()

    def bic(self, X: ArrayLike, lengths: ArrayLike | None = None) -> float:
        """The Bayesian information criterion. Lower is better."""
        return float(-2 * self.score(X, lengths) + self._n_parameters() * np.log(np.shape(X)[0]))
