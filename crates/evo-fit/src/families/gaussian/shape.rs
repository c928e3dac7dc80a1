//! What the types' covariances have in common.

use evo_core::{Error, Result};

use super::Gaussian;

/// The freedom that a Gaussian's covariances have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
pub enum Covariance {
    /// Each type has its own matrix: types × columns × columns numbers.
    #[default]
    Full,
    /// Each type has its own variances, and no correlations: types × columns numbers.
    Diag,
    /// All types share one matrix: columns × columns numbers.
    Tied,
    /// Each type has one variance for all columns: a number for each type.
    Spherical,
    /// All types share their variances, and have no correlations: a number for each column.
    TiedDiag,
    /// The types' matrices are multiples of each other: types × columns × columns numbers.
    Proportional,
    /// Each type has its own variances, and all share their correlations: types × columns × columns numbers.
    TiedCorrelation,
    /// The types' variances are multiples of each other, with no correlations: types × columns numbers.
    ProportionalDiag,
    /// Each type has its own matrix, and all have the same determinant: types × columns × columns numbers.
    EqualVolume,
    /// The same with no correlations: types × columns numbers.
    EqualVolumeDiag,
}

impl Covariance {
    /// Every shape.
    pub const ALL: [Self; 10] = [
        Self::Full,
        Self::Diag,
        Self::Tied,
        Self::Spherical,
        Self::TiedDiag,
        Self::Proportional,
        Self::TiedCorrelation,
        Self::ProportionalDiag,
        Self::EqualVolume,
        Self::EqualVolumeDiag,
    ];

    /// The shapes that differ from each other in this many columns, and whose fit does not depend on units.
    pub fn unit_free(columns: usize) -> &'static [Self] {
        use Covariance::*;
        match columns {
            0 | 1 => &[Full, Tied],
            _ => &[
                Full,
                Tied,
                Diag,
                TiedDiag,
                Proportional,
                TiedCorrelation,
                ProportionalDiag,
                EqualVolume,
                EqualVolumeDiag,
            ],
        }
    }

    /// Its name in a file, such as `tied-diag`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Full => "full",
            Self::Diag => "diag",
            Self::Tied => "tied",
            Self::Spherical => "spherical",
            Self::TiedDiag => "tied-diag",
            Self::Proportional => "proportional",
            Self::TiedCorrelation => "tied-correlation",
            Self::ProportionalDiag => "proportional-diag",
            Self::EqualVolume => "equal-volume",
            Self::EqualVolumeDiag => "equal-volume-diag",
        }
    }

    /// Whether columns may be correlated within a type.
    pub fn has_correlations(self) -> bool {
        use Covariance::*;
        matches!(self, Full | Tied | Proportional | TiedCorrelation | EqualVolume)
    }

    /// Whether all types have the very same covariance.
    pub fn is_tied(self) -> bool {
        matches!(self, Self::Tied | Self::TiedDiag)
    }

    pub(super) fn is_proportional(self) -> bool {
        matches!(self, Self::Proportional | Self::ProportionalDiag)
    }

    pub(super) fn has_equal_volumes(self) -> bool {
        matches!(self, Self::EqualVolume | Self::EqualVolumeDiag)
    }

    /// How many numbers give one covariance.
    pub(super) fn numbers(self, columns: usize) -> usize {
        match self {
            Self::Spherical => 1,
            _ if self.has_correlations() => columns * columns,
            _ => columns,
        }
    }

    pub(super) fn check_columns(self, columns: usize) -> Result<()> {
        let factor = if self.has_correlations() { 1 } else { 100 };
        Error::check_size("Gaussian columns", columns, factor * Gaussian::MAX_COLUMNS)
    }
}

impl std::fmt::Display for Covariance {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.name())
    }
}
