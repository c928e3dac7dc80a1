//! The constant rates by maximum likelihood, with intervals under the noise that the residuals show.

use evo_core::{Reason, Result, parallel};
use nalgebra::DVector;

use super::bound::{Bounds, Hypothesis};
use super::estimate::Estimate;
use super::information::Information;
use super::model::Group;
use super::newton::{Class, fit_classes};
use super::noise::{
    self, BlindSpot, MANY_TYPES, MEDIAN_SQUARE, MISS, Noise, Sandwich, squared_quantile,
};
use super::options::{Dispersion, Options};
use super::pooling;
use super::separation::Precedence;
use super::sets::Member;
use super::significance::Test;
use super::table::Counts;
use super::zero::{self, Baseline, Zero, median};

/// A maximum with its intervals, on the way to becoming a model.
pub(super) struct Rates<'a> {
    counts: &'a Counts,
    options: &'a Options,
    pub classes: Vec<Class>,
    pub baseline: Baseline,
    /// The type whose rate is nearest to the zero.
    pub reference: usize,
    pub noise: Noise,
    /// What is left of it beside a fitness that may change.
    pub passing: Noise,
    pub blind_spot: Option<BlindSpot>,
    /// The part of every rate's variance that is the zero's.
    pub zero_variance: f64,
    pub estimates: Vec<Estimate>,
    pub groups: Vec<Group>,
}

impl<'a> Rates<'a> {
    pub fn fit(counts: &'a Counts, options: &'a Options) -> Result<Self> {
        let totals = counts.type_totals();
        let named = zero::named(counts, &totals, options)?;
        let classes = fit_classes(counts)?;
        let baseline = Baseline::choose(&classes, &totals, &named, options);
        let group = |name: &String| Group { name: name.clone(), types: Vec::new() };
        let mut rates = Self {
            counts,
            options,
            classes,
            reference: baseline.anchor,
            baseline,
            noise: Noise::MULTINOMIAL,
            passing: Noise::MULTINOMIAL,
            blind_spot: None,
            zero_variance: 0.0,
            estimates: vec![Estimate::default(); totals.len()],
            groups: counts.groups.iter().map(group).collect(),
        };
        if options.group_rates {
            rates.free_group_rates()?;
        }
        let sandwiches = rates.measure();
        if counts.are_shares && rates.noise.degrees_of_freedom == 0.0 {
            return Err(Reason::TooLittleData.error(
                "these are shares, not counts, and with so few dates nothing shows their noise: give the counts, or a third date",
            ));
        }
        rates.record(&sandwiches)?;
        Ok(rates)
    }

    fn home(&self) -> &Class {
        &self.classes[self.baseline.home]
    }

    /// The types whose median rate is 0, by their positions in the counts.
    pub fn zero_types(&self) -> Vec<usize> {
        self.baseline.slots.iter().map(|&slot| self.home().members.types[slot]).collect()
    }

    fn origin(&self) -> f64 {
        median(self.baseline.slots.iter().map(|&slot| self.home().rates[slot]))
    }

    /// Estimates the noise, and returns the sandwich of each type that has a finite rate.
    fn measure(&mut self) -> Vec<Sandwich> {
        let (class, shared_start) = (self.home(), self.counts.shared_start);
        let sandwiches =
            Sandwich::of_members(&class.paths, &class.members, shared_start, &self.noise);
        if self.options.dispersion == Dispersion::Auto {
            let measured = noise::measure(class, &sandwiches, self.counts);
            (self.noise, self.passing, self.blind_spot) =
                (measured.noise, measured.passing, measured.blind_spot);
            if self.blind_spot == Some(BlindSpot::AllNoise) {
                self.measure_by_rates(&sandwiches);
            }
        }
        sandwiches
    }

    /// Where the fit leaves no residuals, the rates of the controls are nothing but noise.
    ///
    /// Without controls, the typical rate of a library is taken to be. Selection can only add to its scatter.
    fn measure_by_rates(&mut self, sandwiches: &[Sandwich]) {
        /// What a median square is worth of a mean square.
        const EFFICIENCY: f64 = 0.37;
        let (rates, controls) = (&self.home().rates, &self.baseline.slots);
        let square = |slot: usize, centre: f64| {
            (rates[slot] - centre).powi(2) * sandwiches[slot].information
        };
        let (pearson, degrees_of_freedom, blind_spot);
        if self.baseline.zero == Zero::Neutral && controls.len() > 2 {
            let origin = self.origin();
            degrees_of_freedom = controls.len() as f64 - 1.0;
            pearson =
                controls.iter().map(|&slot| square(slot, origin)).sum::<f64>() / degrees_of_freedom;
            blind_spot = BlindSpot::Bottleneck;
        } else if rates.len() >= MANY_TYPES && !self.counts.are_shares {
            let middle = median(rates.iter().copied());
            degrees_of_freedom = EFFICIENCY * rates.len() as f64;
            pearson = median((0..rates.len()).map(|slot| square(slot, middle))) / MEDIAN_SQUARE;
            blind_spot = BlindSpot::Residuals;
        } else {
            return;
        }
        self.noise = Noise { pearson, degrees_of_freedom, ..Noise::MULTINOMIAL };
        (self.passing, self.blind_spot) = (self.noise, Some(blind_spot));
    }

    fn free_group_rates(&mut self) -> Result<()> {
        // The scatter between groups and the dispersion each depend on the other, so they are estimated in turn.
        const ROUNDS: usize = 3;
        pooling::check(&self.home().series)?;
        for round in 0..ROUNDS {
            if round > 0 {
                self.measure();
            }
            pooling::fit_scatter(&mut self.classes[self.baseline.home], self.noise.dispersion())?;
        }
        Ok(())
    }

    /// The weight of each rate in the error of the zero. That of a median is in inverse proportion to its own error.
    fn zero_weights(&self, sandwiches: &[Sandwich]) -> DVector<f64> {
        let mut weights = DVector::zeros(sandwiches.len());
        for &slot in &self.baseline.slots {
            weights[slot] = sandwiches[slot].information.max(f64::MIN_POSITIVE).sqrt();
        }
        &weights / weights.sum()
    }

    /// The design effect of each rate less the zero, which is the mean of the two's under their variances.
    fn effects(&mut self, sandwiches: &[Sandwich], zero: &DVector<f64>) -> Vec<f64> {
        let variances = |sandwich: &Sandwich| sandwich.own_variances(&self.noise);
        let of_zero = |kind: usize| {
            let term = |&slot: &usize| zero[slot].powi(2) * variances(&sandwiches[slot])[kind];
            self.baseline.slots.iter().map(term).sum::<f64>()
        };
        let [plain_zero, mut noisy_zero] = [0, 1].map(of_zero);
        if self.baseline.zero != Zero::Reference {
            // Through a tight bottleneck the median of neutral types falls, while those that survive do not.
            noisy_zero +=
                median(self.baseline.slots.iter().map(|&slot| sandwiches[slot].sag(&self.noise)))
                    .powi(2);
        }
        let effect = |[plain, noisy]: [f64; 2]| (noisy + noisy_zero) / (plain + plain_zero);
        let effects = match self.noise.is_uniform() {
            true => vec![self.noise.pearson; sandwiches.len()],
            false => sandwiches.iter().map(variances).map(effect).collect(),
        };
        self.zero_variance = noisy_zero;
        effects
    }

    fn record(&mut self, sandwiches: &[Sandwich]) -> Result<()> {
        const RUN: usize = 1 << 14;
        let zero = self.zero_weights(sandwiches);
        let effects = self.effects(sandwiches, &zero);
        let (class, origin) = (&self.classes[self.baseline.home], self.origin());
        let (margin, mut test) =
            (self.noise.margin(MISS), Test::new(self.noise.degrees_of_freedom));
        let shared = Information::of(&class.paths, &class.members, None)?.rate_variances(&zero);
        let (mut scatter, mut scatter_margin) = (DVector::zeros(shared.len()), 0.0);
        if class.precision.is_some() {
            let (information, freedom) =
                (class.information()?, pooling::degrees_of_freedom(&class.series));
            scatter = (information.rate_variances(&zero) - &shared).map(|part| part.max(0.0))
                * self.noise.dispersion();
            scatter_margin = squared_quantile(MISS, freedom);
            for (index, (path, slots)) in class.paths.iter().zip(&class.members.slots).enumerate() {
                let variances = information.own_rate_variances(index, &class.members, &zero);
                let own_or_common = |slot: &usize| {
                    slots.binary_search(slot).map_or(class.rates[*slot], |row| path.rates[row])
                };
                let origin = median(self.baseline.slots.iter().map(own_or_common));
                let estimate = |(row, &slot): (usize, &usize)| {
                    let [variance, margin] = [effects[slot].max(1.0), margin.at(effects[slot])]
                        .map(|factor| factor * variances[row]);
                    Estimate::tested(path.rates[row] - origin, variance, margin, &test)
                        .named(&self.counts.types[path.types[row]], self.options.generation_time)
                };
                self.groups[path.group].types = slots.iter().enumerate().map(estimate).collect();
            }
            test = Test::new(freedom);
        }
        let types = &class.members.types;
        parallel::for_each(
            self.estimates.chunks_mut(RUN).zip((0..).step_by(RUN)),
            |(estimates, first)| {
                let slots =
                    [first, first + RUN].map(|end| types.partition_point(|&index| index < end));
                for slot in slots[0]..slots[1] {
                    let variance = shared[slot] * effects[slot].max(1.0) + scatter[slot];
                    let margin =
                        shared[slot] * margin.at(effects[slot]) + scatter[slot] * scatter_margin;
                    estimates[types[slot] - first] =
                        Estimate::tested(class.rates[slot] - origin, variance, margin, &test);
                }
            },
        );
        let distance = |slot: &&usize| (class.rates[**slot] - origin).abs();
        let nearest = self.baseline.slots.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        self.reference = nearest.map_or(self.reference, |&slot| types[slot]);
        Ok(())
    }

    /// Weights that do not depend on the outcome keep the members that vanish from counting less in their set.
    fn variance_if_neutral(&self, type_index: usize) -> f64 {
        let sandwich = Sandwich::if_neutral(self.counts, type_index);
        sandwich.effect(&self.noise).max(1.0) / sandwich.information
    }

    /// Bounds the rates that have no finite estimate. Returns what each type brings to its set, if there are sets.
    pub fn add_bounds(&mut self) -> Result<Vec<Option<Member>>> {
        let own = |(index, estimate): (usize, &Estimate)| {
            Some([estimate.rate?, self.variance_if_neutral(index)])
                .filter(|_| estimate.p_value.is_some())
        };
        let mut members: Vec<_> =
            self.estimates.iter().enumerate().take(self.options.sets.len()).map(own).collect();
        if self.classes.len() == 1 {
            return Ok(members);
        }
        let anchor = self.baseline.anchor;
        let bounded = Precedence::new(self.counts, None).bounded(anchor);
        let types: Vec<usize> =
            (0..bounded.len()).filter(|&index| bounded[index][0] != bounded[index][1]).collect();
        let hypothesis = Hypothesis {
            anchor,
            anchor_rate: self.estimates[anchor].rate.unwrap_or(0.0),
            noise: self.noise,
        };
        let test = Test::new(self.noise.degrees_of_freedom);
        for (index, Bounds { interval, squared_distance }) in
            types.iter().zip(hypothesis.bounds(self.counts, &types)?)
        {
            self.estimates[*index].interval = interval;
            self.estimates[*index].p_value = test.p_value(squared_distance);
            // A type that has clearly vanished or taken off stands in its set at its bound.
            if let (Some(member), Some(edge)) =
                (members.get_mut(*index), interval[0].or(interval[1]))
            {
                *member =
                    (squared_distance > 1.0).then(|| [edge, self.variance_if_neutral(*index)]);
            }
        }
        Ok(members)
    }
}
