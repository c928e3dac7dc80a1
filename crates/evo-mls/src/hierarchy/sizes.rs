//! Choosing the numbers of types at both levels by BIC.

use std::ops::RangeInclusive;

use evo_core::random::Random;
use evo_core::{Observations, Result};
use evo_fit::{Ending, Family, Fit, FitOptions, Search, SizeChoice, Start};

use super::Hierarchy;
use super::fitting::check_collectives;

/// The most types that are tried at a level for which no range is given.
const MOST_BY_DEFAULT: usize = 20;

/// Without a range, this many numbers of collectives in a row must fail to improve.
const PATIENCE: usize = 2;

impl<F: Family + Clone> Hierarchy<F> {
    /// The best fit of each pair of sizes, compared by BIC.
    ///
    /// Without a range, collectives are added for as long as that pays, and the number of types of individual
    /// is sought anew around the best so far. Several collectives of one type of individual would all be alike,
    /// so they are tried only if nothing else is asked for.
    pub fn select(
        data: &Observations,
        family: &F,
        collectives: impl Into<Option<RangeInclusive<usize>>>,
        types: impl Into<Option<RangeInclusive<usize>>>,
        options: &FitOptions,
    ) -> Result<SizeChoice<Self>> {
        let (collectives, types) = (collectives.into(), types.into());
        let patience = if collectives.is_some() { usize::MAX } else { PATIENCE };
        let collectives = collectives.unwrap_or(1..=data.ends().len().min(MOST_BY_DEFAULT));
        check_collectives(data, *collectives.start())?;
        check_collectives(data, *collectives.end())?;
        let search = Search::new(data, family, options)?;
        let mut grid = Grid { search, data, options, is_survey: types.is_none(), fits: Vec::new() };
        for count in collectives {
            let best = grid.best_sizes();
            match (&types, best) {
                (_, Some(_)) if options.is_cancelled() => break,
                (_, Some((best, _))) if count - best > patience => break,
                (Some(types), Some(_)) if *types.end() == 1 => break,
                (Some(types), _) if count > 1 && *types.end() > 1 => {
                    grid.add(count, Some(2.max(*types.start())..=*types.end()))?;
                }
                (Some(types), _) => grid.add(count, Some(types.clone()))?,
                (None, None) => grid.add(count, None)?,
                (None, Some((_, centre))) => grid.add_around(count, centre)?,
            }
        }
        grid.fits.sort_by_key(sizes);
        let ending = if options.is_cancelled() { Ending::Cancelled } else { Ending::Complete };
        SizeChoice::among(vec![grid.fits], ending)
    }
}

fn sizes<F: Family>(fit: &Fit<Hierarchy<F>>) -> (usize, usize) {
    (fit.model.weights.len(), fit.model.family.types())
}

struct Grid<'a, F> {
    search: Search<'a, F>,
    data: &'a Observations,
    options: &'a FitOptions,
    /// Whether only the winner is wanted, since the user named no numbers of types.
    is_survey: bool,
    fits: Vec<Fit<Hierarchy<F>>>,
}

impl<F: Family + Clone> Grid<'_, F> {
    fn add(&mut self, collectives: usize, types: Option<RangeInclusive<usize>>) -> Result<()> {
        let build =
            |start: Start<F>, rng: &mut Random| Hierarchy::from_start(start, collectives, rng);
        let row = match types {
            Some(types) if self.is_survey => self.search.survey(types, build),
            _ => self.search.select(types, build),
        }?;
        for fit in row.fits() {
            self.fits.push(Hierarchy::finish(fit.clone(), self.data, self.options)?);
        }
        Ok(())
    }

    /// Tries the neighbours of `centre`, and goes further for as long as the best size is at an edge.
    fn add_around(&mut self, collectives: usize, centre: usize) -> Result<()> {
        let most = (self.data.rows() / 2).clamp(1, MOST_BY_DEFAULT);
        let (mut low, mut high) = ((centre - 1).max(2), (centre + 1).min(most));
        if low <= high {
            self.add(collectives, Some(low..=high))?;
        }
        loop {
            let next = match self.best_where(|(own, _)| own == collectives) {
                Some((_, best)) if best == high && high < most => high + 1,
                Some((_, best)) if best == low && low > 2 => low - 1,
                _ => return Ok(()),
            };
            (low, high) = (low.min(next), high.max(next));
            self.add(collectives, Some(next..=next))?;
        }
    }

    fn best_sizes(&self) -> Option<(usize, usize)> {
        self.best_where(|_| true).or_else(|| self.fits.first().map(sizes))
    }

    fn best_where(&self, wanted: impl Fn((usize, usize)) -> bool) -> Option<(usize, usize)> {
        let sound = self.fits.iter().filter(|fit| fit.is_sound() && wanted(sizes(fit)));
        sound.min_by(|a, b| a.bic().total_cmp(&b.bic())).map(sizes)
    }
}
