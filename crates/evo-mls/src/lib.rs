//! Multilevel selection as hierarchical Bayesian inference.
