//! The built-in families. A new one is a file here, and a line in the list below.

mod categorical;
mod gamma;
mod gaussian;
mod linear;
mod poisson;
mod product;
mod special;
mod student;

use std::any::Any;

pub use gaussian::Covariance;
pub use product::Product;

use crate::Family;

macro_rules! built_in_families {
    ($($module:ident::$family:ident,)*) => {
        pub mod built_in {
            $(pub use super::$module::$family;)*
        }
        use built_in::*;

        /// Any one of the built-in families: the form in which the blocks of a [`Product`] are stored.
        #[derive(Clone, Debug, PartialEq)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        #[cfg_attr(feature = "serde", serde(tag = "family", rename_all = "kebab-case"))]
        #[allow(missing_docs, reason = "each variant is the family of its name")]
        pub enum BuiltIn {
            $($family($family),)*
        }

        impl BuiltIn {
            /// The family itself.
            pub fn family(&self) -> &dyn Family {
                match self {
                    $(Self::$family(family) => family,)*
                }
            }

            fn of(family: &dyn Any) -> Option<Self> {
                None$(.or_else(|| family.downcast_ref().cloned().map(Self::$family)))*
            }
        }
    };
}

built_in_families! {
    gaussian::Gaussian,
    student::StudentT,
    poisson::Poisson,
    gamma::Gamma,
    categorical::Categorical,
}

/// The entries of `values` that `types` lists.
fn selected<T: Clone>(values: &[T], types: &[usize]) -> Vec<T> {
    types.iter().map(|&index| values[index].clone()).collect()
}
