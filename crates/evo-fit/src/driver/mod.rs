//! The one loop that fits every model. A model gives a single EM step, and the driver does the rest.

mod choice;
mod course;
mod fit;
mod grid;
mod jumps;
mod options;
mod race;
mod run;
mod score;
mod screening;
mod search;
mod subsample;
mod survey;
mod thorough;
mod update;

pub use choice::{Ending, SizeChoice};
use course::Course;
use evo_core::{Observations, Reason, Result};
pub use fit::{Fit, Stop};
pub use options::{FitOptions, MAX_RESTARTS, MAX_TYPES, Progress, ProgressCallback};
use run::Run;
pub use score::Scorer;
pub use search::{Search, SizePlan};
pub use subsample::Subsample;
pub use update::Update;

use crate::{Family, Parameters};

/// A population of hidden types that EM can improve, such as a mixture or a hidden Markov model.
pub trait Model: Parameters + Clone + Send + Sync {
    /// The likelihood of its types.
    type Family: Family + Clone;

    /// How to draw the subsample of large data on which the starts are screened.
    const SUBSAMPLE: Subsample;

    /// The likelihood of its types.
    fn family(&self) -> &Self::Family;

    /// Takes one EM step, and returns the log likelihood of the parameters from which it started.
    ///
    /// Every parameter moves through `update`, which knows the frozen ones and the prior.
    fn step(&mut self, data: &Observations, update: &mut Update) -> Result<f64>;

    /// Keeps these types, in this order. None is listed twice.
    fn reorder(&mut self, order: &[usize]) -> Result<()>;

    /// The model in which each type of `family` stands where its entry of `parents` stands in this one.
    ///
    /// Every type is a parent, and the offspring of one share its abundance. With copies of the parents' traits, the
    /// likelihood stays the same. A search uses it to start one size or family from another.
    fn offspring(&self, _parents: &[usize], _family: Self::Family) -> Result<Self> {
        Err(Reason::Unsupported.error("this model cannot divide its types"))
    }
}

/// Climbs from one model to the nearest maximum. The types keep their order, and a probability of 0 stays 0.
pub fn climb<M: Model>(model: M, data: &Observations, options: &FitOptions) -> Result<Fit<M>> {
    options.frozen.check(&model)?;
    let course = Course::new(data, options)?;
    let parameters = model.coordinates(&options.frozen)?.free;
    let mut run = Run::start(model, &course)?;
    run.advance(&course, usize::MAX)?;
    Ok(run.finish(&course, parameters))
}
