//! `evo fit hierarchy`.

use anyhow::{Result, ensure};
use evo_mls::{Hierarchy, Observations, Product, Simplex, SizeChoice, StochasticMatrix};
use serde::Serialize;

use super::comparison::Comparison;
use super::groups::Groups;
use super::{COLLECTIVE, GROUP, Model, TYPE, figures};
use crate::input::{DataArgs, DataTable};
use crate::latent::{
    ColumnArgs, Emissions, FitArgs, FitSummary, Parameter, Sizes, Variables, describe_columns,
    parameter_table,
};
use crate::output::{Listing, Output, count};
use crate::session::Session;

/// Find types of group and of individual in grouped rows: multilevel latent class analysis
#[derive(clap::Args)]
#[command(after_help = "Examples:
  evo example schools > schools.json
  evo sample schools.json --rows 2000 -o pupils.csv
  evo fit hierarchy pupils.csv --group school --columns score,absences:poisson -o model.json
  evo fit hierarchy pupils.csv --group school --collectives 2 --types 2..4 --plot schools.svg")]
pub struct FitHierarchyArgs {
    /// The column that names each row's group [default: group]
    #[arg(long, value_name = "COL")]
    group: Option<String>,
    /// The number of types of group, or a range A..B in which the lowest BIC wins [default: 1, 2, 3
    /// and so on, until two in a row bring no gain]
    #[arg(long, value_name = "C")]
    collectives: Option<Sizes>,
    /// The number of types of individual, or a range A..B [default: sought for each number of collectives]
    #[arg(long, short = 'k', value_name = "K")]
    types: Option<Sizes>,
    #[command(flatten)]
    columns: ColumnArgs,
    #[command(flatten)]
    fit: FitArgs,
    #[command(flatten)]
    data: DataArgs,
}

#[derive(Serialize)]
struct File<'a> {
    group: &'a str,
    weights: &'a Simplex,
    compositions: &'a StochasticMatrix,
    emissions: &'a Emissions,
    fit: Summary<'a>,
}

#[derive(Serialize)]
struct Summary<'a> {
    groups: usize,
    #[serde(flatten)]
    chosen: &'a FitSummary,
    #[serde(flatten)]
    comparison: &'a Comparison,
}

type Fitted = (Variables, Observations, SizeChoice<Hierarchy<Product>>);

pub fn fit(args: &FitHierarchyArgs, session: &Session) -> Result<()> {
    let start = args.fit.starting_model("hierarchy", session)?;
    let start = start.as_ref().map(Model::open).transpose()?;
    let table = args.data.read(session)?;
    let usual = start.as_ref().map_or(GROUP, |model| &model.group);
    let groups = Groups::read(&table, args.group.as_deref(), usual)?;
    let (variables, data, selection) = match start {
        Some(model) => climb(model, &table, &groups, args, session)?,
        None => search(&table, &groups, args, session)?,
    };
    let comparison = Comparison::new(&selection, groups.names.len());
    let best = SizeChoice::new(vec![selection.into_best()])?;
    let (summary, hierarchy) = (FitSummary::new(TYPE, &best, &[]), best.best().model.clone());
    let model = Model { hierarchy, variables, group: groups.column.name().into() };
    let (weights, compositions, emissions) =
        (model.hierarchy.weights(), model.hierarchy.compositions(), model.emissions());

    let (collectives, types) = (count(weights.len(), COLLECTIVE), count(emissions.types(), TYPE));
    let sizes =
        Parameter::share("share of rows", Vec::from(Simplex::from_weights(&*best.best().sizes)?));
    let output = Output::new(format!("Hierarchy of {collectives} and {types} of individual"))
        .say(groups.describe())
        .say(describe_columns(&model.variables))
        .table(composition_table(weights, compositions))
        .table(parameter_table(TYPE, [sizes].into_iter().chain(emissions.parameters()?)))
        .figure(|| figures::collectives(&model.hierarchy));
    let output = comparison.describe(summary.describe(output, session), session);
    let fit = Summary { groups: groups.names.len(), chosen: &summary, comparison: &comparison };
    let file = File { group: &model.group, weights, compositions, emissions: &emissions, fit };
    session.emit(figures::against_data(output, &model, &data).model("hierarchy", file))
}

fn search(
    table: &DataTable,
    groups: &Groups,
    args: &FitHierarchyArgs,
    session: &Session,
) -> Result<Fitted> {
    ensure!(
        groups.names.len() < table.rows(),
        "{}: every group of `{}` has one row, so groups cannot be told from individuals; \
         name another --group, or use `evo fit mixture`",
        table.name(),
        groups.column.name()
    );
    let mut subject = args.columns.choose(table, &[groups.column], session)?;
    subject.data = groups.arrange(subject.data)?;
    let options = args.fit.options(TYPE, args.types.as_ref(), session);
    let range = |sizes: &Option<Sizes>| sizes.clone().map(|sizes| sizes.0);
    let select = |data: &Observations, family: &Product| {
        Hierarchy::select(data, family, range(&args.collectives), range(&args.types), &options)
    };
    let selection = subject
        .search(session, select)
        .map_err(|error| groups.explain(error, &subject.variables))?;
    Ok((subject.variables, subject.data, selection))
}

fn climb(
    start: Model,
    table: &DataTable,
    groups: &Groups,
    args: &FitHierarchyArgs,
    session: &Session,
) -> Result<Fitted> {
    args.columns.check_against(&start.emissions(), table)?;
    let Model { hierarchy, variables, .. } = start;
    if let Some(sizes) = &args.collectives {
        sizes.check_against(hierarchy.weights().len(), COLLECTIVE)?;
    }
    let options = args.fit.climb_options(TYPE, args.types.as_ref(), &hierarchy, session)?;
    let data = groups.arrange(variables.read(table)?)?;
    let fit =
        hierarchy.climb(&data, &options).map_err(|error| groups.explain(error, &variables))?;
    Ok((variables, data, SizeChoice::new(vec![fit])?))
}

fn composition_table<'a>(weights: &'a Simplex, compositions: &'a StochasticMatrix) -> Listing<'a> {
    let types = (0..compositions.columns()).map(|index| format!("{TYPE} {index}"));
    let header = [COLLECTIVE.into(), "share of groups".into()].into_iter().chain(types);
    let listing = Listing::new(header, weights.len(), |index, row| {
        let row = row.integer(index).percent(weights[index]);
        compositions[index].iter().fold(row, |row, &share| row.percent(share));
    });
    listing.titled("Compositions")
}
