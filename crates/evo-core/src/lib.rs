//! Populations as probability distributions, and the one step that is both selection and Bayes' rule.
