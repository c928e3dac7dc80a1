//! The best run so far of each family and size, and how they stand by BIC.

use std::collections::BTreeMap;

use evo_core::sorting::SortByNumber;
use evo_core::{Likelihood, Observations, Result, parallel};

use super::course::Course;
use super::race::polish;
use super::run::Run;
use super::{Ending, Model, SizeChoice, Stop, Subsample};
use crate::policy::*;
use crate::{Family, Support};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub family: usize,
    pub types: usize,
}

impl Place {
    pub fn with(self, types: usize) -> Self {
        Self { types, ..self }
    }
}

pub struct Cell<M> {
    pub run: Run<M>,
    pub parameters: usize,
    overparameterized: bool,
    /// The rounds of new starts that have failed to improve it since it last improved.
    pub defences: usize,
    /// Whether its neighbours have started from it since then.
    pub has_spread: bool,
}

impl<M> Cell<M> {
    /// The BIC that a better maximum could make up.
    pub fn doubt(&self) -> f64 {
        DOUBT + DOUBT_PER_PARAMETER * self.parameters as f64
    }
}

pub struct Grid<'a, M> {
    /// The course on which a winner is climbed to its top.
    pub course: Course<'a>,
    pub families: usize,
    pub cells: BTreeMap<Place, Cell<M>>,
    log_observations: f64,
}

impl<'a, M: Model> Grid<'a, M> {
    pub fn new(course: Course<'a>, families: usize) -> Self {
        Self {
            log_observations: course.observations.ln(),
            course,
            families,
            cells: BTreeMap::new(),
        }
    }

    /// Keeps a run if it is the best at its place, and returns what that gained.
    pub fn offer(&mut self, place: Place, run: Run<M>, parameters: usize) -> f64 {
        let gain = match self.cells.get(&place).map(|cell| &cell.run) {
            Some(old) if old.is_sound() == run.is_sound() => run.objective() - old.objective(),
            Some(old) if old.is_sound() => f64::NEG_INFINITY,
            _ => f64::INFINITY,
        };
        match self.cells.get_mut(&place) {
            _ if gain <= 0.0 => {}
            Some(cell) => cell.run = run,
            None => {
                let overparameterized = parameters > most_parameters(run.model(), self.course.data);
                let cell =
                    Cell { run, parameters, overparameterized, defences: 0, has_spread: false };
                self.cells.insert(place, cell);
            }
        }
        gain
    }

    /// The run at a place, if it has no spike.
    pub fn sound(&self, place: Place) -> Option<&Run<M>> {
        self.cells.get(&place).map(|cell| &cell.run).filter(|run| run.is_sound())
    }

    /// It is infinite for what cannot win.
    pub fn bic(&self, place: Place) -> f64 {
        self.cells.get(&place).map_or(f64::INFINITY, |cell| self.bic_of(cell))
    }

    fn bic_of(&self, cell: &Cell<M>) -> f64 {
        match cell.run.is_sound() && !cell.overparameterized {
            true => self.penalty(cell.parameters) - 2.0 * cell.run.log_likelihood(),
            false => f64::INFINITY,
        }
    }

    fn penalty(&self, parameters: usize) -> f64 {
        parameters as f64 * self.log_observations
    }

    /// The places that can win, best first.
    pub fn ranking(&self) -> Vec<Place> {
        let mut places: Vec<Place> = self.cells.keys().copied().collect();
        places.retain(|&place| self.bic(place).is_finite());
        places.sort_by_number(|&place| self.bic(place));
        places
    }

    pub fn leader(&self) -> Option<Place> {
        let scored = self.cells.iter().map(|(&place, cell)| (place, self.bic_of(cell)));
        let best = scored.filter(|(_, bic)| bic.is_finite()).min_by(|a, b| a.1.total_cmp(&b.1));
        best.map(|(place, _)| place)
    }

    /// The log likelihood at which a fit at this place would draw level with the best of the others.
    pub fn rival(&self, place: Place, parameters: usize) -> f64 {
        let others = self.cells.iter().filter(|&(&other, _)| other != place);
        let best = others.map(|(_, cell)| self.bic_of(cell)).fold(f64::INFINITY, f64::min);
        (self.penalty(parameters) - best) / 2.0
    }

    pub fn is_overparameterized(&self, place: Place) -> bool {
        self.cells.get(&place).is_some_and(|cell| cell.overparameterized)
    }

    /// Climbs the leader to its top, and again if that has made a spike of it or left another close behind.
    pub fn climb_leaders(&mut self) -> Result<()> {
        let mut climbed = Vec::new();
        loop {
            let mut close = self.ranking();
            let best = close.first().map_or(0.0, |&leader| self.bic(leader));
            close.retain(|&place| self.bic(place) < best + CLOSE_BIC && !climbed.contains(&place));
            if close.is_empty() {
                return Ok(());
            }
            let cells = self.cells.iter_mut().filter(|(place, _)| close.contains(place));
            let climbs = parallel::map(cells, |(_, cell)| {
                cell.run.resume();
                cell.run.advance(&self.course, usize::MAX)?;
                polish(&mut cell.run, &self.course)
            });
            climbs.into_iter().collect::<Result<()>>()?;
            climbed.extend(close);
        }
    }

    /// A size that has fallen below a smaller one takes that one's fit, with a type divided into twins.
    fn keep_rising(&mut self) {
        let mut best: Option<Place> = None;
        for place in self.cells.keys().copied().collect::<Vec<_>>() {
            let smaller = best.filter(|best| best.family == place.family);
            let smaller = smaller.map(|smaller| &self.cells[&smaller].run);
            if let Some(smaller) = smaller
                && self.cells[&place].run.log_likelihood() < smaller.log_likelihood()
                && let Ok(twins) = self.with_twins(smaller, place.types)
            {
                self.cells.entry(place).and_modify(|cell| cell.run = twins);
            }
            best = self.sound(place).map_or(best, |_| Some(place));
        }
    }

    fn with_twins(&self, smaller: &Run<M>, types: usize) -> Result<Run<M>> {
        let sizes = smaller.sizes();
        let largest = (0..sizes.len()).max_by(|&a, &b| sizes[a].total_cmp(&sizes[b]));
        let mut parents: Vec<usize> = (0..sizes.len()).collect();
        parents.resize(types, largest.unwrap_or(0));
        let mut family = smaller.model().family().clone();
        family.select(&parents);
        let mut run = Run::start(smaller.model().offspring(&parents, family)?, &self.course)?;
        run.halt(Stop::Overtaken);
        Ok(run)
    }

    pub fn finish(mut self, ending: Ending) -> Result<SizeChoice<M>> {
        self.keep_rising();
        let course = &self.course;
        let fits = parallel::map(self.cells, |(place, cell)| {
            let mut fit = cell.run.finish(course, cell.parameters).sorted()?;
            fit.overparameterized = cell.overparameterized;
            Ok((place.family, fit))
        });
        let mut families = vec![Vec::new(); self.families];
        for fit in fits {
            fit.map(|(family, fit)| families[family].push(fit))?;
        }
        SizeChoice::among(families, if course.is_cancelled() { Ending::Cancelled } else { ending })
    }
}

/// Independent rows of symbols make a table, which can tell no more parameters apart than it has free cells.
fn most_parameters<M: Model>(model: &M, data: &Observations) -> usize {
    let family = model.family();
    let is_table = M::SUBSAMPLE == Subsample::Rows && data.predictors() == 0;
    let symbols = (0..family.columns()).map(|column| match family.support(column) {
        Support::Symbols(symbols) if is_table => symbols,
        _ => usize::MAX,
    });
    symbols.fold(1, usize::saturating_mul) - 1
}
