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
