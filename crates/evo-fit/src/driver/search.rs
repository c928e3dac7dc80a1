//! The search for the best fit: what can be asked of it, and which way it goes about that.

use std::ops::RangeInclusive;

use evo_core::random::Random;
use evo_core::{Error, Observations, Reason, Result, parallel};

use super::course::Course;
use super::grid::Grid;
use super::survey::Survey;
use super::thorough::Thorough;
use super::{Ending, Fit, FitOptions, MAX_TYPES, Model, SizeChoice, Subsample};
use crate::policy::*;
use crate::starts::Pooled;
use crate::{Family, Start};

/// The sizes that a search compares. A range converts to it, and so does `None`, which leaves them open.
#[derive(Clone, Debug)]
pub enum SizePlan {
    /// A full search of each.
    Each(RangeInclusive<usize>),
    /// A [survey](Search::survey) from one type up to this many, or to 20 if that is less.
    UpTo(usize),
}

impl From<RangeInclusive<usize>> for SizePlan {
    fn from(sizes: RangeInclusive<usize>) -> Self {
        Self::Each(sizes)
    }
}

impl From<Option<RangeInclusive<usize>>> for SizePlan {
    fn from(sizes: Option<RangeInclusive<usize>>) -> Self {
        sizes.map_or(Self::UpTo(MOST_TYPES_BY_DEFAULT), Self::Each)
    }
}

/// Finds the best fit to one set of data, for any number of types, and of one family or the best of several.
#[derive(Debug)]
pub struct Search<'a, F> {
    data: &'a Observations,
    options: &'a FitOptions,
    families: Vec<Pooled<F>>,
}

impl<'a, F: Family + Clone> Search<'a, F> {
    /// `family` says only which family to fit. Its parameters and its number of types do not matter.
    pub fn new(data: &'a Observations, family: &F, options: &'a FitOptions) -> Result<Self> {
        Self::among(data, std::slice::from_ref(family), options)
    }

    /// Lets BIC choose among families of the same columns, such as Gaussians of several shapes.
    ///
    /// Of two that fit alike, the earlier wins.
    pub fn among(data: &'a Observations, families: &[F], options: &'a FitOptions) -> Result<Self> {
        options.check()?;
        Error::check_size("families", families.len(), usize::MAX)?;
        if options.frozen != crate::Frozen::default() {
            return Err(Reason::Unsupported
                .error("only a climb from a given model can keep parameters frozen"));
        }
        Ok(Self { data, options, families: Pooled::each(families, data)? })
    }

    /// The best fit with this many types, sorted by their mean in the first column.
    ///
    /// `build` makes a model of each start.
    pub fn run<M: Model<Family = F>>(
        &self,
        types: usize,
        build: impl Fn(Start<F>, &mut Random) -> Result<M> + Sync,
    ) -> Result<Fit<M>> {
        self.select(types..=types, build).map(SizeChoice::into_best)
    }

    /// The best fit of each size, compared by BIC.
    ///
    /// Each size in a range gets a full search. Without a range this is a [survey](Self::survey) of 1 to 20 types.
    pub fn select<M: Model<Family = F>>(
        &self,
        sizes: impl Into<SizePlan>,
        build: impl Fn(Start<F>, &mut Random) -> Result<M> + Sync,
    ) -> Result<SizeChoice<M>> {
        let sizes = match sizes.into() {
            SizePlan::Each(sizes) => sizes,
            SizePlan::UpTo(most) => {
                let usual = (self.rows::<M>() / 2).clamp(1, MOST_TYPES_BY_DEFAULT);
                return self.survey(1..=usual.min(most), build);
            }
        };
        let mut grid = self.grid(&sizes)?;
        Thorough { grid: &mut grid, families: &self.families, build: &build }
            .run(sizes, MAX_TYPES)?;
        self.finish(grid, Ending::Complete)
    }

    /// Looks for the winner alone. Sizes grow for as long as that pays, and a fit that cannot win is left unfinished.
    ///
    /// Options that set the restarts or forbid invasions get a full search of each size that is tried.
    pub fn survey<M: Model<Family = F>>(
        &self,
        sizes: RangeInclusive<usize>,
        build: impl Fn(Start<F>, &mut Random) -> Result<M> + Sync,
    ) -> Result<SizeChoice<M>> {
        let (mut grid, families) = (self.grid(&sizes)?, &self.families[..]);
        if self.options.restarts.is_some() || !self.options.invade {
            Thorough { grid: &mut grid, families, build: &build }.run(sizes, SIZE_PATIENCE)?;
            return self.finish(grid, Ending::Complete);
        }
        let ending = Survey::new(&mut grid, families, &build, sizes).run()?;
        self.finish(grid, ending)
    }

    fn grid<M: Model>(&self, sizes: &RangeInclusive<usize>) -> Result<Grid<'a, M>> {
        Error::check_size("states or components", *sizes.start(), MAX_TYPES)?;
        Error::check_size("states or components", *sizes.end(), MAX_TYPES)?;
        Error::check_size("sizes to compare", sizes.clone().count(), MAX_TYPES)?;
        let (types, rows) = (*sizes.end(), self.rows::<M>());
        if types > rows {
            return Err(Reason::TooLittleData
                .error(format!("{types} states or components are more than the {rows} rows")));
        }
        if sizes.start() < sizes.end() || self.families.len() > 1 {
            self.check_weights_are_counts()?;
        }
        Ok(Grid::new(Course::new(self.data, self.options)?, self.families.len()))
    }

    /// A weighted row of a table may stand for several equal ones.
    fn rows<M: Model>(&self) -> usize {
        let counted = if M::SUBSAMPLE == Subsample::Rows { self.data.sample_size() } else { 0.0 };
        self.data.rows().max(counted as usize)
    }

    fn finish<M: Model>(&self, grid: Grid<M>, ending: Ending) -> Result<SizeChoice<M>> {
        let choice = grid.finish(ending)?;
        // A dependent column is blamed only if nothing sound was found: clusters far apart on a diagonal look like one.
        let is_hopeless = |fits: &[Fit<M>]| !fits.is_empty() && !fits.iter().any(Fit::is_sound);
        let hopeless =
            self.families.iter().zip(choice.families()).filter(|(_, fits)| is_hopeless(fits));
        for problem in parallel::map(hopeless, |(pooled, _)| pooled.check_rank(self.data)) {
            if matches!(problem, Err(Error::Column { .. })) || !choice.best().is_sound() {
                problem?;
            }
        }
        Ok(choice)
    }

    /// BIC takes the total weight for the sample size, so weights that are shares would leave it no penalty.
    fn check_weights_are_counts(&self) -> Result<()> {
        let weights = self.data.weights().unwrap_or_default();
        let total: f64 = weights.iter().sum();
        let rows = weights.iter().filter(|&&weight| weight > 0.0).count();
        let effective_rows =
            total * total / weights.iter().map(|weight| weight * weight).sum::<f64>();
        if total < LEAST_MEAN_WEIGHT * effective_rows {
            return Err(Reason::Unsupported.error(format!(
                "the weights of {rows} rows add up to only {total:.3}, which BIC would take for the sample size; \
                 scale them to add up to that size, or give one number of components"
            )));
        }
        Ok(())
    }
}
