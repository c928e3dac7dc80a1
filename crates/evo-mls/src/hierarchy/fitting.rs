//! A hierarchy on the shared driver.

use evo_core::simd::add;
use evo_core::sorting::SortByNumber;
use evo_core::{Error, Observations, Reason, Result, StochasticMatrix};
use evo_fit::{
    Family, Fit, FitOptions, MAX_TYPES, Model, Parameters, Search, Statistics, Subsample, Update,
    Visitor,
};

use super::Hierarchy;
use super::sinks::Sums;

impl<F: Family + Clone> Hierarchy<F> {
    /// The best fit with this many types of collective and of individual.
    ///
    /// `family` says only which family to fit. Individuals are sorted by their mean in the first column, and
    /// collectives by the mean of theirs.
    pub fn fit(
        data: &Observations,
        family: &F,
        collectives: usize,
        types: usize,
        options: &FitOptions,
    ) -> Result<Fit<Self>> {
        check_collectives(data, collectives)?;
        let search = Search::new(data, family, options)?;
        let fit = search.run(types, |start, rng| Self::from_start(start, collectives, rng))?;
        Self::finish(fit, data, options)
    }

    /// One run of EM from this hierarchy, whose types keep their order at both levels.
    pub fn climb(&self, data: &Observations, options: &FitOptions) -> Result<Fit<Self>> {
        evo_fit::climb(self.clone(), data, options)
    }

    /// Gives the collectives a second chance on all the groups, and sorts both levels.
    pub(super) fn finish(
        fit: Fit<Self>,
        data: &Observations,
        options: &FitOptions,
    ) -> Result<Fit<Self>> {
        let mut fit = Self::regroup(fit, data, options)?;
        let Self { weights, compositions, family } = &mut fit.model;
        let mean = |collective: usize| -> f64 {
            compositions[collective]
                .iter()
                .enumerate()
                .map(|(index, share)| share * family.mean(index, 0))
                .sum()
        };
        let mut order: Vec<usize> = (0..weights.len()).collect();
        order.sort_by_number(|&place| mean(place));
        *weights = weights.reordered(&order)?;
        *compositions = StochasticMatrix::from_simplices(
            order.iter().map(|&old| compositions[old].clone()).collect(),
        )?;
        Ok(fit)
    }
}

pub(super) fn check_collectives(data: &Observations, collectives: usize) -> Result<()> {
    Error::check_size("types of collective", collectives, MAX_TYPES)?;
    match data.ends().len() {
        groups if groups < collectives => Err(Reason::TooLittleData.error(format!(
            "{collectives} types of collective are more than the number of groups, which is {groups}"
        ))),
        _ => Ok(()),
    }
}

impl<F: Family> Parameters for Hierarchy<F> {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        visitor.simplex("weights", &mut self.weights)?;
        visitor.stochastic("compositions", &mut self.compositions)?;
        self.family.visit(visitor)
    }
}

impl<F: Family + Clone> Model for Hierarchy<F> {
    type Family = F;

    const SUBSAMPLE: Subsample = Subsample::Pieces;

    fn family(&self) -> &F {
        &self.family
    }

    fn step(&mut self, data: &Observations, update: &mut Update) -> Result<f64> {
        let empty = || Sums {
            log_likelihood: 0.0,
            groups: vec![0.0; self.weights.len()],
            statistics: Statistics::new(&self.family),
        };

        let mut total = empty();
        let mut counts = vec![0.0; self.weights.len() * self.family.types()];
        for piece in self.pass(data, empty)? {
            total.log_likelihood += piece.sink.log_likelihood;
            total.statistics.merge(&piece.sink.statistics);
            add(&mut total.groups, &piece.sink.groups);
            add(&mut counts, &piece.counts);
        }
        update.simplex("weights", &mut self.weights, &total.groups)?;
        update.stochastic("compositions", &mut self.compositions, &counts)?;
        update.family(&mut self.family, total.statistics)?;
        Ok(total.log_likelihood)
    }

    fn offspring(&self, parents: &[usize], family: F) -> Result<Self> {
        let rows = self.compositions.rows().iter().map(|row| row.divided(parents));
        let compositions = StochasticMatrix::from_simplices(rows.collect::<Result<_>>()?)?;
        Self::new(self.weights.clone(), compositions, family)
    }

    fn reorder(&mut self, order: &[usize]) -> Result<()> {
        let rows = self.compositions.rows().iter().map(|row| row.reordered(order));
        self.compositions = StochasticMatrix::from_simplices(rows.collect::<Result<_>>()?)?;
        self.family.select(order);
        Ok(())
    }
}
