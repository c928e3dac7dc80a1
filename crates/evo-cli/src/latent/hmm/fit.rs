//! `evo fit hmm`.

use anyhow::{Context, Result, bail};
use evo_fit::{Product, SizeChoice};
use evo_hmm::{Hmm, Initial};

use super::{Model, NOUN, Series, figures, state_names};
use crate::input::{DataArgs, DataTable};
use crate::latent::timeline::{Arrangement, Step, Timeline};
use crate::latent::{
    ColumnArgs, FitArgs, FitSummary, Parameter, Sizes, Variables, describe_columns, parameter_table,
};
use crate::output::{Listing, Output, count, percent};
use crate::session::Session;

/// Find regimes in a series: fit a hidden Markov model, which is selection with mutation
#[derive(clap::Args)]
#[command(after_help = "Examples:
  evo example nile > nile.csv
  evo fit hmm nile.csv -o model.json --plot regimes.svg
  evo fit hmm quakes.csv --columns count:poisson --states 2..4 --initial stationary
  evo fit hmm trials.csv --columns speed,answer --sequence subject --time trial")]
pub struct FitHmmArgs {
    /// The number of states, or a range A..B in which the lowest BIC wins [default: 1, 2, 3 and
    /// so on, until three in a row bring no gain]
    #[arg(long, short = 'k', value_name = "K")]
    states: Option<Sizes>,
    /// The column that splits the rows into independent sequences
    #[arg(long, value_name = "COL")]
    sequence: Option<String>,
    /// The column that orders the rows, and whose gaps are missed steps; `none` keeps the order of
    /// the file [default: each row is a step, in the order of the dates if there are any]
    #[arg(long, value_name = "COL")]
    time: Option<String>,
    /// The step of --time, such as 0.5, 15minutes, weekday or month [default: what the times show]
    #[arg(long)]
    step: Option<Step>,
    /// The distribution of each sequence's first state
    #[arg(long, value_name = "HOW", default_value = "free")]
    initial: FirstState,
    #[command(flatten)]
    columns: ColumnArgs,
    #[command(flatten)]
    fit: FitArgs,
    #[command(flatten)]
    data: DataArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FirstState {
    /// A parameter of its own
    Free,
    /// The long-run distribution of the transitions
    Stationary,
}

impl FitHmmArgs {
    fn arrangement(&self) -> Arrangement {
        Arrangement { sequence: self.sequence.clone(), time: self.time.clone(), step: self.step }
    }
}

type Fitted<'a> = (Variables, Series<'a>, SizeChoice<Hmm<Product>>);

pub fn fit(args: &FitHmmArgs, session: &Session) -> Result<()> {
    let start = args.fit.starting_model("hmm", session)?.as_ref().map(Model::open).transpose()?;
    let table = args.data.read(session)?;
    let (variables, series, selection) = match start {
        Some(start) => climb(start, &table, args, session)?,
        None => search(&table, args, session)?,
    };
    let arrangement = series.timeline.keys.arrangement();
    let model = Model { hmm: selection.best().model.clone(), variables, arrangement };
    let summary = FitSummary::new(NOUN, &selection, &[]);
    let output = Output::new(format!("Hidden Markov model with {}", count(model.states(), NOUN)))
        .say(series.timeline.describe())
        .say(describe_columns(&model.variables));
    let output = describe_states(output, &model, &selection.best().sizes)?
        .table(transitions(&model.hmm))
        .figure(|| figures::regimes(&model, &series));
    let output = summary.describe(output, session).figure(|| figures::residuals(&model, &series));
    session.emit(output.model("hmm", model.file(summary)))
}

fn search<'a>(table: &'a DataTable, args: &FitHmmArgs, session: &Session) -> Result<Fitted<'a>> {
    let keys = args.arrangement().keys(&Arrangement::default(), table)?;
    let timeline = Timeline::new(table, keys)?;
    if let Some(column) = keys.sequence.filter(|_| timeline.names.len() == timeline.steps()) {
        let problem = "differs in every row, so no sequence has a transition";
        bail!("{}: `{}` {problem}; leave out --sequence", table.name(), column.name());
    }
    let mut subject = args.columns.choose(table, &keys.columns(), session)?;
    subject.data = timeline.arrange(subject.data)?;
    let options = args.fit.options(NOUN, args.states.as_ref(), session);
    let sizes = || args.states.clone().map(|sizes| sizes.0);
    let initial = match args.initial {
        FirstState::Free => Initial::Free,
        FirstState::Stationary => Initial::Stationary,
    };
    let selection = subject
        .search(session, |data, family| Hmm::select(data, family, sizes(), initial, &options))
        .map_err(|error| timeline.explain(error, &subject.variables))?;
    Ok((subject.variables, Series { timeline, data: subject.data }, selection))
}

fn climb<'a>(
    mut start: Model,
    table: &'a DataTable,
    args: &FitHmmArgs,
    session: &Session,
) -> Result<Fitted<'a>> {
    args.columns.check_against(&start.emissions(), table)?;
    if let FirstState::Stationary = args.initial {
        let (transitions, family) = (start.hmm.transitions().clone(), start.hmm.family().clone());
        start.hmm = Hmm::stationary(transitions, family).context("--initial stationary")?;
    }
    let series = start.read(table, &args.arrangement())?;
    let options = args.fit.climb_options(NOUN, args.states.as_ref(), &start.hmm, session)?;
    let fit = start.apply(&series, |hmm, data| hmm.climb(data, &options))?;
    Ok((start.variables, series, SizeChoice::new(vec![fit])?))
}

/// Adds each state's share, stay and parameters, in words and as a table.
fn describe_states<'a>(output: Output<'a>, model: &Model, sizes: &[f64]) -> Result<Output<'a>> {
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
    let lines = own.into_iter().chain(emissions.parameters()?);
    Ok(output.say_all(findings).table(parameter_table(NOUN, lines)))
}

fn transitions(hmm: &Hmm<Product>) -> Listing<'_> {
    let rows = hmm.transitions().rows();
    let header = state_names(rows.len()).map(|name| format!("to {name}"));
    Listing::new(["transitions".into()].into_iter().chain(header), rows.len(), |from, cells| {
        let cells = cells.text(format!("from {NOUN} {from}"));
        rows[from].iter().fold(cells, |cells, &probability| cells.fixed(probability, 4));
    })
}
