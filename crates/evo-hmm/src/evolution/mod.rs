//! Populations that mutate.
