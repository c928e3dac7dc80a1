//! The kinds of scenario, and what runs each.

use evo_analysis::{Describe, Outcome};
use evo_table::Document;
use evo_text::{Monitor, Result, bail, ensure, option};

use crate::analyses::Analysis;
use crate::population::Population;
use crate::setting::{RunOptions, Setting};
use crate::{adaptation, ecology, gaussian, multilevel, quasispecies, timescales};

type Run<'a> = Box<dyn Describe + 'a>;

const KINDS: [&str; 7] =
    ["population", "quasispecies", "gaussian", "adaptation", "ecology", "multilevel", "timescales"];

/// Runs a scenario, as `evo simulate` does.
pub fn simulate<'a>(
    document: &'a Document,
    options: &RunOptions,
    monitor: &Monitor,
) -> Result<Outcome<Run<'a>>> {
    ensure!(options.every != Some(0), Usage, "{} must be at least 1", option("every"));
    Outcome::of(None, monitor, |monitor| {
        let setting = &Setting { document, options: *options, monitor: monitor.clone() };
        Ok(match document.kind() {
            kind @ ("quasispecies" | "timescales") if options.every.is_some() => {
                bail!(Usage, "{} does not apply to the kind `{kind}`", option("every"))
            }
            "population" => match Population::load::<Analysis>(setting)? {
                (population, Some(analysis)) => analysis.run(population)?,
                (population, None) => population.simulate()?,
            },
            "quasispecies" => quasispecies::simulate(setting)?,
            "gaussian" => Box::new(gaussian::Run::of(setting)?),
            "adaptation" => Box::new(adaptation::Run::of(setting)?),
            "ecology" => Box::new(ecology::Run::of(setting)?),
            "multilevel" => Box::new(multilevel::Run::of(setting)?),
            "timescales" => Box::new(timescales::Run::of(setting)?),
            _ => return Err(document.wrong_kind(KINDS)),
        })
    })
}
