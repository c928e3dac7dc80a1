//! `score`, `infer` and `sample` on a hierarchy.

use anyhow::{Context, Result, bail};
use evo_fit::Sample;
use evo_mls::{GroupedSample, Observations, Posterior};
use serde::Serialize;

use super::groups::Groups;
use super::{COLLECTIVE, Model, TYPE, figures};
use crate::cli::{Usage, positive};
use crate::input::{DataTable, Document};
use crate::latent::rows::{self, Label};
use crate::latent::score::Score;
use crate::model_verbs::{InferArgs, Layout, SampleArgs, ScoreArgs};
use crate::output::{Each, Listing, Output, Row};
use crate::session::Session;

const USUAL_GROUP_SIZE: usize = 25;

#[derive(clap::Args)]
pub struct HierarchySampleOptions {
    /// Split the rows evenly into N groups [default: one for each 25 rows] (hierarchy)
    #[arg(long, value_name = "N", value_parser = positive::<usize>)]
    groups: Option<usize>,
}

fn read<'a>(
    model: &Model,
    table: &'a DataTable,
    layout: &Layout,
) -> Result<(Groups<'a>, Observations)> {
    let groups = Groups::read(table, layout.group.as_deref(), &model.group)?;
    let data = groups.arrange(model.variables.read(table)?)?;
    Ok((groups, data))
}

pub fn score(model: &Document, args: &ScoreArgs, session: &Session) -> Result<()> {
    let (model, table) = (Model::open(model)?, args.data.read(session)?);
    let (groups, data) = read(&model, &table, &args.layout)?;
    let logs = model
        .hierarchy
        .group_log_likelihoods(&data)
        .map_err(|error| groups.explain(error, &model.variables))?;
    let score = Score::new(&groups.names, &logs, &data);
    session.emit(figures::against_data(score.output(groups.describe()), &model, &data))
}

#[derive(Serialize)]
struct Inferred<'a> {
    groups: Each<'a, InferredGroup<'a>>,
    shares: Each<'a, &'a [f64]>,
    #[serde(rename = "type")]
    types: Each<'a, usize>,
}

#[derive(Serialize)]
struct InferredGroup<'a> {
    name: &'a str,
    collective: usize,
    shares: &'a [f64],
}

pub fn infer(model: &Document, args: &InferArgs, session: &Session) -> Result<()> {
    let (model, table) = (Model::open(model)?, args.data.read(session)?);
    let (groups, data) = read(&model, &table, &args.layout)?;
    let Posterior { groups: of_groups, rows: of_rows } = &model
        .hierarchy
        .posterior(&data)
        .map_err(|error| groups.explain(error, &model.variables))?;
    let (collectives, types, groups) = (&of_groups.modes(), &of_rows.modes(), &groups);

    let columns = |noun: &str, count: usize| {
        Vec::from_iter(
            [noun.into()].into_iter().chain((0..count).map(|index| format!("{noun}_{index}"))),
        )
    };
    let write = |cells: &mut Row, mode: usize, shares: &[f64]| {
        shares.iter().fold(cells.integer(mode), |cells, &share| cells.fixed(share, 3));
    };
    let group_columns = columns(COLLECTIVE, of_groups.types());
    let header =
        [groups.column.name().into(), "rows".into()].into_iter().chain(group_columns.clone());
    let listing = Listing::new(header, groups.names.len(), move |group, cells| {
        write(
            cells.text(&groups.names[group]).integer(groups.lengths[group]),
            collectives[group],
            &of_groups[group],
        );
    });
    let fill = move |row: usize, cells: &mut Row| {
        let (group, place) = (groups.of_row[row], groups.places[row]);
        write(cells, collectives[group], &of_groups[group]);
        write(cells, types[place], &of_rows[place]);
    };
    let group = |group: usize| InferredGroup {
        name: &groups.names[group],
        collective: collectives[group],
        shares: &of_groups[group],
    };
    let inferred = Inferred {
        groups: Each(groups.names.len(), Box::new(group)),
        shares: Each(table.rows(), Box::new(|row| &of_rows[groups.places[row]])),
        types: Each(table.rows(), Box::new(|row| types[groups.places[row]])),
    };
    let output = Output::new("The collective of each group, and the type of each row")
        .say(groups.describe())
        .table(listing);
    let added = [group_columns, columns(TYPE, of_rows.types())].concat();
    let output = rows::annotate(output, &table, vec![groups.column], added, fill).json(inferred);
    session.emit(figures::against_data(output, &model, &data))
}

pub fn sample(model: &Document, args: &SampleArgs, session: &Session) -> Result<()> {
    let (model, rows) = (Model::open(model)?, args.rows);
    evo_mls::Error::check_size("rows", rows, Sample::MAX_CELLS / model.variables.len())
        .context("--rows")?;
    let groups = args.hierarchy.groups.unwrap_or(rows.div_ceil(USUAL_GROUP_SIZE));
    if groups > rows {
        bail!(Usage(format!("--groups {groups} needs at least as many --rows")));
    }
    let lengths: Vec<usize> =
        (0..groups).map(|group| rows / groups + usize::from(group < rows % groups)).collect();
    let GroupedSample { observations, collectives, types } =
        model.hierarchy.sample(&lengths, session.seed)?;
    let sample = Sample { observations, types };
    let group_of = |row: usize| sample.observations.ends().partition_point(|&end| end <= row);
    let mut labels = vec![Label {
        name: model.group.clone(),
        of_row: Box::new(|row| group_of(row).to_string()),
    }];
    if args.hidden {
        let of_row = Box::new(|row| collectives[group_of(row)].to_string());
        labels.push(Label { name: format!("hidden_{COLLECTIVE}"), of_row });
    }
    let hidden = args.hidden.then(|| format!("hidden_{TYPE}"));
    let output = rows::drawn(&sample, &model.variables, &labels, hidden.as_deref());
    session.emit(figures::against_data(output, &model, &sample.observations))
}
