//! Fitting a mixture to a table.

use evo_ecology::Mixture;
use evo_fit::{Observations, Product, SizeChoice};
use evo_report::Report;
use evo_table::{Column, Table};
use evo_text::{Monitor, Result, count, percent, readable};

use super::classes::Classes;
use super::weights::{weight_column, weighted};
use super::{MixtureModel, NOUN, rows_of};
use crate::emissions::{Role, Variables, parameter_table};
use crate::figures::effects::Effects;
use crate::fitting::{
    ColumnOptions, Errors, FitSummary, Parametric, SearchOptions, Shape, Sizes, describe_columns,
    row_weights,
};
use crate::model_file::ModelFile;
use crate::outcome::{Describe, Outcome};
use crate::predictors::{self, PredictorOptions};

/// How to fit a mixture.
#[derive(Clone, Default)]
pub struct MixtureOptions {
    /// The numbers of components, of which the lowest BIC wins. By default they grow while they gain.
    pub components: Option<Sizes>,
    /// The column that says how many times each row counts.
    pub weights: Option<String>,
    /// Which columns to fit.
    pub columns: ColumnOptions,
    /// What they and the weights depend on.
    pub predictors: PredictorOptions,
    /// How to search.
    pub search: SearchOptions,
    /// Make one run from this model, which also gives the size and the columns.
    pub init: Option<MixtureModel>,
}

/// A mixture with the data that it was fitted to.
pub struct MixtureFit {
    /// The best model.
    pub model: MixtureModel,
    data: Observations,
    summary: FitSummary,
    errors: Errors<Mixture<Product>>,
    classes: Option<Classes>,
    observations: f64,
}

type Fitted = (Variables, Observations, SizeChoice<Mixture<Product>>);

/// Finds clusters in a table, as `evo fit mixture` does.
pub fn fit_mixture(
    table: &Table,
    options: &MixtureOptions,
    monitor: &Monitor,
) -> Result<Outcome<MixtureFit>> {
    Outcome::of(table, monitor, |monitor| {
        let remembered = options.init.as_ref().and_then(|start| start.row_weights.as_deref());
        let weights = weight_column(table, options.weights.as_deref(), remembered, monitor)?;
        let (variables, data, selection) = match &options.init {
            Some(start) => climb(start, table, weights, options, monitor)?,
            None => search(table, weights, options, monitor)?,
        };
        let icl = selection.fits().iter().map(|fit| Mixture::icl(fit, &data));
        let summary =
            FitSummary::new(NOUN, &selection, &icl.collect::<Result<Vec<_>, _>>()?, monitor);
        let (best, row_weights) =
            (selection.into_best(), weights.map(|column| column.name().into()));
        let mut model =
            MixtureModel { mixture: best.model.clone(), variables, row_weights, fit: None };
        let errors = Errors::new(&model, &best, &data, &options.search, monitor);
        let classes = Classes::new(&model, &data, best.parameters, monitor)?;
        let mut record = errors.record(&summary);
        classes.iter().for_each(|classes| record["classes"] = classes.record());
        model.fit = Some(record);
        Ok(MixtureFit { model, data, summary, errors, classes, observations: best.observations })
    })
}

fn search(
    table: &Table,
    weights: Option<Column>,
    options: &MixtureOptions,
    monitor: &Monitor,
) -> Result<Fitted> {
    let reserved = options.predictors.reserve(table, weights.as_slice())?;
    let given = weights.map(row_weights).transpose()?;
    let mut subject = options.columns.choose(table, &reserved, given, monitor)?;
    let data = weighted(subject.data, weights, monitor)?;
    options.predictors.choose(&mut subject.variables, &data, &rows_of(table), monitor)?;
    subject.data = rows_of(table).attach(&subject.variables, data)?.data;
    let drivers = subject.variables.predictors(Role::State);
    let sizes = options.components.as_ref();
    let search = options.search.for_search(NOUN, sizes, monitor);
    let selection = subject
        .search(Shape::usual(sizes), monitor, |data, families, most| {
            Mixture::select_among(data, families, &drivers, Sizes::plan(sizes, most), &search)
        })
        .map_err(|error| subject.variables.explain(error, table))?;
    Ok((subject.variables, subject.data, selection))
}

fn climb(
    start: &MixtureModel,
    table: &Table,
    weights: Option<Column>,
    options: &MixtureOptions,
    monitor: &Monitor,
) -> Result<Fitted> {
    let MixtureModel { mixture, variables, .. } = start;
    options.columns.check_against(&start.emissions(), table)?;
    let climb = options.search.for_climb(NOUN, options.components.as_ref(), mixture, monitor)?;
    options.predictors.check_against(variables, table)?;
    let data = weighted(start.read(table)?.0, weights, monitor)?;
    let fit = mixture.climb(&data, &climb).map_err(|error| variables.explain(error, table))?;
    Ok((variables.clone(), data, SizeChoice::new(vec![fit])?))
}

impl Describe for MixtureFit {
    fn report(&self) -> Result<Report<'_>> {
        let Self { model, data, summary, errors, classes, observations } = self;
        let (weights, emissions) = (model.mean_weights(data)?, model.emissions());
        let weighted = model
            .row_weights
            .as_ref()
            .map(|name| format!(", which count as {} by `{name}`", readable(*observations)));
        let lines = model.lines_with(&model.mixture)?.into_iter().map(|(_, line)| line);
        let report = Report::new(format!("Mixture of {}", count(weights.len(), NOUN)))
            .say(format!("{}{}.", count(data.rows(), "row"), weighted.unwrap_or_default()))
            .say(describe_columns(&model.variables))
            .say_all(predictors::describe(&model.variables, "the weights"))
            .say_all(emissions.findings("Component", |index| {
                format!("holds {} of the data", percent(weights[index]))
            }))
            .table(parameter_table(NOUN, lines))
            .figure(|| model.components_figure(data));
        let effects = Effects {
            variables: &model.variables,
            model: &model.mixture,
            uncertainty: errors.uncertainty.as_ref(),
            data,
            hidden_name: "weight",
            hidden: |mixture, row| mixture.weights_at(row).map(Vec::from),
        };
        let report =
            summary.describe(effects.add_to(errors.describe(report), NOUN)).json(model.stored());
        Ok(match classes {
            Some(classes) => classes.describe(report),
            None => report.figure(|| model.residuals_figure(data)),
        })
    }
}
