//! Each verb reads its files, calls the library, and hands the report to its host.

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
use crate::job::offer;

/// Defines the verb of a fit of hidden types. It keeps nothing, or every model in a list would hold its data.
macro_rules! latent_fit {
    ($fit:ident, $flags:ty, $options:ident) => {
        pub async fn $fit(args: Latent<$flags>, host: Arc<dyn Host>) -> Result<()> {
            let start = args.init.map(|path| host.starting_model(&path)).transpose()?;
            let options = $options {
                columns: args.columns.into(),
                search: SearchOptions { seed: host.seed(), ..args.search.into() },
                init: start.as_ref().map(ModelFile::of_this_kind).transpose()?,
                ..args.kind.into()
            };
            let table = args.data.read(&*host)?;
            host.emit_model(evo_analysis::$fit(&table, &options, host.monitor())?.report()?)
        }
    };
}

latent_fit!(fit_hmm, fit::Hmm, HmmOptions);
latent_fit!(fit_mixture, fit::Mixture, MixtureOptions);
latent_fit!(fit_hierarchy, fit::Hierarchy, HierarchyOptions);

pub async fn fit_selection(args: OnTable<fit::Selection>, host: Arc<dyn Host>) -> Result<()> {
    let options = evo_analysis::SelectionOptions::from(args.own);
    let table = args.data.read_under(&options.layout.times, &*host)?;
    let fit = evo_analysis::fit_selection(table, &options, host.monitor())?;
    if fit.backtest.is_some() && host.asks_for(Format::Csv) {
        host.monitor()
            .note("CSV has no room for the backtest; it is in the table, the JSON and the report");
    }
    offer(|| host.emit_model(fit.report()?)).await
}

pub async fn fit_loci(args: Loci, host: Arc<dyn Host>) -> Result<()> {
    let is_vcf = args.is_named("vcf");
    let is_sync = args.is_named("sync") || !args.fit.times.is_empty();
    let reading = TableOptions::from(args.reading);
    let samples = args.sample_times.map(|path| host.table(&path, &reading)).transpose()?;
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
        None => LociData::Table(Box::new(host.table(&args.path, &reading)?)),
    };
    let result = evo_analysis::fit_loci(data, &args.fit.into(), host.monitor())?;
    offer(|| host.emit(result.report()?)).await
}

pub async fn score(args: OnModel<OnTable<model::Score>>, host: Arc<dyn Host>) -> Result<()> {
    let (OnTable { own, data }, monitor) = (args.verb, host.monitor());
    let (model, table) = (host.model(&args.model)?, data.read(&*host)?);
    let result = model.score(&table, &own.layout.into(), monitor)?;
    offer(|| host.emit(result.report()?)).await
}

pub async fn infer(args: OnModel<OnTable<model::Infer>>, host: Arc<dyn Host>) -> Result<()> {
    let (OnTable { own, data }, monitor) = (args.verb, host.monitor());
    let (model, table) = (host.model(&args.model)?, data.read(&*host)?);
    let options = InferOptions { seed: host.seed(), ..own.into() };
    let result = model.infer(&table, &options, monitor)?;
    offer(|| host.emit(result.report()?)).await
}

fn future(path: Option<PathBuf>, host: &dyn Host) -> Result<Option<Arc<Table>>> {
    path.map(|path| host.table(&path, &TableOptions::default()).map(Arc::new)).transpose()
}

pub async fn forecast(
    args: OnModel<MaybeOnTable<Ahead<model::Forecast>>>,
    host: Arc<dyn Host>,
) -> Result<()> {
    let (MaybeOnTable { own, data, reading }, monitor) = (args.verb, host.monitor());
    let model = host.model(&args.model)?;
    let table = data.map(|path| host.table(&path, &reading.into())).transpose()?;
    let predictors = future(own.predictors, &*host)?;
    let options = ForecastOptions { seed: host.seed(), predictors, ..own.verb.into() };
    let result = model.forecast(table.as_ref(), &options, monitor)?;
    offer(|| host.emit(result.report()?)).await
}

pub async fn sample(args: OnModel<Ahead<model::Sample>>, host: Arc<dyn Host>) -> Result<()> {
    let model = host.model(&args.model)?;
    let predictors = future(args.verb.predictors, &*host)?;
    let options = SampleOptions { seed: host.seed(), predictors, ..args.verb.verb.into() };
    let result = model.sample(&options, host.monitor())?;
    offer(|| host.emit(result.report()?)).await
}

pub async fn price(args: OnTable<Price>, host: Arc<dyn Host>) -> Result<()> {
    let table = args.data.read(&*host)?;
    let options = PriceOptions { seed: host.seed(), ..args.own.into() };
    let result = evo_analysis::price(&table, &options, host.monitor())?;
    offer(|| host.emit(result.report()?)).await
}

pub async fn simulate(args: scenario::Simulate, host: Arc<dyn Host>) -> Result<()> {
    let scenario = host.document(&args.scenario, &SCENARIO_FILES)?;
    let changes = Changes { set: args.set, sweep: args.sweep, outcome: args.outcome };
    let scenario = changes.apply(scenario)?;
    let (format, figures) = (host.format(), host.wants_figures());
    let options = RunOptions { every: args.every, seed: host.seed(), format, figures };
    let result = evo_scenario::simulate(&scenario, &options, host.monitor())?;
    offer(|| host.emit(result.report()?)).await
}

pub async fn compare(args: scenario::Compare, host: Arc<dyn Host>) -> Result<()> {
    let read = |path: &PathBuf| host.document(path, &SCENARIO_FILES);
    let scenarios = args.scenarios.iter().map(read).collect::<Result<Vec<_>>>()?;
    let options = CompareOptions { prior: args.prior, seed: host.seed() };
    let result = evo_scenario::compare(&scenarios, &options, host.monitor())?;
    offer(|| host.emit(result.report()?)).await
}

pub async fn demo(args: scenario::Demo, host: Arc<dyn Host>) -> Result<()> {
    host.emit(evo_scenario::demo(args.topic.as_deref(), host.wants_figures())?)
}

pub fn example(args: scenario::Example) -> Result<()> {
    match args.name {
        Some(name) => Ok(io::stdout().write_all(Example::named(&name)?.text.as_bytes())?),
        None => Example::catalogue().write(Format::Table, &mut io::stdout()),
    }
}
