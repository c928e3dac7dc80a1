//! The built-in families.

mod categorical;
mod gamma;
mod gaussian;
mod linear;
mod poisson;
mod product;
mod special;
mod student;

pub use categorical::Categorical;
pub use gamma::Gamma;
pub use gaussian::{Covariance, Gaussian};
pub use poisson::Poisson;
pub use product::{BuiltIn, Product};
pub use student::StudentT;

/// The entries of `values` that `types` lists.
fn selected<T: Clone>(values: &[T], types: &[usize]) -> Vec<T> {
    types.iter().map(|&index| values[index].clone()).collect()
}
