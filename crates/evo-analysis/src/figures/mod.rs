//! The parts of figures that several kinds of model, and scenarios, share.

pub(crate) mod components;
pub(crate) mod effects;
mod nested;
pub(crate) mod residuals;

use std::sync::Arc;

use evo_report::Report;
use evo_report::plot::{Axis, Figure, Scale};
use evo_table::TimeScale;
use evo_text::Result;

pub use components::ellipses;
pub use nested::nested;

pub(crate) fn time_axis(title: impl Into<String>, scale: TimeScale) -> Axis {
    Axis::new(title, if scale == TimeScale::Number { Scale::Linear } else { Scale::Dates })
}

/// Draws a model against its data.
pub(crate) type Draw<M, D> = fn(&M, &D) -> Result<Figure>;

/// The figures of a result that serves every kind of model.
pub(crate) struct Pictures<'a>(Vec<Box<dyn Fn() -> Result<Figure> + Send + Sync + 'a>>);

impl<'a> Pictures<'a> {
    pub fn new<M: Sync, D: Send + Sync + 'a>(
        model: &'a M,
        data: Arc<D>,
        draws: &[Draw<M, D>],
    ) -> Self {
        let bind = |&draw: &Draw<M, D>| -> Box<dyn Fn() -> Result<Figure> + Send + Sync> {
            let data = data.clone();
            Box::new(move || draw(model, &data))
        };
        Self(draws.iter().map(bind).collect())
    }

    pub fn add_to<'b>(&'b self, report: Report<'b>) -> Report<'b> {
        self.0.iter().fold(report, |report, draw| report.figure(draw))
    }
}
