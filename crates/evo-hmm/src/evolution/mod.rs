//! Populations under selection and any mechanism of mutation.

mod duals;
pub mod mechanism;

pub use duals::{Dual, MutatorReplicator, ReplicatorMutator};
