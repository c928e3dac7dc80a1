//! The kinds of scenario, and what runs each.

use evo_analysis::{Describe, Outcome};
use evo_table::Document;
use evo_text::{Monitor, Result, bail, ensure, option};

use crate::analyses::Analysis;
use crate::measures::{Measured, Summary};
use crate::population::Population;
use crate::setting::{RunOptions, Setting};
use crate::sweep::Sweep;
use crate::{adaptation, bimatrix, ecology, gaussian, multilevel, quasispecies, timescales};

type Run<'a> = Box<dyn Describe + 'a>;

const KINDS: [&str; 8] = [
    "population",
    "bimatrix",
    "quasispecies",
    "gaussian",
    "adaptation",
    "ecology",
    "multilevel",
    "timescales",
];

/// Runs a scenario, or its sweep, as `evo simulate` does.
pub fn simulate<'a>(
    document: &'a Document,
    options: &RunOptions,
    monitor: &Monitor,
) -> Result<Outcome<Run<'a>>> {
    ensure!(options.every != Some(0), Usage, "{} must be at least 1", option("every"));
    Outcome::of(None, monitor, |monitor| -> Result<Run> {
        let setting = &Setting { document, options: *options, monitor: monitor.clone() };
        Ok(match (document.kind(), Sweep::of(setting)?) {
            (_, Some(sweep)) if sweep.is_of_rate => {
                Box::new(quasispecies::Rates::of(sweep, setting)?)
            }
            (_, Some(sweep)) => Box::new(sweep.tabulate(summary)?),
            (kind @ ("quasispecies" | "timescales"), _) if options.every.is_some() => {
                bail!(Usage, "{} does not apply to the kind `{kind}`", option("every"))
            }
            ("population", _) => match Population::load::<Analysis>(setting)? {
                (population, Some(analysis)) => analysis.run(population)?,
                (population, None) => population.simulate()?,
            },
            ("bimatrix", _) => Box::new(bimatrix::Run::of(setting)?),
            _ => run_whole(setting)?,
        })
    })
}

/// One point of a sweep.
fn summary(setting: &Setting, wanted: &[String]) -> Result<Summary> {
    match setting.document.kind() {
        "population" => match Population::load::<Analysis>(setting)? {
            (population, Some(analysis)) => Summary::of_run(&*analysis.run(population)?, wanted),
            (population, None) => population.summary(wanted),
        },
        "bimatrix" => bimatrix::summary(setting, wanted),
        _ => Summary::of_run(&*run_whole(setting)?, wanted),
    }
}

/// The kinds whose one run gives all their outcomes.
fn run_whole<'a>(setting: &Setting<'a>) -> Result<Box<dyn Measured + 'a>> {
    Ok(match setting.document.kind() {
        "quasispecies" => Box::new(quasispecies::Balance::of(setting)?),
        "gaussian" => Box::new(gaussian::Run::of(setting)?),
        "adaptation" => Box::new(adaptation::Run::of(setting)?),
        "ecology" => Box::new(ecology::Run::of(setting)?),
        "multilevel" => Box::new(multilevel::Run::of(setting)?),
        "timescales" => Box::new(timescales::Run::of(setting)?),
        _ => return Err(setting.document.wrong_kind(KINDS)),
    })
}
