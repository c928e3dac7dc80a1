//! Sizes that were asked for: each gets many starts, invasions of its leader, and a last climb on all the data.

use std::ops::RangeInclusive;

use evo_core::{Error, Result};

use super::Model;
use super::course::Course;
use super::grid::{Grid, Place};
use super::race::{line_up, polish, race, rank};
use super::run::Run;
use super::screening::{Build, Field, Screening};
use crate::policy::*;
use crate::starts::Pooled;

pub struct Thorough<'s, 'a, M: Model> {
    pub grid: &'s mut Grid<'a, M>,
    pub families: &'s [Pooled<M::Family>],
    pub build: &'s Build<'s, M>,
}

impl<M: Model> Thorough<'_, '_, M> {
    /// Fits every family at each size, until `patience` sizes in a row have failed to improve.
    pub fn run(&mut self, sizes: RangeInclusive<usize>, patience: usize) -> Result<()> {
        let first = *sizes.start();
        for types in sizes {
            for family in 0..self.families.len() {
                self.fit(Place { family, types })?;
                if self.grid.course.is_cancelled() {
                    return Ok(());
                }
            }
            if types - self.grid.leader().map_or(first, |leader| leader.types) >= patience {
                break;
            }
        }
        let places: Vec<Place> = self.grid.cells.keys().rev().copied().collect();
        places.into_iter().for_each(|place| self.thin_out(place));
        Ok(())
    }

    fn fit(&mut self, place: Place) -> Result<()> {
        let Course { data, options, .. } = self.grid.course;
        let screening = Screening {
            data,
            options,
            pooled: &self.families[place.family],
            build: self.build,
            types: place.types,
            smaller: self.grid.sound(place.with(place.types - 1)),
            is_long_shot: self.grid.leader().is_some_and(|leader| leader.types + 1 < place.types),
        };
        let (run, parameters) = match screening.run().and_then(|field| self.conclude(field, place))
        {
            // A part of the data may lack some event altogether, and then no fit to it allows the rest.
            Err(Error::Impossible { .. }) => self.conclude(screening.on_all_rows()?, place),
            outcome => outcome,
        }?;
        self.grid.offer(place, run, parameters);
        Ok(())
    }

    /// Climbs the best of the field on all the data.
    fn conclude(&self, field: Field<M>, place: Place) -> Result<(Run<M>, usize)> {
        let (mut course, parameters) = (self.grid.course.clone(), field.parameters);
        let run = if field.rows < course.data.rows() {
            course.rival = self.grid.rival(place, parameters);
            climb_best(field.promote(&course)?, &course, 1)
        } else {
            climb_best(field.runs, &course, FINALISTS)
        };
        Ok((run?, parameters))
    }

    /// A larger fit may have found a type that this one missed, and would then do better without one of its others.
    fn thin_out(&mut self, place: Place) {
        let Some(larger) = self.grid.sound(place.with(place.types + 1)) else { return };
        let cell = &self.grid.cells[&place];
        let (parameters, own) = (cell.parameters, cell.run.log_likelihood());
        let rival = self.grid.rival(place, parameters);
        if larger.log_likelihood() > rival.max(own + BEYOND_CHANCE)
            && place.types > 1
            && self.grid.course.options.invade
            && let Ok(run) = less_one_type(larger, &Course { rival, ..self.grid.course.clone() })
            && run.log_likelihood() > rival.max(own) + SAME_MAXIMUM
        {
            self.grid.offer(place, run, parameters);
        }
    }
}

fn less_one_type<M: Model>(larger: &Run<M>, course: &Course) -> Result<Run<M>> {
    let mut runs =
        line_up(larger.sizes().len(), course, |dropped| larger.without(dropped, course))?;
    rank(&mut runs);
    runs.truncate(1);
    climb_best(runs, course, 1)
}

fn climb_best<M: Model>(
    mut runs: Vec<Run<M>>,
    course: &Course,
    finalists: usize,
) -> Result<Run<M>> {
    runs.iter_mut().for_each(Run::resume);
    race(&mut runs, course, 0, finalists)?;
    let mut best = runs.swap_remove(0);
    polish(&mut best, course)?;
    Ok(best)
}
