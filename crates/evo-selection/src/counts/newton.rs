//! The maximum likelihood of one class, by Newton's method.

use evo_core::{Result, Table, parallel, simd};
use nalgebra::DVector;

use super::coupling::add_at;
use super::information::{Block, Information};
use super::separation::{Precedence, split};
use super::table::{Counts, GroupCounts};
use super::trajectory::{Members, Trajectory};

const MAX_ITERATIONS: usize = 200;

/// The squared length of a step, in standard errors, after which the next would be lost in rounding.
const LAST_STEP: f64 = 1e-9;

/// The least by which one step may move a log abundance. The reach grows while steps use it and succeed.
pub(super) const LEAST_REACH: f64 = 8.0;

/// One class of types, with its counts and its parameters.
pub(super) struct Class {
    pub series: Vec<GroupCounts>,
    pub members: Members,
    pub paths: Vec<Trajectory>,
    /// The common rates, by slot.
    pub rates: DVector<f64>,
    /// How closely the groups' own rates keep to the common ones. Without it, they are the common ones.
    pub precision: Option<f64>,
    /// Σ count × ln(expected count), less the penalty on the groups' own rates.
    pub objective: f64,
    pub iterations: usize,
    pub converged: bool,
}

/// All that the likelihood needs of one group's counts: for each type, Σ count and Σ count × elapsed time.
pub(super) struct Sums {
    pub counts: DVector<f64>,
    pub times: DVector<f64>,
}

struct GroupStep {
    /// The times about which the paths turn.
    centres: DVector<f64>,
    levels: DVector<f64>,
    rates: DVector<f64>,
}

struct Step {
    groups: Vec<GroupStep>,
    rates: DVector<f64>,
    squared_length: f64,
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

impl Class {
    /// Starts from equal rates, which is already the maximum for a class of one type.
    pub fn new(series: Vec<GroupCounts>, number: usize) -> Self {
        let paths: Vec<_> = series.iter().map(|part| Trajectory::neutral(part, number)).collect();
        let members = Members::of(&paths);
        let totals = series.iter().flat_map(|series| &series.totals);
        let objective = totals.map(|total| total * total.ln()).sum();
        let rates = DVector::zeros(members.types.len());
        Self {
            series,
            members,
            paths,
            rates,
            precision: None,
            objective,
            iterations: 0,
            converged: true,
        }
    }

    pub fn information(&self) -> Result<Information> {
        Information::of(&self.paths, &self.members, self.precision)
    }

    /// The objective without its penalty.
    pub fn log_likelihood(&self) -> f64 {
        self.objective + (0..self.paths.len()).map(|group| self.penalty(group)).sum::<f64>()
    }

    fn penalty(&self, group: usize) -> f64 {
        self.precision
            .map_or(0.0, |precision| 0.5 * precision * self.departures(group).norm_squared())
    }

    /// Climbs to the maximum. The difference between the rates in the slots `tie` stays as it is.
    pub fn maximize(&mut self, tie: Option<[usize; 2]>) -> Result<()> {
        if self.rates.len() == 1 {
            return Ok(());
        }
        let sums: Vec<Sums> = self.series.iter().map(Sums::of).collect();
        let mut expected: Vec<Table> = self.paths.iter().map(|_| Table::default()).collect();
        if self.iterations == 0 && tie.is_none() {
            self.approach(&sums, &mut expected);
        }
        (self.objective, _) = self.evaluate(&sums, &mut expected);
        self.converged = false;
        let mut reach = LEAST_REACH;
        for _ in 0..MAX_ITERATIONS {
            self.iterations += 1;
            let step = self.step(&sums, &expected, tie, reach)?;
            self.converged = step.squared_length < LAST_STEP;
            let fraction = self.search(&step, &sums, &mut expected);
            let Some(fraction) = fraction.filter(|_| !self.converged) else { break };
            let levels = step.groups.iter().map(|step| step.levels.amax());
            let longest = levels.fold(step.rates.amax() * self.span(), f64::max);
            reach = LEAST_REACH.max(longest * if fraction == 1.0 { 3.0 } else { fraction });
        }
        Ok(())
    }

    /// The longest time over which a group was followed.
    pub fn span(&self) -> f64 {
        self.paths.iter().map(|path| path.end() - path.start()).fold(0.0, f64::max)
    }

    /// Takes as much of a step as does not lower the objective, and returns that fraction.
    fn search(&mut self, step: &Step, sums: &[Sums], expected: &mut [Table]) -> Option<f64> {
        let parameters = |path: &Trajectory| (path.log_frequencies.clone(), path.rates.clone());
        let (rates, paths): (_, Vec<_>) =
            (self.rates.clone(), self.paths.iter().map(parameters).collect());
        for fraction in (0..40).map(|halvings| 0.5f64.powi(halvings)) {
            self.advance(step, fraction);
            let (objective, rounding) = self.evaluate(sums, expected);
            if objective >= self.objective - rounding {
                self.objective = objective;
                return Some(fraction);
            }
            self.rates.copy_from(&rates);
            for (path, saved) in self.paths.iter_mut().zip(&paths) {
                (path.log_frequencies, path.rates) = saved.clone();
            }
        }
        None
    }

    /// The objective and its rounding error. `expected` receives the expected counts.
    fn evaluate(&self, sums: &[Sums], expected: &mut [Table]) -> (f64, f64) {
        let groups = self.paths.iter().zip(sums).zip(expected).enumerate();
        let terms = parallel::map(groups, |(group, ((path, sums), expected))| {
            let samples = path.totals.iter().zip(path.expected_counts(expected));
            [
                simd::dot(&path.log_frequencies, sums.counts.as_slice()),
                simd::dot(&path.rates, sums.times.as_slice()),
                samples.map(|(total, log_mean)| total * (total.ln() - log_mean)).sum(),
                -self.penalty(group),
            ]
        });
        let terms = terms.as_flattened();
        (terms.iter().sum(), 1e-12 * terms.iter().map(|term| term.abs()).sum::<f64>())
    }

    /// A group's own rates, less the common ones.
    fn departures(&self, group: usize) -> DVector<f64> {
        DVector::from_column_slice(&self.paths[group].rates)
            - self.rates.select_rows(&self.members.slots[group])
    }

    /// The Hessian, with a ridge on each parameter in proportion to its slope.
    ///
    /// That keeps each parameter within `reach` where the likelihood is flat, so a type that would leap does not hold
    /// up the rest. The ridge vanishes at the maximum.
    fn damped_information(
        &self,
        sums: &[Sums],
        expected: &[Table],
        tie: Option<[usize; 2]>,
        reach: f64,
    ) -> Result<Information> {
        let blocks =
            parallel::map(self.paths.iter().zip(sums).zip(expected), |((path, sums), expected)| {
                Block::new(path, expected, |row, mass| (sums.counts[row] - mass).abs() / reach)
            });
        let blocks: Vec<Block> = blocks.into_iter().collect::<Result<_>>()?;
        let mut slopes = DVector::zeros(self.rates.len());
        for (group, (block, sums)) in blocks.iter().zip(sums).enumerate() {
            let own = self.precision.map_or_else(
                || sums.on_rates(block),
                |precision| self.departures(group) * precision,
            );
            add_at(&mut slopes, &self.members.slots[group], &own);
        }
        if let Some([a, b]) = tie {
            slopes[a] += slopes[b];
            slopes[b] = slopes[a];
        }
        Information::new(
            blocks,
            &self.members,
            self.precision,
            slopes.abs() * (self.span() / reach),
        )
    }

    fn step(
        &self,
        sums: &[Sums],
        expected: &[Table],
        tie: Option<[usize; 2]>,
        reach: f64,
    ) -> Result<Step> {
        let information = self.damped_information(sums, expected, tie, reach)?;
        let (mut pull, mut pulls) =
            (DVector::zeros(self.rates.len()), Vec::with_capacity(sums.len()));
        for (group, (block, sums)) in information.blocks.iter().zip(sums).enumerate() {
            let slots = &self.members.slots[group];
            let on_levels = &sums.counts - &block.masses;
            let mut own_pull = block.eliminate(&on_levels, &sums.on_rates(block));
            if let Some(scatter) = &information.scatter {
                let departures = self.departures(group);
                own_pull -= &departures * scatter.precision;
                let passed_on = scatter.groups[group].times(&own_pull) + departures;
                add_at(&mut pull, slots, &(passed_on * scatter.precision));
            } else {
                add_at(&mut pull, slots, &own_pull);
            }
            pulls.push((on_levels, own_pull));
        }
        let mut rates = information.rates.times(&pull);
        if let Some([a, b]) = tie {
            let mut contrast = DVector::zeros(rates.len());
            (contrast[a], contrast[b]) = (1.0, -1.0);
            let response = information.rates.times(&contrast);
            let multiplier = (rates[a] - rates[b]) / (response[a] - response[b]);
            rates -= response * multiplier;
            pull -= contrast * multiplier;
        }
        let mut squared_length = rates.dot(&pull);
        let mut groups = Vec::with_capacity(pulls.len());
        for (group, (block, (on_levels, own_pull))) in
            information.blocks.into_iter().zip(pulls).enumerate()
        {
            let mut own_rates = rates.select_rows(&self.members.slots[group]);
            if let Some(scatter) = &information.scatter {
                let departure = scatter.groups[group].times(&own_pull);
                squared_length += departure.dot(&own_pull);
                own_rates = scatter.groups[group].times(&own_rates) * scatter.precision + departure;
            }
            squared_length += block.levels.quadratic_form(&on_levels);
            let levels = block.substitute(&on_levels, &own_rates);
            groups.push(GroupStep { centres: block.centres, levels, rates: own_rates });
        }
        Ok(Step { groups, rates, squared_length })
    }

    fn advance(&mut self, step: &Step, fraction: f64) {
        self.rates.axpy(fraction, &step.rates, 1.0);
        for (path, step) in self.paths.iter_mut().zip(&step.groups) {
            for row in 0..path.types.len() {
                path.rates[row] += fraction * step.rates[row];
                path.log_frequencies[row] +=
                    fraction * (step.levels[row] - step.rates[row] * step.centres[row]);
            }
        }
    }
}

impl Sums {
    fn of(series: &GroupCounts) -> Self {
        let elapsed = || series.times.iter().map(|time| time - series.times[0]);
        let sums = |(_, counts): (_, &[f64])| {
            let times = counts.iter().zip(elapsed()).map(|(count, time)| count * time);
            (counts.iter().sum::<f64>(), times.sum::<f64>())
        };
        let (counts, times): (Vec<f64>, Vec<f64>) = series.rows().map(sums).unzip();
        Self { counts: counts.into(), times: times.into() }
    }

    /// The likelihood's slope in the rates.
    fn on_rates(&self, block: &Block) -> DVector<f64> {
        self.times.zip_zip_map(&self.counts, &block.centres, |times, count, centre| {
            times - count * centre
        })
    }
}
