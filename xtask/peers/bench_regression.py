"""MarkovRegression and LinearRegressionHMM. `rows` holds the columns, and then the predictors."""

import warnings
from typing import Any

import numpy as np
from statsmodels.tsa.regime_switching.markov_regression import MarkovRegression

from harness import Array, Timing, timed


def statsmodels(rows: Array, varying: bool) -> Timing:
    """Its default fit, from one start, which also gives the standard errors."""
    warnings.simplefilter("ignore")
    drivers = np.column_stack([np.ones(len(rows)), rows[:, 1]]) if varying else None

    def fit() -> Any:
        model = MarkovRegression(rows[:, 0], 2, exog=rows[:, 1:], switching_variance=True, exog_tvtp=drivers)
        result = model.fit()
        return result.llf, result.bse

    return timed(fit, lambda result: result[0])


def dynamax(rows: Array, model: dict[str, Any]) -> Timing:
    import jax
    import jax.numpy as jnp
    from dynamax.hidden_markov_model import LinearRegressionHMM

    jax.config.update("jax_enable_x64", True)
    base, slopes = model["family"]["base"], jnp.array(model["family"]["coefficients"]["values"])
    states, columns, predictors = slopes.shape
    hmm = LinearRegressionHMM(states, predictors, columns, transition_matrix_concentration=1.0)
    parameters, properties = hmm.initialize(
        initial_probs=jnp.array(model["initial"]),
        transition_matrix=jnp.array(model["transitions"]),
        emission_weights=slopes,
        emission_biases=jnp.array(base["means"]),
        emission_covariances=jnp.array(base["covariances"]),
    )

    def step(parameters: Any, emissions: Any, inputs: Any) -> Any:
        sums, _ = jax.vmap(lambda y, x: hmm.e_step(parameters, y, x))(emissions, inputs)
        return hmm.m_step(parameters, properties, sums, hmm.initialize_m_step_state(parameters, properties))[
            0
        ]

    arguments = parameters, jnp.array(rows[None, :, :columns]), jnp.array(rows[None, :, columns:])
    compiled = jax.jit(step).lower(*arguments).compile()
    return timed(
        lambda: jax.block_until_ready(compiled(*arguments)),
        lambda new: [*new.transitions.transition_matrix[1], *new.emissions.weights[1, 0]],
    )
