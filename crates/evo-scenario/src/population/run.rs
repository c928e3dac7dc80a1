//! Running a scenario, one row of results at a time.

use evo_core::{Error as ModelError, Mutation};
use evo_selection::{Census, FinitePopulation, Flow, FlowOptions, Forces, Replicator};
use evo_text::{Error, Result, Steps};

use super::scenario::{Dynamics, Population};
use crate::sections::{DriftSection, Form};
use crate::thinning::Thinning;

/// The population at one time, and what happened since the row before. NaN is what does not apply.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub time: f64,
    /// With drift, the mean over the replicates.
    pub frequencies: &'a [f64],
    pub log_mean_fitness: f64,
    pub information_gained: f64,
    pub census: Option<&'a Census>,
}

impl<'a> Row<'a> {
    pub fn new(time: f64, frequencies: &'a [f64], log_mean_fitness: f64) -> Self {
        Self { time, frequencies, log_mean_fitness, information_gained: f64::NAN, census: None }
    }
}

type Visit<'a> = &'a mut dyn FnMut(Row) -> Result<()>;

impl Population<'_> {
    /// Visits the start, every so many generations or intervals, and the end.
    pub(super) fn run(&self, every: usize, mut visit: impl FnMut(Row) -> Result<()>) -> Result<()> {
        let mutation = self.build_mutation()?;
        let mutation = mutation.as_deref();
        match self.dynamics {
            Dynamics::Discrete => self.replicate(mutation, every, &mut visit),
            Dynamics::Continuous { span, .. } => {
                let flow = self.flow(mutation)?;
                if mutation.is_some() && self.steady_mutation().is_none() && flow.death_rate() > 0.0
                {
                    self.setting.monitor.note(format!(
                        "offspring mutate at birth, so every type is taken to die at the rate {}, which keeps \
                         births from being negative; `steady_mutation` makes mutation independent of births",
                        flow.death_rate()
                    ));
                }
                self.follow(&flow, &span, every, &mut visit)
            }
            Dynamics::Drift(section) => self.drift(&section, mutation, every, &mut visit),
        }
    }

    pub fn build_mutation(&self) -> Result<Option<Box<dyn Mutation>>> {
        let built = self.mutation.as_ref().map(|section| section.build(self.names.len()));
        self.setting.at("mutation", built.transpose())
    }

    pub(super) fn model<'a>(&'a self, mutation: Option<&'a dyn Mutation>) -> Forces<'a> {
        let order = self.mutation.as_ref().map(|section| section.order).unwrap_or_default();
        Forces { fitness: self.environment.fitness(), mutation, order }
    }

    pub(super) fn flow<'a>(&'a self, mutation: Option<&'a dyn Mutation>) -> Result<Flow<'a>> {
        let flow = match &self.environment.form {
            Form::Game(payoff) => Flow::game(payoff),
            Form::Group(game) => Flow::group_game(game),
            _ => {
                Flow::constant(&self.environment.fitness().log_fitness(0, &self.initial.to_log())?)?
            }
        };
        match (mutation, self.steady_mutation()) {
            (None, _) => Ok(flow),
            (Some(mutation), None) => Ok(flow.with_mutation(mutation)?),
            (Some(mutation), Some(rate)) => {
                flow.with_mutation_at_rate(mutation, rate).map_err(self.blame("steady_mutation"))
            }
        }
    }

    pub(super) fn finite<'a>(
        &'a self,
        mutation: Option<&'a dyn Mutation>,
    ) -> Result<FinitePopulation<'a>> {
        FinitePopulation::new(self.model(mutation), self.names.len(), self.drift_section()?.drift())
            .map_err(self.blame("drift.size"))
    }

    pub(super) fn drift_section(&self) -> Result<DriftSection> {
        let Dynamics::Drift(section) = self.dynamics else {
            return self.setting.at("drift", Err("it is missing"));
        };
        Ok(section)
    }

    /// Names the file and the key in a library's error.
    pub fn blame(&self, key: &'static str) -> impl Fn(ModelError) -> Error + Copy {
        move |error| self.setting.document.error(key, error)
    }

    fn steps(&self) -> Steps {
        self.setting.monitor.steps("Simulating", self.generations)
    }

    fn steady_mutation(&self) -> Option<f64> {
        let Dynamics::Continuous { steady_mutation, .. } = self.dynamics else { return None };
        steady_mutation
    }

    fn replicate(&self, mutation: Option<&dyn Mutation>, every: usize, visit: Visit) -> Result<()> {
        let mut replicator = Replicator::new(self.model(mutation), &self.initial)?;
        visit(Row::new(0.0, &self.initial, f64::NAN))?;
        let steps = self.steps();
        while replicator.generation() < self.generations {
            let (mut log_mean_fitness, mut information_gained) = (0.0, 0.0);
            for _ in 0..every.min(self.generations - replicator.generation()) {
                let generation = replicator.step().map_err(self.blame(self.environment.key))?;
                steps.reach(replicator.generation())?;
                log_mean_fitness += generation.log_mean_fitness;
                information_gained += generation.information_gained;
            }
            let (time, frequencies) = (replicator.generation() as f64, replicator.frequencies());
            visit(Row { information_gained, ..Row::new(time, &frequencies, log_mean_fitness) })?;
        }
        Ok(())
    }

    fn follow(&self, flow: &Flow, span: &FlowOptions, every: usize, visit: Visit) -> Result<()> {
        let (blame, steps) = (self.blame("duration"), self.steps());
        let mut orbit = flow.start(&self.initial, span).map_err(blame)?;
        visit(Row::new(0.0, &self.initial, f64::NAN))?;
        let (mut interval, mut log_growth) = (0, 0.0);
        while let Some(growth) = orbit.advance().map_err(blame)? {
            steps.reach(interval + 1)?;
            (interval, log_growth) = (interval + 1, log_growth + growth);
            if interval % every == 0 || interval == span.intervals {
                visit(Row::new(
                    orbit.time(),
                    orbit.frequencies(),
                    std::mem::take(&mut log_growth),
                ))?;
            }
        }
        Ok(())
    }

    fn drift(
        &self,
        section: &DriftSection,
        mutation: Option<&dyn Mutation>,
        every: usize,
        visit: Visit,
    ) -> Result<()> {
        let stride = section.stride(every, self.generations, section.drift(), self.names.len());
        let options = section.options(self.generations, stride, self.setting.options.seed);
        let censuses = self.finite(mutation)?.simulate(&self.initial, &options);
        let steps = self.steps();
        let mut before = f64::NAN;
        for census in censuses.map_err(self.blame("drift.replicates"))? {
            let census = census.map_err(self.blame(self.environment.key))?;
            steps.reach(census.generation)?;
            if !Thinning(every).keeps(census.generation, self.generations) {
                continue;
            }
            let growth = census.log_evidence - std::mem::replace(&mut before, census.log_evidence);
            let row = Row::new(census.generation as f64, &census.mean, growth);
            visit(Row { census: Some(&census), ..row })?;
        }
        Ok(())
    }
}
