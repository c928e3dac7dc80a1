//! Fitting an HMM to a table.

use evo_fit::{Product, SizeChoice};
use evo_hmm::{Hmm, Initial};
use evo_report::{Listing, Report};
use evo_table::{Column, Table};
use evo_text::{Locate, Monitor, Result, bail, count, option, percent};

use super::{HmmModel, NOUN, Series, figures, state_names};
use crate::emissions::{Parameter, Role, Variables, parameter_table};
use crate::figures::effects::Effects;
use crate::fitting::{
    ColumnOptions, Errors, FitSummary, SearchOptions, Shape, Sizes, describe_columns,
};
use crate::model_file::ModelFile;
use crate::outcome::{Describe, Outcome};
use crate::predictors::{self, PredictorOptions, Rows};
use crate::timeline::{Arrangement, Timeline, subject_column};

/// How to fit an HMM.
#[derive(Clone, Default)]
pub struct HmmOptions {
    /// The numbers of states, of which the lowest BIC wins. By default they grow while they gain.
    pub states: Option<Sizes>,
    /// How the rows become steps.
    pub arrangement: Arrangement,
    /// The distribution of each sequence's first state. By default, free or as in the starting model.
    pub initial: Option<Initial>,
    /// Which columns to fit.
    pub columns: ColumnOptions,
    /// What they and the transitions depend on.
    pub predictors: PredictorOptions,
    /// How to search.
    pub search: SearchOptions,
    /// Make one run from this model, which also gives the size and the columns.
    pub init: Option<HmmModel>,
}

/// An HMM with the table that it was fitted to.
pub struct HmmFit<'a> {
    /// The best model.
    pub model: HmmModel,
    series: Series<'a>,
    summary: FitSummary,
    errors: Errors<Hmm<Product>>,
    /// The expected steps in each state.
    sizes: Vec<f64>,
}

type Fitted<'a> = (Variables, Series<'a>, SizeChoice<Hmm<Product>>);

/// Finds regimes in a series, as `evo fit hmm` does.
pub fn fit_hmm<'a>(
    table: &'a Table,
    options: &HmmOptions,
    monitor: &Monitor,
) -> Result<Outcome<HmmFit<'a>>> {
    Outcome::of(table, monitor, |monitor| {
        let (variables, series, selection) = match &options.init {
            Some(start) => climb(start.clone(), table, options, monitor)?,
            None => search(table, options, monitor)?,
        };
        let summary = FitSummary::new(NOUN, &selection, &[], monitor);
        let (best, arrangement) = (selection.into_best(), series.timeline.keys.arrangement());
        let mut model = HmmModel { hmm: best.model.clone(), variables, arrangement, fit: None };
        let errors = Errors::new(&model, &best, &series.data, &options.search, monitor);
        model.fit = Some(errors.record(&summary));
        if best.converged() {
            model.note_autocorrelation(&series, monitor)?;
        }
        Ok(HmmFit { model, series, summary, errors, sizes: best.sizes })
    })
}

fn search<'a>(table: &'a Table, options: &HmmOptions, monitor: &Monitor) -> Result<Fitted<'a>> {
    let timeline =
        Timeline::new(table, &options.arrangement, &with_subjects(table, options, monitor))?;
    if let Some(column) =
        timeline.keys.sequence.filter(|_| timeline.names.len() == timeline.steps())
    {
        let problem = "differs in every row, so no sequence has a transition";
        bail!(
            Unsuitable,
            "{}: `{}` {problem}; leave out {}",
            table.name(),
            column.name(),
            option("sequence")
        );
    }
    let reserved = options.predictors.reserve(table, &timeline.keys.columns())?;
    let mut subject = options.columns.choose(table, &reserved, None, monitor)?;
    let data = timeline.arrange(subject.data)?;
    let rows = Rows { table, row_of: &|step| timeline.row_of(step), are_steps: true };
    options.predictors.choose(&mut subject.variables, &data, &rows, monitor)?;
    let Series { timeline, data, tails } = Series::new(timeline, data, &subject.variables)?;
    subject.data = data;
    let drivers = subject.variables.predictors(Role::State);
    let sizes = options.states.as_ref();
    let search = options.search.for_search(NOUN, sizes, monitor);
    let selection = subject
        .search(Shape::usual(sizes), monitor, |data, families, most| {
            let initial = options.initial.unwrap_or_default();
            Hmm::select_among(data, families, &drivers, Sizes::plan(sizes, most), initial, &search)
        })
        .map_err(|error| timeline.explain(error, &subject.variables))?;
    Ok((subject.variables, Series { timeline, data: subject.data, tails }, selection))
}

/// The arrangement for what the options leave open: each subject is a sequence.
fn with_subjects(table: &Table, options: &HmmOptions, monitor: &Monitor) -> Arrangement {
    let Arrangement { sequence, time, .. } = &options.arrangement;
    let time = time.as_ref().and_then(|name| table.find(&[name]));
    let is_free = |column: &Column| Some(*column) != time && !options.columns.names(column, table);
    let subjects = sequence.is_none().then(|| subject_column(table, is_free)).flatten();
    if let Some(column) = subjects {
        let (name, off) = (column.name(), option("sequence").set_to(Arrangement::NONE));
        monitor.note(format!(
            "each `{name}` is a sequence of its own; {off} joins them into one series"
        ));
    }
    Arrangement { sequence: subjects.map(|column| column.name().into()), ..Arrangement::default() }
}

fn climb<'a>(
    mut start: HmmModel,
    table: &'a Table,
    options: &HmmOptions,
    monitor: &Monitor,
) -> Result<Fitted<'a>> {
    options.columns.check_against(&start.emissions(), table)?;
    options.predictors.check_against(&start.variables, table)?;
    if let Some(initial) = options.initial {
        start.hmm = start.hmm.starting(initial).within(option("initial").set_to("stationary"))?;
    }
    let series = start.read(table, &options.arrangement)?;
    let climb = options.search.for_climb(NOUN, options.states.as_ref(), &start.hmm, monitor)?;
    let fit = start.apply(&series, |hmm, data| hmm.climb(data, &climb))?;
    Ok((start.variables, series, SizeChoice::new(vec![fit])?))
}

impl Describe for HmmFit<'_> {
    fn report(&self) -> Result<Report<'_>> {
        let Self { model, series, summary, errors, sizes } = self;
        let report =
            Report::new(format!("Hidden Markov model with {}", count(model.states(), NOUN)))
                .say(series.timeline.describe())
                .say(describe_columns(&model.variables))
                .say_all(predictors::describe(&model.variables, "the transitions"));
        let report = describe_states(report, model, sizes)?
            .table(transitions(&model.hmm))
            .figure(|| figures::regimes(model, series));
        let effects = Effects {
            variables: &model.variables,
            model: &model.hmm,
            uncertainty: errors.uncertainty.as_ref(),
            data: &series.data,
            hidden_name: "chance of leaving the state",
            hidden: |hmm, row| {
                Ok(hmm
                    .transitions_at(row)?
                    .rows()
                    .iter()
                    .enumerate()
                    .map(|(state, row)| 1.0 - row[state])
                    .collect())
            },
        };
        let report = summary.describe(effects.add_to(errors.describe(report), NOUN));
        Ok(report.figure(|| model.residuals_figure(series)).json(model.stored()))
    }
}

/// Adds each state's share, stay and parameters, in words and as a table.
fn describe_states<'a>(report: Report<'a>, model: &HmmModel, sizes: &[f64]) -> Result<Report<'a>> {
    let steps: f64 = sizes.iter().sum();
    let shares: Vec<f64> = sizes.iter().map(|size| size / steps).collect();
    // Beyond this, the chance of leaving is what EM has left of a zero.
    let longest_stay = 1e3 * steps;
    let mut stays = model.hmm.mean_stays();
    stays.iter_mut().filter(|stay| **stay > longest_stay).for_each(|stay| *stay = f64::INFINITY);
    let emissions = model.emissions();
    let findings = emissions.findings("State", |state| {
        let stay = match stays[state] {
            f64::INFINITY => "is never left".into(),
            stay => format!("lasts {stay:.1} steps on average"),
        };
        format!("holds {} of the steps, and {stay}", percent(shares[state]))
    });
    let initial = if model.hmm.is_stationary() { "initial (stationary)" } else { "initial" };
    let own = [
        Parameter::share("share of steps", shares),
        Parameter::new("mean stay in steps", stays),
        Parameter::share(initial, model.hmm.initial().to_vec()),
    ];
    let lines = own.into_iter().chain(emissions.parameters()?).chain(model.slopes(&model.hmm));
    Ok(report.say_all(findings).table(parameter_table(NOUN, lines)))
}

fn transitions(hmm: &Hmm<Product>) -> Listing<'_> {
    let rows = hmm.transitions().rows();
    let header = state_names(rows.len()).map(|name| format!("to {name}"));
    Listing::new(["transitions".into()].into_iter().chain(header), rows.len(), |from, cells| {
        let cells = cells.text(format!("from {NOUN} {from}"));
        rows[from].iter().fold(cells, |cells, &probability| cells.fixed(probability, 4));
    })
}
