//! From counts to a model.

use evo_core::{Error, Reason, Result, log_sum_exp};
use nalgebra::DVector;

use super::bound::bounds;
use super::dispersion::Residuals;
use super::estimate::Estimate;
use super::frequencies::log_arrangements;
use super::information::Information;
use super::model::{FitnessModel, Group, Parts, Summary};
use super::newton::Class;
use super::noise::{MISS, Noise, Variances, squared_quantile};
use super::sandwich::Sandwich;
use super::separation::{Precedence, split};
use super::table::Counts;
use super::trajectory::{Members, Trajectory};
use super::{constancy, drift, pooling, wander};

/// The checks of constant fitness look at this many of the most counted types, so that their cost is bounded.
const CHECKED_TYPES: usize = 100;

/// How to fit.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// The type whose rate is 0. By default it is the most counted of those that can be compared with others.
    pub reference: Option<String>,
    /// The length of a generation, in the unit of the times.
    pub generation_time: f64,
    /// Whether the intervals allow for counts that vary more than sampling explains.
    pub dispersion: Dispersion,
    /// Gives each group its own rates, partially pooled towards the common ones.
    pub group_rates: bool,
    /// Adds drift, in a Wright-Fisher population of this many gene copies. It takes two types, and no dispersion.
    pub population_size: Option<u64>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            reference: None,
            generation_time: 1.0,
            dispersion: Dispersion::Auto,
            group_rates: false,
            population_size: None,
        }
    }
}

/// How much the counts are taken to vary.
#[doc(alias("overdispersion", "quasi-likelihood"))]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dispersion {
    /// As much as the residuals show, and at least as much as multinomial samples.
    #[default]
    Auto,
    /// As much as multinomial samples.
    None,
}

impl FitnessModel {
    /// Finds the maximum likelihood, tests whether fitness was constant, and backtests the forecast.
    pub fn fit(counts: &Counts, options: &Options) -> Result<Self> {
        Error::check_positive("the generation time", &[options.generation_time])?;
        if let Some(size) = options.population_size {
            return drift::fit(counts, options, size);
        }
        let mut model = Fit::new(counts, options)?.with_bounds()?.into_model()?;
        let checked = counts.select(&mut counts.most_counted(CHECKED_TYPES));
        model.0.fit.change = constancy::clearest_change(&checked, options.dispersion)?;
        model.0.wander = wander::measure(&checked, options.dispersion)?;
        Ok(model)
    }
}

/// The maximum likelihood of each class of types.
pub(super) fn fit_classes(counts: &Counts) -> Result<Vec<Class>> {
    let classes = split(counts, &Precedence::new(counts, None).classes());
    let fit = |(number, series)| {
        let mut class = Class::new(series, number);
        class.maximize(None).map(|()| class)
    };
    classes.into_iter().enumerate().map(fit).collect()
}

/// A maximum with its intervals, on the way to becoming a model.
pub(super) struct Fit<'a> {
    counts: &'a Counts,
    options: &'a Options,
    pub classes: Vec<Class>,
    pub reference: usize,
    /// The class of the reference.
    home: usize,
    noise: Noise,
    pub estimates: Vec<Estimate>,
    groups: Vec<Group>,
}

impl<'a> Fit<'a> {
    pub fn new(counts: &'a Counts, options: &'a Options) -> Result<Self> {
        let totals = counts.type_totals();
        if totals.iter().filter(|&&total| total > 0.0).count() < 2 {
            return Err(Reason::TooLittleData
                .error("only one type was seen, and fitness is relative: it takes two"));
        }
        if !counts.spans_time() {
            return Err(Reason::TooLittleData.error(
                "no group has counts at more than a single date, and a rate takes two dates",
            ));
        }
        let classes = fit_classes(counts)?;
        let reference = reference(counts, &totals, &classes, options.reference.as_deref())?;
        let home =
            classes.iter().position(|class| class.members.slot(reference).is_some()).unwrap_or(0);
        let groups = counts
            .groups
            .iter()
            .map(|name| Group { name: name.clone(), types: Vec::new() })
            .collect();
        let estimates = vec![Estimate::default(); totals.len()];
        let mut fit = Self {
            counts,
            options,
            classes,
            reference,
            home,
            noise: Noise::MULTINOMIAL,
            estimates,
            groups,
        };
        if options.group_rates {
            fit.free_group_rates()?;
        } else {
            let multinomial = fit.measure()?;
            let variances = match fit.noise.growth {
                Some(_) => fit.rate_variances(fit.noise)?,
                None => Variances { multinomial, excess: None },
            };
            let [variances, margins] = [fit.noise.variance(), fit.noise.margin(MISS)]
                .map(|weights| variances.times(weights));
            fit.record(&variances, &margins);
        }
        Ok(fit)
    }

    fn reference_slot(&self) -> usize {
        self.classes[self.home].members.slot(self.reference).unwrap_or(0)
    }

    /// The types that have a finite rate, in the order of [`Self::rate_variances`].
    pub fn members(&self) -> &Members {
        &self.classes[self.home].members
    }

    pub fn rate_variances(&self, noise: Noise) -> Result<Variances> {
        let sandwich = self.classes[self.home].sandwich(noise)?;
        Ok(sandwich.variances(|information| information.rate_variances(self.reference_slot())))
    }

    /// Estimates the noise, and returns the multinomial variances of the rates in the reference's class.
    fn measure(&mut self) -> Result<DVector<f64>> {
        let (mut residuals, mut variances) = (Residuals::default(), DVector::zeros(1));
        for (number, class) in
            self.classes.iter().enumerate().filter(|(_, class)| class.rates.len() > 1)
        {
            let information = class.information()?;
            if self.options.dispersion == Dispersion::Auto {
                residuals.add_class(class, &information);
            }
            if number == self.home {
                variances = information.rate_variances(self.reference_slot());
            }
        }
        self.noise = residuals.noise()?;
        Ok(variances)
    }

    /// `margins` are the squared half-widths of the intervals.
    fn record(&mut self, variances: &DVector<f64>, margins: &DVector<f64>) {
        let (class, reference) = (&self.classes[self.home], self.reference_slot());
        for (slot, &type_index) in class.members.types.iter().enumerate() {
            let rate = class.rates[slot] - class.rates[reference];
            self.estimates[type_index] = Estimate::symmetric(rate, variances[slot], margins[slot]);
        }
    }

    fn free_group_rates(&mut self) -> Result<()> {
        // Shared rates take the scatter between groups for dispersion, so the two are estimated in turn.
        const ROUNDS: usize = 3;
        self.noise = Noise::MULTINOMIAL;
        for _ in 0..ROUNDS {
            pooling::fit_scatter(&mut self.classes[self.home], self.noise)?;
            self.measure()?;
        }
        let (class, reference) = (&self.classes[self.home], self.reference_slot());
        let (variance, margin) = (self.noise.variance(), self.noise.margin(MISS));
        let sandwich = class.sandwich(self.noise)?;
        for (index, path) in class.paths.iter().enumerate() {
            let own = sandwich.variances(|information| {
                information.own_rate_variances(index, &class.members, reference)
            });
            let (variances, margins) = (own.times(variance), own.times(margin));
            let origin = path
                .types
                .binary_search(&self.reference)
                .map_or(class.rates[reference], |row| path.rates[row]);
            let estimate = |row: usize| {
                Estimate::symmetric(path.rates[row] - origin, variances[row], margins[row])
                    .named(&self.counts.types[path.types[row]], self.options.generation_time)
            };
            self.groups[path.group].types = (0..path.types.len()).map(estimate).collect();
        }
        let common = |information: &Information| information.rate_variances(reference);
        let variances = sandwich.variances(common).times(variance);
        let shared =
            Sandwich::new(&class.paths, &class.members, None, self.noise)?.variances(common);
        let scatter = (&variances - shared.times(variance)).map(|scatter| scatter.max(0.0));
        let student = squared_quantile(MISS, pooling::degrees_of_freedom(class));
        self.record(&variances, &(shared.times(margin) + scatter * student));
        Ok(())
    }

    /// Bounds the rates that have no finite estimate.
    fn with_bounds(mut self) -> Result<Self> {
        if self.classes.len() > 1 {
            let bounded = Precedence::new(self.counts, None).bounded(self.reference);
            let types: Vec<usize> = (0..bounded.len())
                .filter(|&index| bounded[index][0] != bounded[index][1])
                .collect();
            let intervals =
                bounds(self.counts, &types, self.reference, self.noise.bound_threshold())?;
            for (type_index, interval) in types.into_iter().zip(intervals) {
                self.estimates[type_index].interval = interval;
            }
        }
        Ok(self)
    }

    pub fn into_model(self) -> Result<FitnessModel> {
        let Self { counts, options, classes, home, noise, .. } = self;
        let precision = classes[home].precision;
        let totals = || counts.series.iter().flat_map(|series| &series.totals);
        let fit = Summary {
            log_likelihood: classes.iter().map(Class::log_likelihood).sum::<f64>()
                - totals().map(|total| total * total.ln()).sum::<f64>()
                + counts.series.iter().map(log_arrangements).sum::<f64>(),
            dispersion: noise.dispersion(),
            pearson: (noise.pearson < 1.0).then_some(noise.pearson),
            growth: noise.growth,
            degrees_of_freedom: noise.degrees_of_freedom,
            observations: totals().sum(),
            iterations: classes.iter().map(|class| class.iterations).max().unwrap_or(0),
            converged: classes.iter().all(|class| class.converged),
            change: None,
        };
        let settle = |mut path: Trajectory| {
            let log_total = log_sum_exp(&path.log_frequencies);
            path.log_frequencies.iter_mut().for_each(|log| *log -= log_total);
            let rates = std::mem::take(&mut path.rates);
            path.own_rates = (path.class != home || precision.is_some()).then_some(rates);
            path
        };
        let named =
            |(estimate, name): (Estimate, &String)| estimate.named(name, options.generation_time);
        FitnessModel::try_from(Parts {
            reference: counts.types[self.reference].clone(),
            generation_time: options.generation_time,
            trajectories: classes.into_iter().flat_map(|class| class.paths).map(settle).collect(),
            types: self.estimates.into_iter().zip(&counts.types).map(named).collect(),
            fit,
            wander: None,
            groups: self.groups,
            group_deviation: precision.map(|precision| (noise.dispersion() / precision).sqrt()),
            drift: None,
        })
    }
}

/// A separated reference would leave every other type without a rate, so by default one is passed over.
fn reference(
    counts: &Counts,
    totals: &[f64],
    classes: &[Class],
    name: Option<&str>,
) -> Result<usize> {
    if let Some(name) = name {
        let seen = counts
            .types
            .iter()
            .position(|other| other == name)
            .filter(|&index| totals[index] > 0.0);
        return seen.ok_or_else(|| {
            Reason::UnknownName.error(format!("the reference {name:?} is never seen in the counts"))
        });
    }
    let types = classes
        .iter()
        .flat_map(|class| class.members.types.iter().map(|&index| (class.rates.len() > 1, index)));
    let most_counted = types
        .max_by(|a, b| a.0.cmp(&b.0).then(totals[a.1].total_cmp(&totals[b.1])).then(b.1.cmp(&a.1)));
    Ok(most_counted.map_or(0, |(_, index)| index))
}
