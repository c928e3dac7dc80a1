"""In place of `sklearn.mixture.GaussianMixture`."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import DensityMixin

from .. import _native
from .._feedback import warn
from ._base import (
    SHAPES,
    Arrays,
    Estimator,
    Floats,
    Labels,
    Seed,
    covariance_parameters,
    covariance_shape,
    fresh_seed,
    one_of,
    shaped,
    whole,
)


class GaussianMixture(DensityMixin, Estimator):  # type: ignore[misc]
    """A mixture of Gaussians, with scikit-learn's arguments, methods and attributes.

    An argument that is `None` leaves the choice to evo, which makes many starts and runs until it converges.
    `n_init` adds a search with that many starts. `reg_covar` and `init_params` are not used, and warn.
    NaN in the data is a missing value.
    """

    __module__ = "evobayes"
    _noun = "component"
    _steps = "max_iter"
    _attributes = {"weights": "weights_", "means": "means_", "covariances": "covariances_"}
    _unused = {"reg_covar": 0, "init_params": None}

    weights_: Floats
    means_: Floats
    covariances_: Floats

    def __init__(
        self,
        n_components: int = 1,
        *,
        covariance_type: str = "full",
        tol: float | None = None,
        reg_covar: float | None = None,
        max_iter: int | None = None,
        n_init: int | None = None,
        init_params: str | None = None,
        weights_init: ArrayLike | None = None,
        means_init: ArrayLike | None = None,
        precisions_init: ArrayLike | None = None,
        random_state: Seed = None,
        warm_start: bool = False,
        verbose: int = 0,
        verbose_interval: int = 10,
    ) -> None:
        self.n_components = n_components
        self.covariance_type = covariance_type
        self.tol = tol
        self.reg_covar = reg_covar
        self.max_iter = max_iter
        self.n_init = n_init
        self.init_params = init_params
        self.weights_init = weights_init
        self.means_init = means_init
        self.precisions_init = precisions_init
        self.random_state = random_state
        self.warm_start = warm_start
        self.verbose = verbose
        self.verbose_interval = verbose_interval

    def _family(self) -> str:
        return one_of("covariance_type", self.covariance_type, SHAPES)

    def _shapes(self, types: int, width: int) -> dict[str, tuple[int, ...]]:
        covariances = covariance_shape(self._family(), types, width)
        return {"weights": (types,), "means": (types, width), "covariances": covariances}

    @property
    def _is_dense(self) -> bool:
        return self._family() in ("full", "tied")

    def _inverse(self, matrices: ArrayLike) -> Floats:
        array = np.asarray(matrices, np.float64)
        try:
            return np.asarray(np.linalg.inv(array) if self._is_dense else 1 / array, np.float64)
        except np.linalg.LinAlgError as error:
            raise ValueError(f"the precisions or the covariances have no inverse: {error}") from None

    @property
    def precisions_(self) -> Floats:
        """The inverses of `covariances_`. Setting either sets the other."""
        return self._inverse(self.covariances_)

    @precisions_.setter
    def precisions_(self, precisions: ArrayLike) -> None:
        self.covariances_ = self._inverse(precisions)

    @property
    def precisions_cholesky_(self) -> Floats:
        """The upper triangular roots of `precisions_`. Setting them sets `covariances_`."""
        if not self._is_dense:
            return np.sqrt(self.precisions_)
        return np.triu(self._inverse(np.linalg.cholesky(self.covariances_)).swapaxes(-1, -2))

    @precisions_cholesky_.setter
    def precisions_cholesky_(self, roots: ArrayLike) -> None:
        inverse = self._inverse(roots)
        self.covariances_ = inverse.swapaxes(-1, -2) @ inverse if self._is_dense else inverse**2

    def _given(self, width: int) -> Arrays:
        if self.warm_start and self.__sklearn_is_fitted__():
            return self._held(list(self._attributes), width)
        shapes = self._shapes(whole("n_components", self.n_components), width)
        arguments = {"weights": "weights_init", "means": "means_init", "covariances": "precisions_init"}
        given = {
            name: shaped(argument, getattr(self, argument), shapes[name])
            for name, argument in arguments.items()
            if getattr(self, argument) is not None
        }
        return {name: self._inverse(one) if name == "covariances" else one for name, one in given.items()}

    def fit(self, X: ArrayLike, y: object = None) -> "GaussianMixture":
        """Finds the best mixture, or climbs from the one that the `_init` arguments or `warm_start` give."""
        rows, options = self._rows(X, reset=True), self._options()
        if len(rows) < 2:
            raise ValueError("X has 1 sample, and a covariance needs at least 2")
        given = self._given(rows.shape[1])
        if self.n_init is not None and whole("n_init", self.n_init) > 1:
            options["restarts"] = self.n_init
            if "means" in given:
                warn("`n_init` is not used: the means are given, so there is one start")
        fit = self._fit(_native.Data(rows, None), rows.shape[1], given, options)
        self.converged_, self.n_iter_ = not fit.is_out_of_steps, fit.iterations
        self.lower_bounds_ = [total / len(rows) for total in fit.history]
        self.lower_bound_ = self.lower_bounds_[-1]
        if self.verbose:
            for bound in self.lower_bounds_[:: whole("verbose_interval", self.verbose_interval)]:
                print(f"  lower bound {bound:.5f}")
            print(f"{'Converged' if self.converged_ else 'Stopped'} after {self.n_iter_} steps.")
        return self

    def _read(self, X: ArrayLike) -> tuple[_native.Hidden, _native.Data]:
        return self._model(), _native.Data(self._rows(X), None)

    def fit_predict(self, X: ArrayLike, y: object = None) -> Labels:
        """Fits, and gives each row's component."""
        return self.fit(X).predict(X)

    def predict(self, X: ArrayLike) -> Labels:
        """Each row's most probable component."""
        model, data = self._read(X)
        return model.decode(data)[1].view(np.intp)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Each component's posterior probability, at each row."""
        model, data = self._read(X)
        return model.probabilities(data).reshape(-1, self.n_components)

    def score_samples(self, X: ArrayLike) -> Floats:
        """Each row's log likelihood."""
        model, data = self._read(X)
        return model.row_log_likelihoods(data)

    def _total(self, X: ArrayLike) -> tuple[float, int]:
        model, rows = self._model(), self._rows(X)
        return model.log_likelihood(_native.Data(rows, None)), len(rows)

    def score(self, X: ArrayLike, y: object = None) -> float:
        """The mean log likelihood of a row."""
        total, rows = self._total(X)
        return total / rows

    def _n_parameters(self) -> int:
        types, width = self.n_components, self._width()
        return types - 1 + types * width + covariance_parameters(self._family(), types, width)

    def aic(self, X: ArrayLike) -> float:
        """Akaike's information criterion. Lower is better."""
        return -2 * self._total(X)[0] + 2 * self._n_parameters()

    def bic(self, X: ArrayLike) -> float:
        """The Bayesian information criterion. Lower is better."""
        total, rows = self._total(X)
        return float(-2 * total + self._n_parameters() * np.log(rows))

    def sample(self, n_samples: int = 1) -> tuple[Floats, Labels]:
        """Rows and their components, in the order of the components."""
        values, types = self._model().sample(whole("n_samples", n_samples), fresh_seed(self.random_state))
        order = np.argsort(types, kind="stable")
        return values.reshape(-1, n_samples).T[order], types.view(np.intp)[order]
