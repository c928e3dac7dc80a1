//! `score`, `infer` and `sample` on a mixture.

use anyhow::{Context, Result};
use evo_fit::{Distributions, Observations};
use serde::Serialize;

use super::{MixtureFile, NOUN, figures};
use crate::input::{Column, DataTable, Document};
use crate::latent::score::Score;
use crate::latent::{residuals, row_weights, rows};
use crate::model_verbs::{InferArgs, SampleArgs, ScoreArgs};
use crate::output::{Output, Row, count};
use crate::session::Session;

/// The column given or, if the table has it, the one that the model was fitted with.
pub fn weight_column<'a>(
    table: &'a DataTable,
    given: Option<&str>,
    remembered: Option<&str>,
    session: &Session,
) -> Result<Option<Column<'a>>> {
    Ok(match (given, remembered) {
        (Some("none"), _) => table.find(&["none"]),
        (Some(name), _) => Some(table.column(name)?),
        (None, Some(name)) => table.find(&[name]).or_else(|| {
            session
                .note(format!("there is no column `{name}` of weights, so each row counts once"));
            None
        }),
        (None, None) => None,
    })
}

pub fn weighted(
    data: Observations,
    weights: Option<Column>,
    table: &DataTable,
) -> Result<Observations> {
    let Some(column) = weights else { return Ok(data) };
    let place = || format!("{}, column `{}`", table.name(), column.name());
    data.with_weights(row_weights(column)?).with_context(place)
}

pub fn score(model: &Document, args: &ScoreArgs, session: &Session) -> Result<()> {
    session.refuse(["step"], model.kind())?;
    let (file, mixture) = MixtureFile::open(model)?;
    let (table, variables) = (args.data.read(session)?, &file.emissions.variables);
    let (given, remembered) = (args.layout.weights.as_deref(), file.row_weights.as_deref());
    let weights = weight_column(&table, given, remembered, session)?;
    let data = weighted(variables.read(&table)?, weights, &table)?;
    let total = mixture.log_likelihood(&data).map_err(|error| variables.explain(error, &table))?;
    let score = Score::new(&["all".into()], &[total], &data);
    let weighted = weights.map_or_else(String::new, |c| format!(", weighted by `{}`", c.name()));
    let output = score
        .output(format!("{}{weighted}.", count(table.rows(), "row")))
        .figure(|| figures::components(variables, &mixture, &data))
        .figure(|| residuals::figure(&file.emissions, &data, |_| mixture.weights()));
    session.emit(output)
}

pub fn infer(model: &Document, args: &InferArgs, session: &Session) -> Result<()> {
    #[derive(Serialize)]
    struct Posterior<'a> {
        shares: &'a Distributions,
        component: &'a [usize],
    }

    session.refuse(["step", "paths", "probabilities"], model.kind())?;
    let (file, mixture) = MixtureFile::open(model)?;
    let (table, variables) = (args.data.read(session)?, &file.emissions.variables);
    let weights = weight_column(&table, args.layout.weights.as_deref(), None, session)?;
    let data = variables.read(&table)?;
    let shares = mixture.shares(&data).map_err(|error| variables.explain(error, &table))?;
    let data = weighted(data, weights, &table)?;
    let component = shares.modes();

    let mut sizes = vec![0; shares.types()];
    component.iter().for_each(|&index| sizes[index] += 1);
    let sizes = sizes.iter().enumerate().map(|(index, size)| format!("{size} in {NOUN} {index}"));
    let output = Output::new("The component of each row").say(format!(
        "{}: {}.",
        count(table.rows(), "row"),
        sizes.collect::<Vec<_>>().join(", ")
    ));
    let added = (0..shares.types()).map(|index| format!("share_{index}"));
    let added = [NOUN.into()].into_iter().chain(added).collect();
    let shown = variables.names().filter_map(|name| table.find(&[name])).collect();
    let fill = |row: usize, cells: &mut Row| {
        shares[row]
            .iter()
            .fold(cells.integer(component[row]), |cells, &share| cells.fixed(share, 3));
    };
    let output = rows::annotate(output, &table, shown, added, fill)
        .json(Posterior { shares: &shares, component: &component })
        .figure(|| figures::components(variables, &mixture, &data));
    session.emit(output)
}

pub fn sample(model: &Document, args: &SampleArgs, session: &Session) -> Result<()> {
    session.refuse(["sequences"], model.kind())?;
    let (file, mixture) = MixtureFile::open(model)?;
    let variables = &file.emissions.variables;
    let sample = mixture.sample(args.rows, session.seed).context("--rows")?;
    let output = rows::drawn(&sample, variables, &[], args.hidden.then_some(NOUN));
    session.emit(output.figure(|| figures::components(variables, &mixture, &sample.observations)))
}
