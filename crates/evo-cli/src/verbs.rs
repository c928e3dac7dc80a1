//! Each verb reads its files, calls its job, and hands the report to the session.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use evo_analysis::{
    Describe, ForecastOptions, HierarchyOptions, HmmOptions, InferOptions, LociData,
    MixtureOptions, ModelFile, PriceOptions, SampleOptions, SearchOptions,
};
use evo_report::Format;
use evo_scenario::{Changes, CompareOptions, Example, RunOptions, SCENARIO_FILES};
use evo_table::{Table, TableOptions};
use evo_text::{Result, bail, ensure, option};

use crate::flags::fit::{self, Latent};
use crate::flags::loci::Loci;
use crate::flags::model::{self, Ahead, OnModel};
use crate::flags::price::Price;
use crate::flags::scenario;
use crate::flags::table::{MaybeOnTable, OnTable};
use crate::host::Host;

/// Defines the verb of a fit of hidden types.
macro_rules! latent_fit {
    ($fit:ident, $flags:ty, $options:ident) => {
        pub fn $fit(args: Latent<$flags>, session: &dyn Host) -> Result<()> {
            let start = args.init.map(|path| session.starting_model(&path)).transpose()?;
            let options = $options {
                columns: args.columns.into(),
                search: SearchOptions { seed: session.seed(), ..args.search.into() },
                init: start.as_ref().map(ModelFile::of_this_kind).transpose()?,
                ..args.kind.into()
            };
            let table = args.data.read(session)?;
            session.emit_model(evo_analysis::$fit(&table, &options, session.monitor())?.report()?)
        }
    };
}

latent_fit!(fit_hmm, fit::Hmm, HmmOptions);
latent_fit!(fit_mixture, fit::Mixture, MixtureOptions);
latent_fit!(fit_hierarchy, fit::Hierarchy, HierarchyOptions);

pub fn fit_selection(args: OnTable<fit::Selection>, session: &dyn Host) -> Result<()> {
    let options = evo_analysis::SelectionOptions::from(args.own);
    let table = args.data.read_under(&options.layout.times, session)?;
    let fit = evo_analysis::fit_selection(table, &options, session.monitor())?;
    if fit.backtest.is_some() && session.asks_for(Format::Csv) {
        session
            .monitor()
            .note("CSV has no room for the backtest; it is in the table, the JSON and the report");
    }
    session.emit_model(fit.report()?)
}

pub fn fit_loci(args: Loci, session: &dyn Host) -> Result<()> {
    let is_vcf = args.is_named("vcf");
    let is_sync = args.is_named("sync") || !args.fit.times.is_empty();
    let reading = TableOptions::from(args.reading);
    let samples = args.sample_times.map(|path| session.table(&path, &reading)).transpose()?;
    let data = match &samples {
        Some(samples) => LociData::Vcf(&args.path, samples),
        None if is_vcf => {
            bail!(
                Usage,
                "a VCF does not say when its samples were taken: give {}",
                option("sample_times")
            )
        }
        None if is_sync => {
            ensure!(
                reading.conditions.is_empty(),
                Usage,
                "{} does not apply to a sync file",
                option("where")
            );
            LociData::Sync(&args.path)
        }
        None => LociData::Table(Box::new(session.table(&args.path, &reading)?)),
    };
    session.emit(evo_analysis::fit_loci(data, &args.fit.into(), session.monitor())?.report()?)
}

pub fn score(args: OnModel<OnTable<model::Score>>, session: &dyn Host) -> Result<()> {
    let (OnTable { own, data }, monitor) = (args.verb, session.monitor());
    let (model, table) = (session.model(&args.model)?, data.read(session)?);
    session.emit(model.score(&table, &own.layout.into(), monitor)?.report()?)
}

pub fn infer(args: OnModel<OnTable<model::Infer>>, session: &dyn Host) -> Result<()> {
    let (OnTable { own, data }, monitor) = (args.verb, session.monitor());
    let (model, table) = (session.model(&args.model)?, data.read(session)?);
    let options = InferOptions { seed: session.seed(), ..own.into() };
    session.emit(model.infer(&table, &options, monitor)?.report()?)
}

fn future(path: Option<PathBuf>, session: &dyn Host) -> Result<Option<Arc<Table>>> {
    path.map(|path| session.table(&path, &TableOptions::default()).map(Arc::new)).transpose()
}

pub fn forecast(
    args: OnModel<MaybeOnTable<Ahead<model::Forecast>>>,
    session: &dyn Host,
) -> Result<()> {
    let (MaybeOnTable { own, data, reading }, monitor) = (args.verb, session.monitor());
    let model = session.model(&args.model)?;
    let table = data.map(|path| session.table(&path, &reading.into())).transpose()?;
    let predictors = future(own.predictors, session)?;
    let options = ForecastOptions { seed: session.seed(), predictors, ..own.verb.into() };
    session.emit(model.forecast(table.as_ref(), &options, monitor)?.report()?)
}

pub fn sample(args: OnModel<Ahead<model::Sample>>, session: &dyn Host) -> Result<()> {
    let model = session.model(&args.model)?;
    let predictors = future(args.verb.predictors, session)?;
    let options = SampleOptions { seed: session.seed(), predictors, ..args.verb.verb.into() };
    session.emit(model.sample(&options, session.monitor())?.report()?)
}

pub fn price(args: OnTable<Price>, session: &dyn Host) -> Result<()> {
    let table = args.data.read(session)?;
    let options = PriceOptions { seed: session.seed(), ..args.own.into() };
    session.emit(evo_analysis::price(&table, &options, session.monitor())?.report()?)
}

pub fn simulate(args: scenario::Simulate, session: &dyn Host) -> Result<()> {
    let scenario = session.document(&args.scenario, &SCENARIO_FILES)?;
    let changes = Changes { set: args.set, sweep: args.sweep, outcome: args.outcome };
    let scenario = changes.apply(scenario)?;
    let (format, figures) = (session.format(), session.wants_figures());
    let options = RunOptions { every: args.every, seed: session.seed(), format, figures };
    session.emit(evo_scenario::simulate(&scenario, &options, session.monitor())?.report()?)
}

pub fn compare(args: scenario::Compare, session: &dyn Host) -> Result<()> {
    let read = |path: &PathBuf| session.document(path, &SCENARIO_FILES);
    let scenarios = args.scenarios.iter().map(read).collect::<Result<Vec<_>>>()?;
    let options = CompareOptions { prior: args.prior, seed: session.seed() };
    session.emit(evo_scenario::compare(&scenarios, &options, session.monitor())?.report()?)
}

pub fn demo(args: scenario::Demo, session: &dyn Host) -> Result<()> {
    session.emit(evo_scenario::demo(args.topic.as_deref(), session.wants_figures())?)
}

pub fn example(args: scenario::Example) -> Result<()> {
    match args.name {
        Some(name) => Ok(io::stdout().write_all(Example::named(&name)?.text.as_bytes())?),
        None => Example::catalogue().write(Format::Table, &mut io::stdout()),
    }
}
