//! What the tasks and the benchmark share.

#[allow(missing_docs, reason = "it is not published")]
pub mod shell;

/// The Rust code in the README and the manual, as documentation tests.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/extending.md")]
#[doc = include_str!("../../docs/predictors.md")]
struct Manual;
