//! Which families are worth one more type, and when the sizes have gone far enough.

use super::trial::{Origin, Trial};
use super::{Ending, Model, Place, Subsample, Survey};
use crate::policy::*;

impl<M: Model> Survey<'_, '_, M> {
    /// The next size of each family that is worth it.
    pub(super) fn growth(&self) -> Vec<Trial> {
        let next = |family: usize| match self.fitted(family).last() {
            Some(top) => self.is_worth_growing(top).then(|| self.after(top)),
            None if self.rounds > 0 => None,
            None => {
                let place = Place { family, types: *self.sizes.start() };
                let draws = if place.types == 1 { 1 } else { FEWEST_STARTS };
                Some(Trial { place, origins: (0..draws).map(Origin::Drawn).collect() })
            }
        };
        (0..self.families.len()).filter_map(next).collect()
    }

    pub(super) fn ending(&self) -> Ending {
        let Some(leader) = self.grid.leader() else { return Ending::Complete };
        let top = self.fitted(leader.family).last().unwrap_or(leader);
        if top == leader { self.cut_at(top) } else { Ending::Complete }
    }

    fn fitted(&self, family: usize) -> impl Iterator<Item = Place> {
        self.grid.cells.keys().copied().filter(move |place| place.family == family)
    }

    fn best_of(&self, places: impl Iterator<Item = Place>) -> Option<Place> {
        places.min_by(|&a, &b| self.grid.bic(a).total_cmp(&self.grid.bic(b)))
    }

    fn after(&self, top: Place) -> Trial {
        let same_size = self.grid.cells.keys().copied().filter(|place| place.types == top.types);
        let best = self.best_of(same_size).unwrap_or(top);
        let mut origins = vec![Origin::Drawn(0), Origin::Near(top, 0), Origin::Near(best, 1)];
        if M::SUBSAMPLE == Subsample::Pieces {
            origins.extend([Origin::Near(best, 2), Origin::Burst(top), Origin::Drawn(1)]);
        }
        Trial { place: top.with(top.types + 1), origins }
    }

    fn is_worth_growing(&self, top: Place) -> bool {
        let grid = &self.grid;
        let is_allowed = top.types < *self.sizes.end() && !grid.is_overparameterized(top);
        if !is_allowed || self.cut_at(top) != Ending::Complete {
            return false;
        }
        let best = self.best_of(self.fitted(top.family)).unwrap_or(top);
        let leader = grid.leader().unwrap_or(best);
        if best == leader {
            return top.types < best.types + SIZE_PATIENCE;
        }
        if top.types >= leader.types && self.ending() != Ending::Complete {
            return false;
        }
        let smaller = |by: usize| grid.bic(top.with(top.types.saturating_sub(by)));
        let pace = (smaller(1) - smaller(0)).max((smaller(2) - smaller(0)) / 2.0);
        let lag = grid.bic(top) - grid.bic(leader);
        let may_catch_up = top.types <= SIZES_BEFORE_PACE
            || lag < grid.cells[&top].doubt() + CATCHING_UP_SIZES * pace.max(0.0);
        may_catch_up && top.types < best.types + SIZE_PATIENCE - 1
    }

    /// Past the sizes that people can interpret, growth needs types that are clearly real.
    fn cut_at(&self, top: Place) -> Ending {
        let log_likelihood = |types: usize| {
            let up_to = self
                .grid
                .cells
                .iter()
                .filter(|(place, cell)| place.types <= types && cell.run.is_sound());
            let own = up_to.filter(|(place, _)| place.family == top.family);
            own.map(|(_, cell)| cell.run.log_likelihood()).fold(f64::NEG_INFINITY, f64::max)
        };
        let gain_since = |types: usize| log_likelihood(top.types) - log_likelihood(types);
        if top.types < USUAL_TYPES.max(self.sizes.start() + 2) {
            Ending::Complete
        } else if self.has_trend {
            Ending::Trend
        } else if gain_since(top.types - 2) < 2.0 * SMALL_GAIN * gain_since(*self.sizes.start()) {
            Ending::SmallGains
        } else {
            Ending::Complete
        }
    }
}
