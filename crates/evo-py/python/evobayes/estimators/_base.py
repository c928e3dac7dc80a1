"""What mixtures and HMMs share: their arguments, their parameters as attributes, and the course of a fit."""

import numbers
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import check_random_state
from sklearn.utils.validation import validate_data

from .. import _native
from .._feedback import Progress, warn

Floats: TypeAlias = NDArray[np.float64]
Labels: TypeAlias = NDArray[np.intp]
Arrays: TypeAlias = dict[str, Floats]
Seed: TypeAlias = int | np.random.RandomState | None

#: The native half reads these without a further copy.
TYPES = [np.float64, np.float32, np.int64]
SHAPES = ("full", "diag", "tied", "spherical")
#: The parameters that say where each type lies. With one of them given, there is nothing to search for.
PLACES = {"means", "rates", "probabilities"}


def whole(name: str, value: Any, least: int = 1) -> int:
    is_whole = isinstance(value, numbers.Integral) and not isinstance(value, bool)
    if not (is_whole and least <= value < 2**63):
        raise ValueError(f"`{name}` is {value!r}, but must be a whole number from {least}")
    return int(value)


def one_of(name: str, value: Any, choices: tuple[str, ...]) -> str:
    if not (isinstance(value, str) and value in choices):
        raise ValueError(f"`{name}` is {value!r}, but must be one of {', '.join(choices)}")
    return value


def shaped(name: str, value: Any, shape: tuple[int, ...]) -> Floats:
    array = np.require(value, np.float64, ["A", "E"])
    if array.shape != shape:
        raise ValueError(f"`{name}` has the shape {array.shape}, but must have {shape}")
    return array


def covariance_shape(shape: str, types: int, columns: int) -> tuple[int, ...]:
    return {
        "full": (types, columns, columns),
        "diag": (types, columns),
        "tied": (columns, columns),
        "spherical": (types,),
    }[shape]


def covariance_parameters(shape: str, types: int, columns: int) -> int:
    triangle = columns * (columns + 1) // 2
    return {"full": types * triangle, "diag": types * columns, "tied": triangle, "spherical": types}[shape]


def fresh_seed(random_state: Seed) -> int:
    if isinstance(random_state, numbers.Integral):
        return whole("random_state", random_state, 0)
    return int(check_random_state(random_state).randint(2**31))


class Estimator(BaseEstimator):  # type: ignore[misc]
    """The attributes are the whole model, so one that is set by hand takes effect at the next call."""

    _noun: ClassVar[str]
    #: The argument that limits the steps.
    _steps: ClassVar[str]
    #: The attribute that holds each of the native model's arrays.
    _attributes: ClassVar[Mapping[str, str]]
    #: Arguments that have no counterpart, each with the value at which it has no effect.
    _unused: ClassVar[Mapping[str, float | None]]

    n_components: int
    random_state: Seed
    tol: float | None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return all(hasattr(self, attribute) for attribute in self._attributes.values())

    def _family(self) -> str:
        raise NotImplementedError

    def _shapes(self, types: int, width: int) -> dict[str, tuple[int, ...]]:
        """Each array's shape. The width is the number of columns, or of symbols."""
        raise NotImplementedError

    def _width(self) -> int:
        (place,) = PLACES & set(self._attributes)
        shape = np.shape(getattr(self, self._attributes[place]))
        if len(shape) != 2:
            raise ValueError(f"`{self._attributes[place]}` must have a row for each {self._noun}")
        return int(shape[1])

    def _arrays(self) -> Arrays:
        if lacking := [name for name in self._attributes.values() if not hasattr(self, name)]:
            names = ", ".join(name.lstrip("_") for name in lacking)
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call `fit`, or set {names}.")
        return self._held(list(self._attributes), self._width())

    def _held(self, names: list[str], width: int) -> Arrays:
        shapes = self._shapes(whole("n_components", self.n_components), width)
        attributes = {name: self._attributes[name] for name in names}
        return {
            name: shaped(one.lstrip("_"), getattr(self, one), shapes[name])
            for name, one in attributes.items()
        }

    def _model(self, arrays: Arrays | None = None) -> _native.Hidden:
        flat = {name: array.ravel() for name, array in (arrays or self._arrays()).items()}
        try:
            return _native.Hidden(self._family(), flat)
        except ValueError as error:
            name, _, cause = str(error).partition(": ")
            if name not in self._attributes:
                raise
            raise ValueError(f"`{self._attributes[name]}`: {cause}") from None

    def _rows(self, X: ArrayLike, reset: bool = False) -> NDArray[Any]:
        is_plain = type(X) is np.ndarray and X.ndim == 2 and X.size > 0 and X.dtype in TYPES
        is_as_before = is_plain and not reset and not hasattr(self, "feature_names_in_")
        # scikit-learn's check takes longer than the work on a small array.
        if not (is_as_before and np.shape(X)[1] == getattr(self, "n_features_in_", np.shape(X)[1])):
            X = validate_data(self, X, reset=reset, dtype=TYPES, ensure_all_finite=False)
        return np.require(X, requirements="A")

    def _options(self, rows: int = 1) -> dict[str, Any]:
        """`tol` is for this many rows together."""
        for name, neutral in self._unused.items():
            if (value := getattr(self, name)) is not None and not np.all(np.asarray(value) == neutral):
                warn(f"`{name}` is not used: the fit is by maximum likelihood, from starts of its own")
        if not (self.tol is None or (isinstance(self.tol, numbers.Real) and self.tol < np.inf)):
            raise ValueError(f"`tol` is {self.tol!r}, but must be a finite number")
        steps = getattr(self, self._steps)
        return {
            "max_iterations": None if steps is None else whole(self._steps, steps, 0),
            "tolerance": None if self.tol is None else max(float(self.tol), 0) / rows,
            "restarts": None,
            "seed": 0 if self.random_state is None else fresh_seed(self.random_state),
            "frozen": [],
        }

    def _fit(self, data: _native.Data, width: int, given: Arrays, options: dict[str, Any]) -> _native.Fitted:
        """Searches, or climbs from what is given, and sets the attributes."""
        with Progress() as progress:
            if given or options["frozen"]:
                starts = self._starts(data, width, given, options, progress)
                fit = best([climb(self._model(start), data, options, progress) for start in starts])
            else:
                fit = self._search(data, width, options, progress)
        for name, array in self._unpacked(fit, width).items():
            setattr(self, self._attributes[name], array)
        self._warn_of(fit, is_meant_to_stop=options["tolerance"] == 0)
        return fit

    def _search(
        self, data: _native.Data, width: int, options: dict[str, Any], progress: Progress, types: int = 0
    ) -> _native.Fitted:
        is_hmm, types = "transitions" in self._attributes, types or whole("n_components", self.n_components)
        # A number of starts adds to the usual search, which may well have more.
        counts = dict.fromkeys([None, options["restarts"]])
        searches: list[dict[str, Any]] = [options | {"frozen": [], "restarts": count} for count in counts]
        family = self._family(), width
        return best([_native.search(is_hmm, family, types, data, one, progress) for one in searches])

    def _unpacked(self, fit: _native.Fitted, width: int, types: int = 0) -> Arrays:
        shapes = self._shapes(types or self.n_components, width)
        return {name: array.reshape(shapes[name]) for name, array in fit.model.arrays().items()}

    def _starts(
        self, data: _native.Data, width: int, given: Arrays, options: dict[str, Any], progress: Progress
    ) -> Iterator[Arrays]:
        """What is given. The rest comes from a search or, if the types have places, from all the data."""
        if not PLACES & set(given):
            free = options | {"max_iterations": None, "tolerance": None}
            yield self._unpacked(self._search(data, width, free, progress), width) | given
            return
        shapes = self._shapes(self.n_components, width)
        even = {name: np.full(shapes[name], 1 / self.n_components) for name in shapes}
        if "covariances" in shapes and "covariances" not in given:
            pooled = self._unpacked(self._search(data, width, options, progress, 1), width, 1)
            even["covariances"] = np.broadcast_to(pooled["covariances"], shapes["covariances"])
        yield even | given

    def _warn_of(self, fit: _native.Fitted, is_meant_to_stop: bool) -> None:
        fewer = "try a smaller `n_components`"
        for index in fit.spikes:
            warn(f"{self._noun} {index} is a spike on tied values or on a few rows; {fewer}")
        for index in fit.dead:
            warn(f"{self._noun} {index} died: it explains no row, and keeps its parameters")
        for index in fit.twins:
            warn(f"{self._noun} {index} is the same as another; {fewer}")
        if fit.is_out_of_steps and not is_meant_to_stop:
            warn(f"the fit has not converged; raise `{self._steps}`, or leave it out")


def climb(
    model: _native.Hidden, data: _native.Data, options: dict[str, Any], progress: Progress
) -> _native.Fitted:
    """One step, or a number of them that cannot stop early, are the peer's very steps."""
    steps = options["max_iterations"]
    if steps and (steps == 1 or options["tolerance"] == 0):
        return model.steps(data, steps, options["frozen"], progress)
    return model.climb(data, options, progress)


def best(fits: list[_native.Fitted]) -> _native.Fitted:
    return max(fits, key=lambda fit: (not fit.spikes, fit.history[-1]))
