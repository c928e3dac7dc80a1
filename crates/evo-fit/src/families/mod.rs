//! The built-in families. A new one is a file here, and a line in the list below.

mod bessel;
mod beta;
mod binomial;
mod categorical;
mod gamma;
mod gaussian;
mod gaussian_entry;
mod linear;
mod link;
mod listed;
mod lognormal;
mod negative_binomial;
mod point_mass;
mod poisson;
mod product;
mod regression;
mod rising;
mod special;
mod student;
mod von_mises;

use std::any::Any;

pub use gaussian::Covariance;
use link::Linked;
use listed::Listed;
pub use listed::{BlockShape, Entry, Estimate, KeyForm, Scope};
pub use product::Product;

use crate::{Error, Family, Observations, Result};

macro_rules! built_in_families {
    ($($module:ident::$family:ident,)*) => {
        pub mod built_in {
            $(pub use super::$module::$family;)*
            pub use super::point_mass::PointMass;
            pub use super::regression::Regression;
        }
        use built_in::*;

        /// Any one of the built-in families: the form in which the blocks of a [`Product`] are stored.
        #[derive(Clone, Debug, PartialEq)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        #[cfg_attr(feature = "serde", serde(tag = "family", rename_all = "kebab-case"))]
        #[allow(missing_docs, reason = "each variant is the family of its name")]
        pub enum BuiltIn {
            $($family($family),)*
            Regression(Regression),
            PointMass(PointMass),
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
            /// Which family it is, apart from any predictors or mass.
            pub fn name(&self) -> FamilyName {
                match self {
                    $(Self::$family(_) => FamilyName::$family,)*
                    Self::Regression(family) => family.base().name(),
                    Self::PointMass(family) => family.base().name(),
                }
            }

            /// Its parameters as people read them.
            pub fn estimates(&self) -> Vec<Estimate> {
                match self {
                    $(Self::$family(family) => family.estimates(),)*
                    Self::Regression(family) => family.estimates(),
                    Self::PointMass(family) => family.estimates(),
                }
            }

            /// The Gaussian that has its centres and ellipses, if there is one.
            pub fn gaussian(&self) -> Option<&Gaussian> {
                match self {
                    $(Self::$family(family) => family.gaussian(),)*
                    Self::Regression(_) | Self::PointMass(_) => None,
                }
            }
        }

        any_family!($($family,)* Regression, PointMass);
    };
}

macro_rules! any_family {
    ($($family:ident),*) => {
        impl BuiltIn {
            /// The family itself.
            pub fn family(&self) -> &dyn Family {
                match self {
                    $(Self::$family(family) => family,)*
                }
            }

            fn family_mut(&mut self) -> &mut dyn Family {
                match self {
                    $(Self::$family(family) => family,)*
                }
            }

            fn into_boxed(self) -> Box<dyn Family> {
                match self {
                    $(Self::$family(family) => Box::new(family),)*
                }
            }

            fn of(family: &dyn Any) -> Option<Self> {
                None$(.or_else(|| family.downcast_ref().cloned().map(Self::$family)))*
            }
        }

        $(impl From<$family> for BuiltIn {
            fn from(family: $family) -> Self {
                Self::$family(family)
            }
        })*
    };
}

built_in_families! {
    gaussian::Gaussian,
    student::StudentT,
    gamma::Gamma,
    lognormal::Lognormal,
    beta::Beta,
    von_mises::VonMises,
    poisson::Poisson,
    negative_binomial::NegativeBinomial,
    binomial::Binomial,
    categorical::Categorical,
}

macro_rules! linked_families {
    ($($family:ident),*) => {
        impl BuiltIn {
            fn linked(&self) -> Option<&dyn Linked> {
                match self {
                    $(Self::$family(family) => Some(family),)*
                    _ => None,
                }
            }

            fn linked_mut(&mut self) -> Option<&mut dyn Linked> {
                match self {
                    $(Self::$family(family) => Some(family),)*
                    _ => None,
                }
            }
        }
    };
}

linked_families!(
    Gaussian,
    StudentT,
    Gamma,
    Lognormal,
    Poisson,
    NegativeBinomial,
    Binomial,
    Categorical
);

impl BuiltIn {
    /// Whether a [`Regression`] can be made of it.
    pub fn takes_predictors(&self) -> bool {
        self.linked().is_some()
    }

    /// The family without its predictors and its mass.
    pub fn plain(&self) -> &Self {
        match self {
            Self::Regression(family) => family.base().plain(),
            Self::PointMass(family) => family.base().plain(),
            plain => plain,
        }
    }

    /// The Gaussian of its values or, in the columns that [take logs](Family::takes_logs), of those.
    pub fn underlying_gaussian(&self) -> Option<&Gaussian> {
        match self {
            Self::Lognormal(family) => Some(family.of_logs()),
            other => other.gaussian(),
        }
    }

    /// Its predictors and their coefficients, if it has any.
    pub fn regression(&self) -> Option<&Regression> {
        match self {
            Self::Regression(family) => Some(family),
            Self::PointMass(family) => family.base().regression(),
            _ => None,
        }
    }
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

/// Takes apart sums that hold two parts for each type, of these lengths.
fn split(statistics: &[f64], first: usize, second: usize) -> [Vec<f64>; 2] {
    let part = |part: std::ops::Range<usize>| {
        statistics
            .chunks_exact(first + second)
            .flat_map(|sums| &sums[part.clone()])
            .copied()
            .collect()
    };
    [part(0..first), part(first..first + second)]
}

fn check_probabilities(what: &str, values: &[f64]) -> Result<()> {
    Error::check_size("types", values.len(), usize::MAX)?;
    Error::check_each(what, values, "from 0 to 1", |value| (0.0..=1.0).contains(&value))
}

fn check_above_zero(data: &Observations, column: usize, family: &str) -> Result<()> {
    if data.summaries().get(column).is_some_and(|all| all.min > 0.0) {
        return Ok(());
    }
    data.check_cells(column, &format!("above 0 for the {family} family"), |value| value > 0.0)
}
