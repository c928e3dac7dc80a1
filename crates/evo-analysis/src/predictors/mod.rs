//! Predictors by name: choosing them for a fit, reading them beside the fitted columns, and their future values.

mod future;
mod reading;

use evo_fit::{Observations, Predictor};
use evo_table::{Column, Kind, Table};
use evo_text::{Monitor, Result, bail, ensure, option};
use itertools::Itertools;

use crate::emissions::{Role, Term, Variables, argument_of, sorted_symbols};

pub use future::{Future, Tails};
pub use reading::Rows;

/// The most symbols of a predictor. A column with more is likely to name the rows.
const MAX_SYMBOLS: usize = 100;

/// What the fitted columns and the hidden types depend on. Each list holds names, or lists of them.
///
/// `lag(COL)` is the value of the row before, and `COL:categorical` takes numbers as symbols.
#[derive(Clone, Default)]
pub struct PredictorOptions {
    /// The fitted columns' means depend on these.
    pub predictors: Vec<String>,
    /// In an HMM, this many rows before are predictors too.
    pub lags: Option<usize>,
    /// The predictors that have one coefficient for all types. `lags` stands for those of [`Self::lags`].
    pub shared: Vec<String>,
    /// The transitions into a row, or a mixture's weights, depend on these.
    pub state_predictors: Vec<String>,
}

/// A column that an option names, how many steps before, and whether it is to be read as symbols.
struct Named<'a> {
    column: Column<'a>,
    lag: usize,
    as_symbols: bool,
}

/// A name may itself hold commas, brackets or a colon.
fn entries<'a>(lists: &'a [String], table: &'a Table) -> impl Iterator<Item = &'a str> {
    let pieces = |list: &'a String| match table.find(&[list]) {
        Some(_) => vec![list.as_str()],
        None => list.split(',').map(str::trim).filter(|name| !name.is_empty()).collect(),
    };
    lists.iter().flat_map(pieces)
}

fn named<'a>(text: &str, table: &'a Table) -> Result<Named<'a>> {
    match (table.find(&[text]), text.strip_suffix(":categorical"), argument_of("lag", text)) {
        (None, Some(name), _) => Ok(Named { as_symbols: true, ..named(name, table)? }),
        (None, _, Some(inner)) => {
            named(inner, table).map(|inner| Named { lag: inner.lag + 1, ..inner })
        }
        _ => Ok(Named { column: table.column(text)?, lag: 0, as_symbols: false }),
    }
}

/// One term for numbers, and one for each symbol but the first.
fn contrasts(term: Term, symbols: &[String]) -> Result<Vec<Term>> {
    ensure!(
        symbols.len() <= MAX_SYMBOLS,
        Limit,
        "`{}` has {} symbols, and a predictor may have {MAX_SYMBOLS}",
        term.column,
        symbols.len()
    );
    let contrast = |symbol: &String| Term {
        symbol: Some(symbol.clone()),
        symbols: symbols.to_vec(),
        ..term.clone()
    };
    Ok(match symbols {
        [] => vec![term],
        // It is constant, and will be named as such.
        [only] => vec![contrast(only)],
        [_, others @ ..] => others.iter().map(contrast).collect(),
    })
}

impl PredictorOptions {
    fn all<'a>(&'a self, table: &'a Table) -> Result<Vec<(Role, Named<'a>)>> {
        let lists = [(Role::Columns, &self.predictors), (Role::State, &self.state_predictors)];
        let all = lists
            .into_iter()
            .flat_map(|(role, list)| entries(list, table).map(move |text| (role, text)));
        all.map(|(role, text)| Ok((role, named(text, table)?))).collect()
    }

    /// The `reserved` columns, and those that predict their own row and so cannot be fitted.
    pub(crate) fn reserve<'a>(
        &'a self,
        table: &'a Table,
        reserved: &[Column<'a>],
    ) -> Result<Vec<Column<'a>>> {
        let own = self
            .all(table)?
            .into_iter()
            .filter(|(_, named)| named.lag == 0)
            .map(|(_, named)| named.column);
        Ok(reserved.iter().copied().chain(own).collect())
    }

    /// The terms that the options ask for, before the data are seen.
    fn terms(&self, variables: &Variables, table: &Table) -> Result<Vec<Term>> {
        let (mut terms, lags) = (Vec::new(), self.lags.unwrap_or(0));
        ensure!(
            lags <= Term::MAX_LAG,
            Limit,
            "{} may be {} at the most",
            option("lags"),
            Term::MAX_LAG
        );
        let (all_lags, names): (Vec<&str>, Vec<&str>) =
            entries(&self.shared, table).partition(|&name| name == "lags" && lags > 0);
        for (role, Named { column, lag, as_symbols }) in self.all(table)? {
            let symbols = match variables.iter().find(|fitted| fitted.name == column.name()) {
                Some(fitted) => fitted.symbols.clone(),
                None if as_symbols || column.kind() == Kind::Text => sorted_symbols(&column)?,
                None => Vec::new(),
            };
            terms.extend(contrasts(Term::new(column.name(), lag, role), &symbols)?);
        }
        let count = lags.saturating_mul(variables.len());
        ensure!(
            count <= Predictor::MAX_COEFFICIENTS,
            Limit,
            "{} makes {count} predictors, and the limit is {}",
            option("lags"),
            Predictor::MAX_COEFFICIENTS
        );
        for (lag, fitted) in
            (1..=lags).cartesian_product(variables.iter().filter(|fitted| !fitted.is_angle()))
        {
            let term = Term {
                shared: !all_lags.is_empty(),
                ..Term::new(&fitted.name, lag, Role::Columns)
            };
            terms.extend(contrasts(term, &fitted.symbols)?);
        }
        evo_fit::Error::check_size("predictors", terms.len().max(1), Predictor::MAX_COEFFICIENTS)?;
        for name in names {
            let meant = named(name, table).ok().map(|named| (named.column.name(), named.lag));
            let is_meant =
                |term: &Term| term.role == Role::Columns && meant == Some((&term.column, term.lag));
            ensure!(
                terms.iter().any(is_meant),
                Usage,
                "{} names `{name}`, which is not among {} or {}",
                option("shared"),
                option("predictors"),
                option("lags")
            );
            terms.iter_mut().filter(|term| is_meant(term)).for_each(|term| term.shared = true);
        }
        Ok(terms)
    }

    /// Adds the terms to the variables, with their centres in these data. Redundant ones are named and left out.
    pub(crate) fn choose(
        &self,
        variables: &mut Variables,
        data: &Observations,
        rows: &Rows,
        monitor: &Monitor,
    ) -> Result<()> {
        variables.terms.extend(self.terms(variables, rows.table)?);
        if variables.has(Role::Columns) || self.lags > Some(0) {
            let (able, unable): (Vec<_>, Vec<_>) =
                variables.iter().partition(|fitted| fitted.takes_predictors());
            let problem = |fitted: &&crate::emissions::Variable| {
                format!("`{}` is {}, which takes no predictors", fitted.name, fitted.family)
            };
            ensure!(!able.is_empty(), Usage, "{}", problem(&unable[0]));
            monitor.note_each(unable.iter().map(problem));
        }
        let read = rows.read(variables, data)?;
        let mut redundant = Vec::new();
        for role in [Role::Columns, Role::State, Role::Trials] {
            let places = variables.terms.iter().positions(|term| term.role == role).collect_vec();
            let Some(&first) = places.first() else { continue };
            let used = read.used(role, data);
            if used.iter().all(|&weight| weight == 0.0) {
                let empty = places
                    .iter()
                    .find(|&&place| read.values[place].iter().all(|value| value.is_nan()));
                bail!(
                    Unsuitable,
                    "{}: no row has the predictor `{}` beside all else that it needs",
                    rows.table.name(),
                    variables.terms[*empty.unwrap_or(&first)].source()
                );
            }
            let filled = |&place: &usize| {
                read.values[place].iter().map(|&x| if x.is_nan() { 0.0 } else { x }).collect()
            };
            let sample = Observations::from_series(used.clone())?
                .with_predictors(places.iter().map(filled).collect())?;
            let sample = sample.with_weights(used)?;
            let measured = Predictor::all(&sample)?;
            for (&place, &Predictor { centre, reach, .. }) in places.iter().zip(&measured) {
                (variables.terms[place].centre, variables.terms[place].reach) = (centre, reach);
            }
            if role != Role::Trials {
                redundant.extend(
                    Predictor::redundant(&measured, &sample, |row| sample.weight(row) > 0.0)
                        .into_iter()
                        .map(|at| places[at]),
                );
            }
        }
        monitor.note_each(redundant.iter().map(|&place| {
format!("the predictor `{}` is constant or a combination of those before it, and is left out", variables.terms[place].label())
}));
        for place in redundant.into_iter().sorted().rev() {
            variables.terms.remove(place);
        }
        Ok(())
    }

    /// Refuses options that contradict the starting model, which gives the predictors.
    pub(crate) fn check_against(&self, start: &Variables, table: &Table) -> Result<()> {
        let is_known = |asked: &Term| {
            start.terms.iter().any(|term| {
                (term.role, term.source()) == (asked.role, asked.source())
                    && (term.shared || !asked.shared)
            })
        };
        match self.terms(start, table)?.iter().find(|asked| !is_known(asked)) {
            Some(term) => bail!(
                Usage,
                "the model of {} settles the predictors, and has no such `{}`; leave out one or the other",
                option("init"),
                term.source()
            ),
            None => Ok(()),
        }
    }
}

/// A sentence on the predictors of the columns, and one on those of the `hidden` part.
pub fn describe(variables: &Variables, hidden: &str) -> Vec<String> {
    let names = |role: Role| {
        let name = |term: &Term| term.source() + if term.shared { " (shared)" } else { "" };
        variables.terms.iter().filter(|term| term.role == role).map(name).dedup().join(", ")
    };
    let parts = [
        (
            Role::Columns,
            "the columns",
            "Means hold where each is at its mean; slopes are on the scale of the family's link.",
        ),
        (
            Role::State,
            hidden,
            "Probabilities hold where each is at its mean; slopes are in log odds.",
        ),
    ];
    let used = parts.into_iter().filter(|(role, ..)| variables.has(*role));
    used.map(|(role, what, rule)| format!("Predictors of {what}: {}. {rule}", names(role)))
        .collect()
}
