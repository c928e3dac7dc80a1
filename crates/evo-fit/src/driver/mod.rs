//! The one loop that fits every model. A model gives a single EM step, and the driver does the rest.

mod course;
mod fit;
mod jumps;
mod options;
mod race;
mod run;
mod score;
mod screening;
mod search;
mod subsample;
mod update;

use course::Course;
use evo_core::{Observations, Result};
pub use fit::{Fit, SizeChoice, Stop};
pub use options::{FitOptions, MAX_RESTARTS, MAX_TYPES, Progress, ProgressCallback};
use run::Run;
pub use score::Scorer;
pub use search::Search;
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
