//! Fitting a hierarchy to a table.

use evo_fit::{Covariance, Ending, Fit};
use evo_mls::{Hierarchy, Observations, Product, Simplex, SizeChoice, StochasticMatrix};
use evo_report::{Listing, Report};
use evo_table::Table;
use evo_text::{Monitor, Result, count, ensure, option};
use serde::Serialize;
use serde_json::{Value, json};

use super::groups::Groups;
use super::{COLLECTIVE, GROUP, HierarchyModel, TYPE, figures};
use crate::emissions::{Parameter, Variables, parameter_table};
use crate::fitting::{
    Candidate, ColumnOptions, Comparison, Errors, FitSummary, SearchOptions, Shape, Sizes,
    describe_columns,
};
use crate::model_file::ModelFile;
use crate::outcome::{Describe, Outcome};
use crate::predictors::PredictorOptions;

/// How to fit a hierarchy.
#[derive(Clone, Default)]
pub struct HierarchyOptions {
    /// The column that names each row's group. By default, `group`.
    pub group: Option<String>,
    /// The numbers of types of group, of which the lowest BIC wins. By default they grow while they gain.
    pub collectives: Option<Sizes>,
    /// The same for the types of individual.
    pub types: Option<Sizes>,
    /// Which columns to fit.
    pub columns: ColumnOptions,
    /// How to search.
    pub search: SearchOptions,
    /// Make one run from this model, which also gives the sizes and the columns.
    pub init: Option<HierarchyModel>,
}

/// A hierarchy with the data that it was fitted to.
pub struct HierarchyFit {
    /// The best model.
    pub model: HierarchyModel,
    data: Observations,
    groups: String,
    /// Each type's share of the rows.
    shares: Simplex,
    summary: FitSummary,
    errors: Errors<Hierarchy<Product>>,
    comparison: Comparison,
}

/// The model file's key `fit`.
#[derive(Serialize)]
struct Record<'a> {
    groups: usize,
    #[serde(flatten)]
    chosen: &'a FitSummary,
    dead_collectives: Vec<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    compared: Option<Vec<Value>>,
}

type Fitted = (Variables, Observations, SizeChoice<Hierarchy<Product>>);

/// Finds types of group and of individual, as `evo fit hierarchy` does.
pub fn fit_hierarchy(
    table: &Table,
    options: &HierarchyOptions,
    monitor: &Monitor,
) -> Result<Outcome<HierarchyFit>> {
    Outcome::of(table, monitor, |monitor| {
        let usual = options.init.as_ref().map_or(GROUP, |model| &model.group);
        let groups = Groups::read(table, options.group.as_deref(), usual)?;
        let (variables, data, selection) = match &options.init {
            Some(start) => climb(start.clone(), table, &groups, options, monitor)?,
            None => search(table, &groups, options, monitor)?,
        };
        let (candidates, compared): (_, Vec<_>) = selection.fits().iter().map(tried).unzip();
        let comparison = Comparison {
            nouns: vec![COLLECTIVE, TYPE],
            criteria: vec!["BIC"],
            candidates,
            chosen: selection.chosen(),
        };
        let ending = selection.ending();
        let best = SizeChoice::among(vec![vec![selection.into_best()]], ending)?;
        let summary = FitSummary::new(TYPE, &best, &[], monitor);
        let best = best.into_best();
        let hierarchy = best.model.clone();
        let dead_collectives = hierarchy.dead_collectives(groups.names.len());
        for index in &dead_collectives {
            monitor.note(format!(
                "{COLLECTIVE} {index} died: it explains no group, and keeps its composition"
            ));
        }
        comparison.note_sizes_at_the_edge(monitor);
        let compared = (compared.len() > 1).then_some(compared);
        let record =
            Record { groups: groups.names.len(), chosen: &summary, dead_collectives, compared };
        let group = groups.column.name().into();
        let mut model =
            HierarchyModel { hierarchy, variables, group, fit: None, name: "the model".into() };
        let errors = Errors::new(&model, &best, &data, &options.search, monitor);
        model.fit = Some(errors.record(&record));
        Ok(HierarchyFit {
            model,
            data,
            groups: groups.describe(),
            shares: Simplex::from_weights(best.sizes)?,
            summary,
            errors,
            comparison,
        })
    })
}

/// A pair of sizes, for people and for the file.
fn tried(fit: &Fit<Hierarchy<Product>>) -> (Candidate, Value) {
    let Fit { log_likelihood, parameters, stop, .. } = *fit;
    let (collectives, types, bic) = (fit.model.weights().len(), fit.sizes.len(), fit.bic());
    let stored = json!({
        "collectives": collectives, "types": types, "log_likelihood": log_likelihood,
        "parameters": parameters, "bic": bic, "stop": stop, "spikes": fit.spikes,
    });
    let (sizes, criteria, has_spike) =
        (vec![collectives, types], vec![bic], !fit.spikes.is_empty());
    (
        Candidate {
            sizes,
            log_likelihood,
            parameters,
            criteria,
            stop,
            has_spike,
            overparameterized: false,
            unused: 0,
        },
        stored,
    )
}

impl Describe for HierarchyFit {
    fn report(&self) -> Result<Report<'_>> {
        let Self { model, data, .. } = self;
        let (weights, emissions) = (model.hierarchy.weights(), model.emissions());
        let (collectives, types) =
            (count(weights.len(), COLLECTIVE), count(emissions.types(), TYPE));
        let shares = Parameter::share("share of rows", self.shares.to_vec());
        let report = Report::new(format!("Hierarchy of {collectives} and {types} of individual"))
            .say(&self.groups)
            .say(describe_columns(&model.variables))
            .table(composition_table(weights, model.hierarchy.compositions()))
            .table(parameter_table(TYPE, [shares].into_iter().chain(emissions.parameters()?)))
            .figure(|| figures::collectives(&model.hierarchy));
        let report = self.comparison.describe(self.summary.describe(self.errors.describe(report)));
        Ok(report
            .figure(|| figures::types(model, data))
            .figure(|| figures::residuals(model, data))
            .json(model.stored()))
    }
}

fn search(
    table: &Table,
    groups: &Groups,
    options: &HierarchyOptions,
    monitor: &Monitor,
) -> Result<Fitted> {
    ensure!(
        groups.names.len() < table.rows(),
        Unsuitable,
        "{}: every group of `{}` has one row, so groups cannot be told from individuals; \
         name another {}, or use `evo fit mixture`",
        table.name(),
        groups.column.name(),
        option("group")
    );
    let mut subject = options.columns.choose(table, &[groups.column], None, monitor)?;
    let data = groups.arrange(subject.data)?;
    groups.with_rows(|rows| {
        PredictorOptions::default().choose(&mut subject.variables, &data, rows, monitor)
    })?;
    subject.data = groups.with_rows(|rows| rows.attach(&subject.variables, data))?.data;
    let (collectives, types) = (options.collectives.as_ref(), options.types.as_ref());
    let search = options.search.for_search(TYPE, types, monitor);
    let select = |data: &Observations, families: &[Product], _| {
        let mut fits = Vec::new();
        let mut ending = Ending::Complete;
        for family in families {
            let choice = Hierarchy::select(
                data,
                family,
                Sizes::range(collectives),
                Sizes::range(types),
                &search,
            )?;
            ending = choice.ending();
            fits.push(choice.fits().to_vec());
        }
        SizeChoice::among(fits, ending)
    };
    let selection = subject
        .search(Shape::Fixed(Covariance::Full), monitor, select)
        .map_err(|error| groups.explain(error, &subject.variables))?;
    Ok((subject.variables, subject.data, selection))
}

fn climb(
    start: HierarchyModel,
    table: &Table,
    groups: &Groups,
    options: &HierarchyOptions,
    monitor: &Monitor,
) -> Result<Fitted> {
    options.columns.check_against(&start.emissions(), table)?;
    let HierarchyModel { hierarchy, variables, .. } = start;
    if let Some(sizes) = &options.collectives {
        sizes.check_against(hierarchy.weights().len(), COLLECTIVE)?;
    }
    let climb = options.search.for_climb(TYPE, options.types.as_ref(), &hierarchy, monitor)?;
    let data = groups.data(&variables)?;
    let fit = hierarchy.climb(&data, &climb).map_err(|error| groups.explain(error, &variables))?;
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
