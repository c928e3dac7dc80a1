//! A few starts at one place of the grid, and the climb of the best of them.

use evo_core::random::{Random, stream};
use evo_core::{Error, Observations, Result};

use super::{Course, Model, Place, Subsample, Survey};
use crate::Frozen;
use crate::driver::race::{line_up, race, race_briefly, rank};
use crate::driver::run::Run;
use crate::policy::*;
use crate::starts::{Features, Starts};

pub struct Trial {
    pub place: Place,
    pub origins: Vec<Origin>,
}

/// Where a start comes from. A number picks the kind of draw or invasion.
#[derive(Clone, Copy)]
pub enum Origin {
    /// A partition of the rows.
    Drawn(usize),
    /// Another fit: with a type more or fewer, in another family or, at its own place, with one type replaced.
    Near(Place, usize),
    /// The same, where the new type takes a run of neighbouring rows.
    Burst(Place),
}

/// What the trials of one round share.
pub struct Arena<'r, 's, 'a, M: Model> {
    survey: &'r Survey<'s, 'a, M>,
    /// The course on a subsample, if the data are large.
    part: Option<Course<'r>>,
    features: Features,
}

impl<'r, 's, 'a, M: Model> Arena<'r, 's, 'a, M> {
    pub fn new(
        survey: &'r Survey<'s, 'a, M>,
        part: Option<&'r Observations>,
        types: usize,
    ) -> Result<Self> {
        let features = survey.families[0].features(part.unwrap_or(survey.course.data), types);
        let on_part = |part: &'r Observations| {
            let course = Course::new(part, survey.course.options)?;
            let threshold = course.observations / part.rows() as f64 * SUBSAMPLE_THRESHOLD;
            Ok(Course { threshold, screening: true, ..course })
        };
        Ok(Self { survey, part: part.map(on_part).transpose()?, features })
    }

    /// Returns the best run, on all the data, and its number of parameters.
    pub fn hold(&self, trial: &Trial) -> Result<(Run<M>, usize)> {
        let Survey { grid, families, course, rounds, .. } = self.survey;
        let (Place { family, types }, first) = (trial.place, self.part.as_ref().unwrap_or(course));
        let starts = Starts::new(&families[family], first.data, &self.features, types);
        let mut runs = line_up(trial.origins.len(), first, |index| {
            let number =
                (rounds << 40) + ((family as u64) << 32) + ((types as u64) << 16) + index as u64;
            self.model(
                trial.place,
                trial.origins[index],
                &starts,
                &mut stream(course.options.seed, number),
            )
        })?;
        let frozen = &Frozen::default();
        let parameters = match grid.cells.get(&trial.place) {
            Some(cell) => cell.parameters,
            None => runs[0].model().coordinates(frozen)?.free,
        };
        let holder = grid.sound(trial.place).map_or(f64::NEG_INFINITY, Run::log_likelihood);
        let course =
            &Course { rival: grid.rival(trial.place, parameters).max(holder), ..course.clone() };
        if let Some(part) = &self.part {
            race_briefly(&mut runs, part)?;
            // All the data may hold events that the subsample lacks.
            let share = SOFTENING_ROWS / part.data.rows() as f64;
            runs = line_up(runs.len().min(PROMOTED), course, |at| {
                runs[at].model().softened(share, frozen)
            })?;
            rank(&mut runs);
            runs.truncate(1);
        }
        race(&mut runs, course, SURVEY_FIRST_STEPS, 1)?;
        Ok((runs.swap_remove(0), parameters))
    }

    fn model(
        &self,
        place: Place,
        origin: Origin,
        starts: &Starts<M::Family>,
        rng: &mut Random,
    ) -> Result<M> {
        let Survey { grid, build, course, .. } = self.survey;
        let source = match origin {
            Origin::Drawn(index) => return build(starts.draw(index, rng)?, rng),
            Origin::Near(source, _) | Origin::Burst(source) => source,
        };
        let parent = grid.sound(source).ok_or_else(|| Error::empty("fits to start from"))?;
        let residents = starts.residents(parent.model().family(), parent.sizes())?;
        let start = match origin {
            _ if source.types > place.types => {
                return parent.without(residents.least_useful(), course);
            }
            _ if source.types == place.types && source != place => residents.unchanged(),
            Origin::Near(_, index) => residents.invade(index, rng),
            _ => residents.invade_burst(),
        }?;
        // The shares of rows say all about a mixture, but little about what follows what.
        if M::SUBSAMPLE == Subsample::Pieces && source != place {
            let parents = residents.parents(&start);
            if let Ok(model) = parent.model().offspring(&parents, start.family.clone()) {
                return model.softened(INHERITED_SOFTENING, &Frozen::default());
            }
        }
        build(start, rng)
    }
}
