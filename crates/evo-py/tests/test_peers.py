"""Each estimator against its peer, on the same parameters."""

import inspect

import numpy as np
import pytest
import sklearn.mixture
from hmmlearn import hmm
from numpy.testing import assert_allclose, assert_array_equal

import evobayes

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
SHAPES = ["full", "diag", "tied", "spherical"]
MEANS = np.array([[0.0, 1.0], [2.5, 0.0], [1.0, 3.0]])
FULL = np.array([[[1.0, 0.3], [0.3, 0.5]], [[0.7, -0.2], [-0.2, 1.2]], [[0.4, 0.1], [0.1, 0.9]]])
COVARIANCES = {"full": FULL, "diag": FULL[:, [0, 1], [0, 1]], "tied": FULL[0], "spherical": FULL[:, 0, 0]}
CHAIN = {
    "startprob_": np.array([0.5, 0.3, 0.2]),
    "transmat_": np.array([[0.8, 0.15, 0.05], [0.1, 0.7, 0.2], [0.3, 0.1, 0.6]]),
}
HMMS = [
    *[
        (
            "GaussianHMM",
            {"covariance_type": one, "covars_prior": 0},
            {"means_": MEANS, "covars_": COVARIANCES[one]},
        )
        for one in SHAPES
    ],
    ("PoissonHMM", {}, {"lambdas_": 1 + 3 * MEANS}),
    (
        "CategoricalHMM",
        {},
        {"emissionprob_": np.array([[0.7, 0.2, 0.1, 0], [0.1, 0.5, 0.2, 0.2], [0.1, 0.1, 0.2, 0.6]])},
    ),
]
LENGTHS = [150, 1, 249]


def pair(name, arguments, attributes, **more):
    models = [getattr(library, name)(3, **arguments, **more) for library in (evobayes, hmm)]
    for model in models:
        for attribute, value in (CHAIN | attributes).items():
            setattr(model, attribute, value.copy())
    return *models, models[1].sample(sum(LENGTHS), random_state=0)[0]


@pytest.mark.parametrize(
    "peer", [hmm.GaussianHMM, hmm.PoissonHMM, hmm.CategoricalHMM, sklearn.mixture.GaussianMixture]
)
def test_arguments_and_methods_are_the_peers(peer):
    def arguments(function):
        return [(one.name, one.kind) for one in inspect.signature(function).parameters.values()]

    ours = getattr(evobayes, peer.__name__)
    assert arguments(ours) == arguments(peer)
    for name, method in inspect.getmembers(peer, inspect.isfunction):
        assert name.startswith("_") or arguments(getattr(ours, name)) == arguments(method), name


@pytest.mark.parametrize("case", HMMS)
def test_an_hmm_infers_as_hmmlearn_does(case):
    ours, theirs, rows = pair(*case)
    for method in "score", "aic", "bic", "predict", "predict_proba":
        assert_allclose(
            getattr(ours, method)(rows, LENGTHS), getattr(theirs, method)(rows, LENGTHS), atol=1e-9
        )
    for algorithm in "viterbi", "map":
        (log, path), expected = (one.decode(rows, LENGTHS, algorithm) for one in (ours, theirs))
        assert log == pytest.approx(expected[0]) and path.dtype == expected[1].dtype
        assert_array_equal(path, expected[1])
    assert_allclose(ours.score_samples(rows)[1], theirs.score_samples(rows)[1], atol=1e-9)
    assert_allclose(ours.get_stationary_distribution(), theirs.get_stationary_distribution())
    drawn, states = ours.sample(4000, random_state=0, currstate=2)
    assert states[0] == 2 and drawn.dtype == rows.dtype and drawn.shape == (4000, rows.shape[1])
    assert theirs.score(drawn) / 4000 == pytest.approx(theirs.score(rows) / len(rows), rel=0.05)


@pytest.mark.parametrize("frozen", ["", "t"])
@pytest.mark.parametrize("case", HMMS)
def test_an_hmm_steps_as_hmmlearn_does(case, frozen):
    params = getattr(hmm, case[0])().params.replace(frozen, "")
    ours, theirs, rows = pair(*case, n_iter=4, tol=-np.inf, init_params="", params=params)
    ours.fit(rows, LENGTHS), theirs.fit(rows, LENGTHS)
    for attribute in CHAIN | case[2]:
        expected = getattr(theirs, attribute)
        # hmmlearn repeats each spherical matrix once for each column.
        assert_allclose(getattr(ours, attribute), expected[:: len(expected) // 3], atol=1e-8)
    assert_allclose(ours.monitor_.history, theirs.monitor_.history)
    assert ours.n_features == theirs.n_features


@pytest.mark.parametrize(("name", "arguments", "attributes"), HMMS)
def test_a_default_hmm_fit_is_no_worse_than_hmmlearn(name, arguments, attributes):
    rows = pair(name, arguments, attributes)[2]
    ours, theirs = (
        getattr(one, name)(3, random_state=0, **arguments).fit(rows, LENGTHS) for one in (evobayes, hmm)
    )
    assert ours.monitor_.converged and ours.score(rows, LENGTHS) >= theirs.score(rows, LENGTHS)


def test_a_chain_from_left_to_right_keeps_its_zeros_and_finds_its_order():
    rows = np.random.default_rng(0).normal(np.tile(np.repeat([9.0, 0.0, 4.0], 20), 3))[:, None]
    model = evobayes.GaussianHMM(3, init_params="mc", params="mct")
    model.startprob_, model.transmat_ = [1, 0, 0], [[0.5, 0.5, 0], [0, 0.5, 0.5], [0, 0, 1]]
    model.fit(rows, [60] * 3)
    assert_allclose(model.means_[:, 0], [9, 0, 4], atol=0.4)
    assert not np.tril(model.transmat_, -1).any()


def mixtures(shape, **more):
    rows = np.random.default_rng(0).normal(np.repeat(MEANS, 100, 0), 0.8)
    inverse = np.linalg.inv if shape in ("full", "tied") else np.reciprocal
    start = {
        "weights_init": CHAIN["startprob_"],
        "means_init": MEANS,
        "precisions_init": inverse(COVARIANCES[shape]),
    }
    options = {"covariance_type": shape, "reg_covar": 0, **start, **more}
    return *(one.GaussianMixture(3, **options).fit(rows) for one in (evobayes, sklearn.mixture)), rows


@pytest.mark.parametrize("shape", SHAPES)
def test_a_mixture_steps_and_infers_as_scikit_learn_does(shape):
    ours, theirs, rows = mixtures(shape, max_iter=5, tol=0)
    for attribute in (name for name in vars(theirs) if name.endswith("_")):
        assert np.shape(getattr(ours, attribute)) == np.shape(getattr(theirs, attribute)), attribute
        assert_allclose(getattr(ours, attribute), getattr(theirs, attribute), atol=1e-9, err_msg=attribute)
    for method in "score", "score_samples", "aic", "bic", "predict", "predict_proba":
        assert_allclose(getattr(ours, method)(rows), getattr(theirs, method)(rows), atol=1e-9)
    drawn, types = ours.sample(6000)
    assert_allclose([drawn[types == one].mean(0) for one in range(3)], ours.means_, atol=0.15)


@pytest.mark.parametrize("attribute", ["covariances_", "precisions_", "precisions_cholesky_"])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_mixture_can_be_set_by_hand(shape, attribute):
    _, theirs, rows = mixtures(shape)
    ours = evobayes.GaussianMixture(3, covariance_type=shape)
    for name in "weights_", "means_", attribute:
        setattr(ours, name, getattr(theirs, name))
    assert_allclose(ours.score_samples(rows), theirs.score_samples(rows))
    assert evobayes.GaussianMixture(3, covariance_type=shape).fit(rows).score(rows) >= theirs.score(rows)


@pytest.mark.parametrize("rows", [50, 20_001])
def test_the_layout_and_type_of_an_array_do_not_matter(rows):
    model = mixtures("full")[0]
    wide = np.random.default_rng(0).integers(5, size=(rows, 4))
    plain = wide[::-1, ::2].astype(float, order="C")
    for same in (
        wide[::-1, ::2],
        np.asfortranarray(plain),
        *(plain.astype(one) for one in ("f4", "u1", ">f8")),
    ):
        assert_array_equal(model.score_samples(same), model.score_samples(plain))
    assert_allclose(model.score_samples(plain)[-3:], model.score_samples(plain[-3:]))
