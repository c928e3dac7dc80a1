//! Scenarios of the kind `population`: selection, with or without mutation and drift.

mod fates;
mod figures;
mod game;
pub mod niches;
mod record;
mod results;
mod run;
mod scenario;
mod summary;

use evo_analysis::Describe;
use evo_report::{Format, Report};
use evo_text::Result;

use crate::thinning::Thinning;

pub use fates::{Fate, LongRun, MAX_FIXATION_WORK};
pub use record::Record;
pub use scenario::{Dynamics, Population};

struct Run<'a> {
    population: Population<'a>,
    record: Record,
    game: Option<game::Game>,
    fates: Option<fates::Fates>,
}

/// A run that is made while its CSV is written, in constant memory.
struct Streamed<'a>(Population<'a>);

impl<'a> Population<'a> {
    pub fn simulate(self) -> Result<Box<dyn Describe + 'a>> {
        if self.setting.options.format == Format::Csv && !self.setting.options.figures {
            return Ok(Box::new(Streamed(self)));
        }
        let fates = fates::Fates::of(&self)?;
        let (record, game) = (Record::of(&self)?, game::Game::of(&self));
        Ok(Box::new(Run { record, game, fates, population: self }))
    }
}

impl Describe for Run<'_> {
    fn report(&self) -> Result<Report<'_>> {
        Ok(results::report(&self.population, &self.record, self.game.as_ref(), self.fates.as_ref()))
    }
}

impl Describe for Streamed<'_> {
    fn report(&self) -> Result<Report<'_>> {
        let (population, Thinning(every)) = (&self.0, Thinning::new(&self.0.setting));
        Ok(Report::new("").csv_stream(
            || record::header(population),
            move |records| {
                population
                    .run(every, |row| records.row(|cells| record::write(population, row, cells)))
            },
        ))
    }
}
