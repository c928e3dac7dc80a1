//! One climb, which can be paused: EM steps, their extrapolation, and the rule for stopping.

use evo_core::{Likelihood, Observations, Result};

use super::course::Course;
use super::jumps::Trail;
use super::{Fit, Model, Progress, Stop, Update};
use crate::Family;
use crate::policy::*;

/// A model's likelihood, and the model that one EM step leads to.
struct Step<M> {
    next: M,
    log_likelihood: f64,
    /// The log likelihood plus the log prior.
    objective: f64,
    sizes: Vec<f64>,
    collapsed: Vec<usize>,
}

impl<M: Model> Step<M> {
    fn from(model: &M, course: &Course) -> Result<Self> {
        let mut next = model.clone();
        let mut update = Update::with_prior(&course.options.frozen, course.prior.as_ref());
        let log_likelihood = next.step(course.data, &mut update)?;
        let Update { log_prior, sizes, collapsed, .. } = update;
        let objective = log_likelihood + log_prior;
        Ok(Self { next, log_likelihood, objective, sizes, collapsed })
    }
}

pub struct Run<M> {
    model: M,
    step: Step<M>,
    iterations: usize,
    history: Vec<(usize, f64)>,
    trail: Trail,
    longest_jump: f64,
    /// The iteration at which to try Anderson's mixing again.
    next_mixing: usize,
    last_gain: f64,
    /// The greater of the last two gains.
    pace: f64,
    stop: Option<Stop>,
    spikes: Vec<usize>,
    /// The starts that are known to have reached its maximum.
    pub hits: usize,
}

impl<M: Model> Run<M> {
    pub fn start(model: M, course: &Course) -> Result<Self> {
        let step = Step::from(&model, course)?;
        let (history, spikes) = (vec![(0, step.log_likelihood)], step.collapsed.clone());
        Ok(Self {
            model,
            step,
            iterations: 0,
            history,
            trail: Trail::default(),
            longest_jump: JUMP_FACTOR,
            next_mixing: STEPS_BEFORE_MIXING,
            last_gain: f64::INFINITY,
            pace: f64::INFINITY,
            stop: None,
            spikes,
            hits: 1,
        })
    }

    pub fn model(&self) -> &M {
        &self.model
    }

    pub fn objective(&self) -> f64 {
        self.step.objective
    }

    pub fn log_likelihood(&self) -> f64 {
        self.step.log_likelihood
    }

    pub fn sizes(&self) -> &[f64] {
        &self.step.sizes
    }

    pub fn stop(&self) -> Option<Stop> {
        self.stop
    }

    pub fn is_sound(&self) -> bool {
        self.spikes.is_empty()
    }

    /// Lets a run that has converged or been overtaken go on, to a stricter threshold or against another rival.
    pub fn resume(&mut self) {
        self.stop = self.stop.filter(|&stop| !matches!(stop, Stop::Converged | Stop::Overtaken));
    }

    pub fn halt(&mut self, stop: Stop) {
        self.stop = Some(stop);
    }

    /// Whether a hasty course has paused it, although it could yet end on either side of this log likelihood.
    pub fn is_paused_near(&self, rival: f64) -> bool {
        self.stop == Some(Stop::Overtaken) && self.is_sound() && !self.is_clear_of(rival)
    }

    fn is_clear_of(&self, rival: f64) -> bool {
        (rival - self.log_likelihood()).abs() > DECISIVE_ROUNDS * self.pace
    }

    /// Its model without one type, and with no probability of 0.
    pub fn without(&self, dropped: usize, course: &Course) -> Result<M> {
        let (frozen, share) = (&course.options.frozen, SOFTENING_ROWS / course.data.rows() as f64);
        let kept: Vec<usize> = (0..self.sizes().len()).filter(|&index| index != dropped).collect();
        let mut model = self.model().softened(share, frozen)?;
        model.reorder(&kept)?;
        model.softened(share, frozen)
    }

    /// Climbs until it stops or has taken `until` steps.
    pub fn advance(&mut self, course: &Course, until: usize) -> Result<()> {
        if self.stop.is_some() {
            return Ok(());
        }
        let options = course.options;
        while self.stop.is_none() && self.iterations < until {
            self.stop = match options.max_iterations.saturating_sub(self.iterations) {
                _ if !self.step.collapsed.is_empty() => Some(Stop::Collapsed),
                _ if course.is_cancelled() => Some(Stop::Cancelled),
                0 => Some(Stop::IterationLimit),
                3.. if options.accelerate => self.accelerated_round(course)?,
                _ => self.plain_round(course)?,
            };
            let progress = Progress {
                types: self.model().family().types(),
                screening: course.screening,
                iterations: self.iterations,
                log_likelihood: self.step.log_likelihood,
            };
            options.progress.iter().for_each(|callback| callback.report(progress));
        }
        self.spikes = self.find_spikes(course);
        Ok(())
    }

    pub fn finish(self, course: &Course, parameters: usize) -> Fit<M> {
        let rows = self.rows_of_each_type(course);
        Fit {
            dead: (0..rows.len()).filter(|&index| rows[index] < DEAD_SIZE).collect(),
            twins: twins(self.model().family(), course.data).unwrap_or_default(),
            model: self.model,
            log_likelihood: self.step.log_likelihood,
            observations: course.observations,
            parameters,
            iterations: self.iterations,
            stop: self.stop.unwrap_or(Stop::IterationLimit),
            history: self.history,
            sizes: self.step.sizes,
            spikes: self.spikes,
            overparameterized: false,
        }
    }

    /// Weights that are shares rather than counts still leave each row a row.
    fn rows_of_each_type(&self, course: &Course) -> Vec<f64> {
        let scale = (course.data.rows() as f64 / self.sizes().iter().sum::<f64>()).max(1.0);
        self.sizes().iter().map(|size| size * scale).collect()
    }

    fn find_spikes(&self, course: &Course) -> Vec<usize> {
        let mut spikes = self.step.collapsed.clone();
        if !course.options.frozen.contains("covariances") {
            let rows = self.rows_of_each_type(course);
            let thin = self.model().family().spikes(&rows);
            spikes.extend(thin.into_iter().filter(|&index| rows[index] >= DEAD_SIZE));
        }
        spikes.sort_unstable();
        spikes.dedup();
        spikes
    }

    /// Returns the step that it replaces.
    fn record(&mut self, step: Step<M>) -> Step<M> {
        self.history.push((self.iterations, step.log_likelihood));
        std::mem::replace(&mut self.step, step)
    }

    /// Returns the gain.
    fn em_step(&mut self, course: &Course) -> Result<f64> {
        self.iterations += 1;
        let last = self.record(Step::from(&self.step.next, course)?);
        self.model = last.next;
        Ok(self.step.objective - last.objective)
    }

    fn plain_round(&mut self, course: &Course) -> Result<Option<Stop>> {
        let gain = self.em_step(course)?;
        // Gains that shrink by a constant factor add up to this (Aitken).
        let remaining = if gain < self.last_gain {
            gain / (1.0 - gain / self.last_gain)
        } else {
            f64::INFINITY
        };
        let is_near = self.last_gain.is_finite() && remaining < course.threshold;
        Ok(self.judge(course, gain, is_near || self.is_rounding(course, gain)))
    }

    /// Two EM steps with a SQUAREM jump between them and then, for as long as that pays, Anderson's mixing.
    fn accelerated_round(&mut self, course: &Course) -> Result<Option<Stop>> {
        let before = self.objective();
        if self.iterations == 0 {
            self.remember(course, true)?;
        }
        let first_gain = self.em_step(course)?;
        self.remember(course, false)?;
        if self.is_rounding(course, first_gain) || !self.step.collapsed.is_empty() {
            return Ok(self.judge(course, first_gain, true));
        }
        if let Some((target, length)) = self.trail.squarem(self.longest_jump) {
            let has_landed = self.jump(&target, course)?;
            self.longest_jump = if has_landed {
                self.longest_jump.max(JUMP_FACTOR * length)
            } else {
                (length / JUMP_FACTOR).max(LEAST_JUMP_LIMIT)
            };
        }
        self.em_step(course)?;
        self.remember(course, false)?;
        if self.iterations >= self.next_mixing {
            self.mix(course)?;
        }
        let gain = self.objective() - before;
        Ok(self.judge(course, gain, gain.max(self.last_gain) < course.threshold))
    }

    fn mix(&mut self, course: &Course) -> Result<()> {
        for step in 0..MIXING_STEPS.min(course.options.max_iterations - self.iterations) {
            let (before, Some(target)) = (self.objective(), self.trail.anderson()) else { break };
            if !self.jump(&target, course)? && step == 0 {
                let rest = (self.iterations / STEPS_PER_REST).min(LONGEST_MIXING_REST);
                self.next_mixing = self.iterations + rest;
            }
            if self.objective() - before < course.threshold / MIXING_STEPS as f64 {
                break;
            }
        }
        Ok(())
    }

    /// Moves to these coordinates if they are valid and no worse, and returns whether it did.
    fn jump(&mut self, target: &[f64], course: &Course) -> Result<bool> {
        self.iterations += 1;
        let landing = self.step.next.with_coordinates(target, &course.options.frozen);
        match landing.and_then(|model| Ok((Step::from(&model, course)?, model))) {
            Ok((step, model))
                if step.objective >= self.objective() && step.collapsed.is_empty() =>
            {
                self.record(step);
                self.model = model;
                self.remember(course, true).map(|()| true)
            }
            _ => Ok(false),
        }
    }

    /// Adds the EM step from the present model to the trail, which ends at that model unless it `has_jumped`.
    fn remember(&mut self, course: &Course, has_jumped: bool) -> Result<()> {
        let frozen = &course.options.frozen;
        if has_jumped {
            self.trail.jump_to(&mut self.model, frozen)?;
        }
        self.trail.step_to(&mut self.step.next, frozen)
    }

    fn is_rounding(&self, course: &Course, gain: f64) -> bool {
        let rounding = (ROUNDING_SHARE * course.threshold).max(ROUNDING * course.observations);
        course.threshold > 0.0 && gain.abs() <= rounding
    }

    fn judge(&mut self, course: &Course, gain: f64, settled: bool) -> Option<Stop> {
        self.pace = gain.max(std::mem::replace(&mut self.last_gain, gain));
        match () {
            () if !self.step.collapsed.is_empty() => Some(Stop::Collapsed),
            () if settled && course.threshold > 0.0 => Some(Stop::Converged),
            () if course.is_hasty && self.is_clear_of(course.rival) => Some(Stop::Overtaken),
            () if course.rival - self.step.log_likelihood > HOPELESS_ROUNDS * self.pace => {
                Some(Stop::Overtaken)
            }
            () => None,
        }
    }
}

/// The types that give a few hundred rows, from all over the data, the same likelihoods as an earlier type does.
fn twins(family: &impl Likelihood, data: &Observations) -> Result<Vec<usize>> {
    let stride = data.rows().div_ceil(TWIN_ROWS);
    let rows: Vec<_> = (0..data.rows()).step_by(stride).map(|row| row..row + 1).collect();
    let logs = family.log_likelihoods(&data.subsample(&rows)?)?;
    let alike = |a: usize, b: usize| {
        logs.column(a).iter().zip(&logs.column(b)).all(|(a, b)| a == b || (a - b).abs() < TWIN_GAP)
    };
    Ok((0..family.types())
        .filter(|&later| (0..later).any(|earlier| alike(earlier, later)))
        .collect())
}
