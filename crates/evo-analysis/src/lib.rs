#![doc = include_str!("../README.md")]

mod counts;
mod emissions;
pub mod figures;
mod fitting;
mod hierarchy;
mod hmm;
mod loci;
mod mixture;
mod model;
mod model_file;
mod options;
mod outcome;
mod predictors;
mod price;
mod replicates;
mod rows;
mod score;
mod timeline;

pub use counts::{SelectionFit, SelectionModel, SelectionOptions, fit_selection};
pub use emissions::{
    Emissions, FamilySpec, Parameter, Role, Term, Trials, Variable, Variables, parameter_table,
};
pub use evo_adapt::Errors;
pub use evo_fit::{Covariance, FamilyName, MAX_RESTARTS};
pub use evo_hmm::Initial;
pub use evo_report::{Format, Report};
pub use evo_selection::counts::Dispersion;
pub use evo_selection::loci::Dominance;
pub use evo_table::{Cells, Table, TableOptions};
pub use evo_text::{Callbacks, Error, ErrorKind, Monitor, Note, Result};
pub use fitting::{ColumnOptions, SearchOptions, Shape, Sizes, StandardErrors, row_weights};
pub use hierarchy::{HierarchyFit, HierarchyModel, HierarchyOptions, fit_hierarchy};
pub use hmm::{HmmFit, HmmModel, HmmOptions, fit_hmm};
pub use loci::{LociData, LociFit, LociOptions, fit_loci};
pub use mixture::{MixtureFit, MixtureModel, MixtureOptions, fit_mixture};
pub use model::Model;
pub use model_file::{MODEL_FILES, ModelFile};
pub use options::{
    EmptyCounts, ForecastOptions, InferOptions, Layout, Probabilities, SampleOptions,
};
pub use outcome::{Describe, Outcome};
pub use predictors::PredictorOptions;
pub use price::{PriceOptions, price};
pub use rows::Drawn;
pub use score::Score;
pub use timeline::{Arrangement, Step, Timeline};

/// The typed results of the jobs.
pub mod results {
    pub use crate::counts::{DrawnCounts, FittedCounts, ShareForecast};
    pub use crate::hierarchy::Memberships;
    pub use crate::hmm::{Outlook, States};
    pub use crate::loci::{Site, TopLocus};
    pub use crate::mixture::Components;
    pub use crate::price::{
        Bootstrap, ByPeriod, Context, Fluctuating, Gradient, InPeriod, Level, Pair, Selection,
        Trait,
    };
    pub use crate::rows::Residuals;
    pub use crate::score::SequenceScore;
}
