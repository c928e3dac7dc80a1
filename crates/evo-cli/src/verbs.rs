//! Each verb reads its files, calls its job, and hands the report to the session.

use std::io::{self, Write};

use evo_analysis::{
    Describe, ForecastOptions, HierarchyOptions, HmmOptions, InferOptions, MixtureOptions, Model,
    ModelFile, PriceOptions, SampleOptions, SearchOptions,
};
use evo_report::Format;
use evo_scenario::{CompareOptions, Example, RunOptions, SCENARIO_FILES};
use evo_table::{Document, Table};
use evo_text::Result;

use crate::flags::fit::{self, Latent};
use crate::flags::model::{self, OnModel};
use crate::flags::price::Price;
use crate::flags::scenario;
use crate::flags::table::{MaybeOnTable, OnTable};
use crate::session::Session;

/// Defines the verb of a fit of hidden types.
macro_rules! latent_fit {
    ($fit:ident, $flags:ty, $options:ident) => {
        pub fn $fit(args: Latent<$flags>, session: &Session) -> Result<()> {
            let protect = |path: &_| session.protect_starting_model(path);
            args.init.as_deref().map_or(Ok(()), protect)?;
            let options = $options {
                columns: args.columns.into(),
                search: SearchOptions { seed: session.seed, ..args.search.into() },
                init: args.init.map(ModelFile::open).transpose()?,
                ..args.kind.into()
            };
            let table = args.data.read(&session.monitor)?;
            session.emit_model(evo_analysis::$fit(&table, &options, &session.monitor)?.report()?)
        }
    };
}

latent_fit!(fit_hmm, fit::Hmm, HmmOptions);
latent_fit!(fit_mixture, fit::Mixture, MixtureOptions);
latent_fit!(fit_hierarchy, fit::Hierarchy, HierarchyOptions);

pub fn fit_selection(args: OnTable<fit::Selection>, session: &Session) -> Result<()> {
    let table = args.data.read(&session.monitor)?;
    let fit = evo_analysis::fit_selection(table, &args.own.into(), &session.monitor)?;
    if fit.backtest.is_some() && session.asks_for(Format::Csv) {
        session
            .monitor
            .note("CSV has no room for the backtest; it is in the table, the JSON and the report");
    }
    session.emit_model(fit.report()?)
}

pub fn score(args: OnModel<OnTable<model::Score>>, session: &Session) -> Result<()> {
    let (OnTable { own, data }, monitor) = (args.verb, &session.monitor);
    let (model, table) = (Model::read(args.model, monitor)?, data.read(monitor)?);
    session.emit(model.score(&table, &own.layout.into(), monitor)?.report()?)
}

pub fn infer(args: OnModel<OnTable<model::Infer>>, session: &Session) -> Result<()> {
    let (OnTable { own, data }, monitor) = (args.verb, &session.monitor);
    let (model, table) = (Model::read(args.model, monitor)?, data.read(monitor)?);
    let options = InferOptions { seed: session.seed, ..own.into() };
    session.emit(model.infer(&table, &options, monitor)?.report()?)
}

pub fn forecast(args: OnModel<MaybeOnTable<model::Forecast>>, session: &Session) -> Result<()> {
    let (MaybeOnTable { own, data, reading }, monitor) = (args.verb, &session.monitor);
    let model = Model::read(args.model, monitor)?;
    let table = data.map(|path| Table::read(&path, &reading.into(), monitor)).transpose()?;
    let options = ForecastOptions { seed: session.seed, ..own.into() };
    session.emit(model.forecast(table.as_ref(), &options, monitor)?.report()?)
}

pub fn sample(args: OnModel<model::Sample>, session: &Session) -> Result<()> {
    let model = Model::read(args.model, &session.monitor)?;
    let options = SampleOptions { seed: session.seed, ..args.verb.into() };
    session.emit(model.sample(&options, &session.monitor)?.report()?)
}

pub fn price(args: OnTable<Price>, session: &Session) -> Result<()> {
    let table = args.data.read(&session.monitor)?;
    let options = PriceOptions { seed: session.seed, ..args.own.into() };
    session.emit(evo_analysis::price(&table, &options, &session.monitor)?.report()?)
}

pub fn simulate(args: scenario::Simulate, session: &Session) -> Result<()> {
    let scenario = Document::read(&args.scenario, &SCENARIO_FILES, &session.monitor)?;
    let (format, figures) = (session.format(), session.wants_figures());
    let options = RunOptions { every: args.every, seed: session.seed, format, figures };
    session.emit(evo_scenario::simulate(&scenario, &options, &session.monitor)?.report()?)
}

pub fn compare(args: scenario::Compare, session: &Session) -> Result<()> {
    let read = |path: &std::path::PathBuf| Document::read(path, &SCENARIO_FILES, &session.monitor);
    let scenarios = args.scenarios.iter().map(read).collect::<Result<Vec<_>>>()?;
    let options = CompareOptions { prior: args.prior, seed: session.seed };
    session.emit(evo_scenario::compare(&scenarios, &options, &session.monitor)?.report()?)
}

pub fn demo(args: scenario::Demo, session: &Session) -> Result<()> {
    session.emit(evo_scenario::demo(args.topic.as_deref(), session.wants_figures())?)
}

pub fn example(args: scenario::Example) -> Result<()> {
    match args.name {
        Some(name) => Ok(io::stdout().write_all(Example::named(&name)?.text.as_bytes())?),
        None => Example::catalogue().write(Format::Table, &mut io::stdout()),
    }
}
