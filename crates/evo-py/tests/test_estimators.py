"""The estimators in scikit-learn's tools, and with bad input."""

import pickle

import joblib
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from evobayes import CategoricalHMM, EvoWarning, GaussianHMM, GaussianMixture, PoissonHMM

ROWS = np.random.default_rng(0).normal(6.0 * (np.arange(240)[:, None] // 20 % 2), size=(240, 2))
COUNTS = np.abs(ROWS[:, :1]).round().astype(int)
CASES = [(GaussianMixture, ROWS), (GaussianHMM, ROWS), (PoissonHMM, COUNTS), (CategoricalHMM, COUNTS)]


@pytest.mark.filterwarnings("ignore::evobayes.EvoWarning")
@parametrize_with_checks([GaussianMixture()])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("kind", "rows"), CASES)
def test_clones_pickles_and_other_processes_give_the_same(kind, rows):
    model = kind(2).fit(rows)
    elsewhere = joblib.Parallel(2)(joblib.delayed(clone(model).fit)(rows) for _ in range(2))
    for same in clone(model).fit(rows), pickle.loads(pickle.dumps(model)), *elsewhere:
        assert same.score(rows) == model.score(rows)
    with pytest.raises(NotFittedError):
        clone(model).predict(rows)


@pytest.mark.parametrize("kind", [GaussianMixture, GaussianHMM])
def test_a_grid_search_over_a_pipeline_finds_the_size(kind):
    grid = {f"{kind.__name__.lower()}__n_components": [1, 2]}
    search = GridSearchCV(make_pipeline(StandardScaler(), kind()), grid, cv=2, error_score="raise").fit(ROWS)
    assert list(search.best_params_.values()) == [2]
    assert list(search.predict(ROWS)[[0, 20]]) == [0, 1]


def test_a_missing_value_is_marginalized():
    model = GaussianMixture(1, covariance_type="diag").fit(ROWS)
    halves = model.score_samples([[1.0, np.nan], [np.nan, 2.0]])
    assert halves.sum() == pytest.approx(model.score([[1.0, 2.0]]))


def test_a_warm_start_goes_on_from_the_last_fit():
    start = {"n_components": 2, "means_init": [[1, 1], [2, 2]], "tol": 0}
    warm = GaussianMixture(max_iter=1, warm_start=True, **start).fit(ROWS).fit(ROWS)
    assert warm.score(ROWS) == pytest.approx(GaussianMixture(max_iter=2, **start).fit(ROWS).score(ROWS))


def test_impossible_data_score_minus_infinity():
    model = CategoricalHMM(1, n_features=3).fit([[0], [1], [1]])
    assert model.score([[0], [2]]) == -np.inf


@pytest.mark.parametrize(
    ("model", "name"),
    [
        (GaussianMixture(2, reg_covar=1e-3), "reg_covar"),
        (GaussianMixture(2, init_params="random"), "init_params"),
        (GaussianMixture(2, n_init=3, means_init=[[0, 0], [6, 6]]), "n_init"),
        (GaussianMixture(4, max_iter=2), "max_iter"),
        (GaussianHMM(2, min_covar=0.1), "min_covar"),
        (GaussianHMM(2, transmat_prior=np.eye(2) + 1), "transmat_prior"),
        (GaussianHMM(2, params="stmcw"), "params"),
    ],
)
def test_an_argument_that_is_not_honoured_warns(model, name):
    with pytest.warns(EvoWarning, match=name):
        model.fit(ROWS)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: GaussianHMM(0).fit(ROWS), "n_components"),
        (lambda: GaussianHMM(2, covariance_type="round").fit(ROWS), "covariance_type"),
        (lambda: GaussianHMM(2, tol=np.nan).fit(ROWS), "tol"),
        (lambda: GaussianHMM(2).fit(ROWS, [100, 100]), "lengths"),
        (lambda: GaussianHMM(2).fit(ROWS, [241, -1]), "lengths"),
        (lambda: GaussianHMM(2).fit(ROWS).score(ROWS[:, :1]), "1 features"),
        (lambda: GaussianHMM(2).fit(ROWS).set_params(n_components=3).score(ROWS), "startprob_"),
        (lambda: GaussianMixture(2, means_init=[[0, 0]]).fit(ROWS), "means_init"),
        (lambda: GaussianMixture(2).fit(np.where(ROWS > 8, np.inf, ROWS)), "X: row .* inf"),
        (lambda: GaussianMixture(2).fit(ROWS * [1, 0]), "column 1 is constant"),
        (lambda: GaussianMixture(2).fit(ROWS).sample(10**12), "too many"),
        (lambda: GaussianMixture(2, weights_init=[1, 1]).fit(ROWS), "`weights_`.*sum"),
        (lambda: PoissonHMM(2).fit(ROWS), "count"),
        (lambda: CategoricalHMM(2, n_features=2).fit(COUNTS), "symbol"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
