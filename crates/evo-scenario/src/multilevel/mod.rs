//! Scenarios of the kind `multilevel`: selection on individuals in collectives.

mod figures;
mod file;
mod nested;
mod record;
mod results;
mod scenario;
mod transition;

use evo_analysis::Describe;
use evo_report::Report;
use evo_text::Result;
use record::Record;

use crate::measures::{Measure, Measured};
use crate::setting::Setting;

pub use scenario::Scenario;

pub struct Run<'a> {
    scenario: Scenario<'a>,
    record: Record,
}

impl<'a> Run<'a> {
    pub fn of(setting: &Setting<'a>) -> Result<Self> {
        let scenario = Scenario::load(setting)?;
        Ok(Self { record: Record::of(&scenario, setting)?, scenario })
    }
}

impl Describe for Run<'_> {
    fn report(&self) -> Result<Report<'_>> {
        Ok(results::report(&self.scenario, &self.record))
    }
}

impl Measured for Run<'_> {
    fn measures(&self) -> Vec<Measure> {
        let (levels, record) = (self.scenario.levels(), &self.record);
        let names = levels
            .iter()
            .flat_map(|level| level.types.iter().map(|own| format!("{}_{own}", level.name)));
        let last: Vec<&[f64]> = record
            .abundances
            .iter()
            .map(|history| history.row(record.generations.len() - 1))
            .collect();
        vec![
            Measure::shares("frequency", names, &last.concat()),
            Measure::single("log_evidence", record.log_evidence),
        ]
    }
}
