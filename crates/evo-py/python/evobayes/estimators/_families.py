"""In place of hmmlearn's three models. Each adds its arguments and its emissions to `BaseHMM`."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._base import SHAPES, Floats, Seed, covariance_parameters, covariance_shape, one_of, shaped, whole
from ._hmm import CHAIN, BaseHMM

FLAT_PRIORS = {"startprob_prior": 1, "transmat_prior": 1}
LETTERS = {"s": "initial", "t": "transitions"}


class GaussianHMM(BaseHMM):
    """An HMM of measurements, with hmmlearn's arguments, methods and attributes.

    An argument that is `None` leaves the choice to evo, which makes many starts and runs until it converges.
    `min_covar` and the priors are not used, and warn. NaN in the data is a missing value.
    """

    __module__ = "evobayes"
    _attributes = CHAIN | {"means": "means_", "covariances": "_covars_"}
    _letters = LETTERS | {"m": "means", "c": "covariances"}
    _unused = FLAT_PRIORS | {
        "min_covar": 0,
        "means_prior": 0,
        "means_weight": 0,
        "covars_prior": 0,
        "covars_weight": 1,
    }

    means_: Floats

    def __init__(
        self,
        n_components: int = 1,
        covariance_type: str = "diag",
        min_covar: float | None = None,
        startprob_prior: ArrayLike = 1.0,
        transmat_prior: ArrayLike = 1.0,
        means_prior: ArrayLike = 0,
        means_weight: ArrayLike = 0,
        covars_prior: ArrayLike | None = None,
        covars_weight: ArrayLike = 1,
        algorithm: str = "viterbi",
        random_state: Seed = None,
        n_iter: int | None = None,
        tol: float | None = None,
        verbose: bool = False,
        params: str = "stmc",
        init_params: str = "stmc",
        implementation: str = "log",
    ) -> None:
        self.n_components = n_components
        self.covariance_type = covariance_type
        self.min_covar = min_covar
        self.startprob_prior = startprob_prior
        self.transmat_prior = transmat_prior
        self.means_prior = means_prior
        self.means_weight = means_weight
        self.covars_prior = covars_prior
        self.covars_weight = covars_weight
        self.algorithm = algorithm
        self.random_state = random_state
        self.n_iter = n_iter
        self.tol = tol
        self.verbose = verbose
        self.params = params
        self.init_params = init_params
        self.implementation = implementation

    def _family(self) -> str:
        return one_of("covariance_type", self.covariance_type, SHAPES)

    def _shapes(self, types: int, width: int) -> dict[str, tuple[int, ...]]:
        covariances = covariance_shape(self._family(), types, width)
        return self._chain_shapes(types) | {"means": (types, width), "covariances": covariances}

    def _emission_parameters(self) -> int:
        types, width = self.n_components, self._width()
        return types * width + covariance_parameters(self._family(), types, width)

    @property
    def covars_(self) -> Floats:
        """A whole matrix for each state. It is set in the shape that `covariance_type` says."""
        held, types = self._covars_, self.n_components
        if self._family() in ("full", "tied"):
            return held if self._family() == "full" else np.tile(held, (types, 1, 1))
        width = held.shape[1] if held.ndim == 2 else self._width()
        return np.asarray(held.reshape(types, -1, 1) * np.eye(width), np.float64)

    @covars_.setter
    def covars_(self, covariances: ArrayLike) -> None:
        array = np.array(covariances, np.float64, ndmin=1)
        if self._family() == "spherical" and array.ndim == 2 and np.all(array == array[:, :1]):
            array = array[:, 0]
        shape = covariance_shape(self._family(), self.n_components, array.shape[-1])
        self._covars_ = shaped("covars_", array, shape)


class PoissonHMM(BaseHMM):
    """An HMM of counts, with hmmlearn's arguments, methods and attributes. See `GaussianHMM`."""

    __module__ = "evobayes"
    _attributes = CHAIN | {"rates": "lambdas_"}
    _letters = LETTERS | {"l": "rates"}
    _unused = FLAT_PRIORS | {"lambdas_prior": 0, "lambdas_weight": 0}

    lambdas_: Floats

    def __init__(
        self,
        n_components: int = 1,
        startprob_prior: ArrayLike = 1.0,
        transmat_prior: ArrayLike = 1.0,
        lambdas_prior: ArrayLike = 0.0,
        lambdas_weight: ArrayLike = 0.0,
        algorithm: str = "viterbi",
        random_state: Seed = None,
        n_iter: int | None = None,
        tol: float | None = None,
        verbose: bool = False,
        params: str = "stl",
        init_params: str = "stl",
        implementation: str = "log",
    ) -> None:
        self.n_components = n_components
        self.startprob_prior = startprob_prior
        self.transmat_prior = transmat_prior
        self.lambdas_prior = lambdas_prior
        self.lambdas_weight = lambdas_weight
        self.algorithm = algorithm
        self.random_state = random_state
        self.n_iter = n_iter
        self.tol = tol
        self.verbose = verbose
        self.params = params
        self.init_params = init_params
        self.implementation = implementation

    def _family(self) -> str:
        return "poisson"

    def _shapes(self, types: int, width: int) -> dict[str, tuple[int, ...]]:
        return self._chain_shapes(types) | {"rates": (types, width)}

    def _emission_parameters(self) -> int:
        return self.n_components * self._width()


class CategoricalHMM(BaseHMM):
    """An HMM of symbols from 0, with hmmlearn's arguments, methods and attributes. See `GaussianHMM`."""

    __module__ = "evobayes"
    _attributes = CHAIN | {"probabilities": "emissionprob_"}
    _letters = LETTERS | {"e": "probabilities"}
    _unused = FLAT_PRIORS | {"emissionprob_prior": 1}

    emissionprob_: Floats

    def __init__(
        self,
        n_components: int = 1,
        startprob_prior: ArrayLike = 1.0,
        transmat_prior: ArrayLike = 1.0,
        *,
        emissionprob_prior: ArrayLike = 1.0,
        n_features: int | None = None,
        algorithm: str = "viterbi",
        random_state: Seed = None,
        n_iter: int | None = None,
        tol: float | None = None,
        verbose: bool = False,
        params: str = "ste",
        init_params: str = "ste",
        implementation: str = "log",
    ) -> None:
        self.n_components = n_components
        self.startprob_prior = startprob_prior
        self.transmat_prior = transmat_prior
        self.emissionprob_prior = emissionprob_prior
        self.n_features = n_features
        self.algorithm = algorithm
        self.random_state = random_state
        self.n_iter = n_iter
        self.tol = tol
        self.verbose = verbose
        self.params = params
        self.init_params = init_params
        self.implementation = implementation

    def _family(self) -> str:
        return "categorical"

    def _shapes(self, types: int, width: int) -> dict[str, tuple[int, ...]]:
        return self._chain_shapes(types) | {"probabilities": (types, width)}

    def _emission_parameters(self) -> int:
        return self.n_components * (self._width() - 1)

    def _rows(self, X: ArrayLike, reset: bool = False) -> NDArray[Any]:
        """hmmlearn also takes one sequence as a row."""
        return super()._rows(np.transpose(X) if np.shape(X)[:-1] == (1,) else X, reset)

    def _width_for(self, rows: NDArray[Any]) -> int:
        if self.n_features is not None:
            return whole("n_features", self.n_features)
        if "e" not in self.init_params and hasattr(self, "emissionprob_"):
            return self._width()
        return int(np.fmax.reduce(rows, None, initial=0)) + 1
