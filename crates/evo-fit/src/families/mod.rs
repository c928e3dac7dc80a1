//! The built-in families. A new one is a file here, and a line in the list below.

mod categorical;
mod gamma;
mod gaussian;
mod linear;
mod listed;
mod poisson;
mod product;
mod special;
mod student;

use std::any::Any;

pub use gaussian::Covariance;
use listed::Listed;
pub use listed::{BlockShape, Entry, Estimate, KeyForm, Scope};
pub use product::Product;

use crate::{Family, Result};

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

        /// Which built-in family.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        #[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
        #[allow(missing_docs, reason = "each variant is the family of its name")]
        pub enum FamilyName {
            $($family,)*
        }

        impl FamilyName {
            /// Every built-in family.
            pub const ALL: &[Self] = &[$(Self::$family),*];

            /// Its names, its kind of data and its keys.
            pub fn entry(self) -> &'static Entry {
                match self {
                    $(Self::$family => &$family::ENTRY,)*
                }
            }

            /// A family of one type, for a fit to start from.
            pub fn template(self, block: BlockShape) -> Result<BuiltIn> {
                match self {
                    $(Self::$family => $family::template(block).map(BuiltIn::$family),)*
                }
            }
        }

        impl BuiltIn {
            /// Which family it is.
            pub fn name(&self) -> FamilyName {
                match self {
                    $(Self::$family(_) => FamilyName::$family,)*
                }
            }

            /// Its parameters as people read them.
            pub fn estimates(&self) -> Vec<Estimate> {
                match self {
                    $(Self::$family(family) => family.estimates(),)*
                }
            }

            /// The Gaussian that has its centres and ellipses, if there is one.
            pub fn gaussian(&self) -> Option<&Gaussian> {
                match self {
                    $(Self::$family(family) => family.gaussian(),)*
                }
            }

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
    gamma::Gamma,
    poisson::Poisson,
    categorical::Categorical,
}

impl std::fmt::Display for FamilyName {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.entry().names[0])
    }
}

/// The entries of `values` that `types` lists.
fn selected<T: Clone>(values: &[T], types: &[usize]) -> Vec<T> {
    types.iter().map(|&index| values[index].clone()).collect()
}
