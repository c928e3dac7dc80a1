//! A run of a scenario, and what is kept of it.

use evo_mls::{JointPopulation, MAX_CELLS, Simulation, State};
use evo_report::Format;
use evo_text::{Locate, Monitor, Result};
use serde::Serialize;

use super::file::MAX_NESTING;
use super::nested::History;
use super::scenario::{Question, Scenario};
use crate::setting::Setting;
use crate::thinning::{Bulk, Thinning};

/// A factored population of up to this many cells is also shown as a table. So are the cells of a table in CSV.
pub const FEW_CELLS: usize = 4096;

/// The most numbers that a run keeps.
const MAX_NUMBERS: usize = 1 << 27;

const SNAPSHOTS: usize = 4;

/// A history of steps starts at row 1, and has what the generations since the row before add up to.
#[derive(Default)]
pub struct Record {
    pub generations: Vec<usize>,
    /// For each level.
    pub abundances: Vec<History>,
    pub frequencies: Option<History>,
    /// For each level, within the units of its `parents`. Only JSON has them.
    pub compositions: Vec<History>,
    pub parents: Vec<Vec<usize>>,
    /// For each level, in the generation that ends at each row. Only JSON has them.
    pub effective_fitness: Vec<History>,
    pub log_mean_fitness: Vec<f64>,
    /// The selection at each level, and last the transmission.
    pub price: Option<History>,
    /// The individuals within each outermost collective. Only figures have them.
    pub make_up: Option<History>,
    pub snapshots: Vec<(usize, JointPopulation)>,
    pub frozen: Vec<Answer>,
    /// The generation in which a factored population became a table.
    pub thawed: Option<usize>,
    pub fittest: Vec<usize>,
    pub log_evidence: f64,
}

#[derive(Serialize)]
pub struct Answer {
    /// Conditional mutual information, at the start and at the end.
    pub information: Vec<f64>,
    pub equal_across: Vec<bool>,
    pub constant_under_selection: bool,
}

impl Record {
    pub fn of(scenario: &Scenario, setting: &Setting) -> Result<Self> {
        let mut record = Self::empty(scenario, setting.options.figures, setting.options.format)?;
        let bulk =
            Bulk { generations: scenario.generations, width: record.width(), limit: MAX_NUMBERS };
        let Thinning(every) = Thinning::of_run(bulk, setting)?;
        record
            .fill(scenario, scenario.simulation()?, every, &setting.monitor)
            .at(scenario.document)?;
        Ok(record)
    }

    fn empty(scenario: &Scenario, wants_figures: bool, format: Format) -> Result<Self> {
        let (levels, is_json) = (scenario.levels(), format == Format::Json);
        let (sizes, cells) = (levels.sizes(), levels.cells().unwrap_or(usize::MAX));
        let (parents, is_table) = match &scenario.start {
            State::Factored(factored) => (factored.graph().parents().to_vec(), false),
            State::Table(_) => ((0..sizes.len()).map(|level| (0..level).collect()).collect(), true),
        };
        let is_asked_for = scenario.values.is_some() || !scenario.frozen.is_empty();
        let has_table = (is_table || cells <= FEW_CELLS || is_asked_for)
            && cells <= MAX_CELLS
            && sizes.len() <= MAX_NESTING;
        if is_asked_for && !has_table {
            let key = if scenario.values.is_some() { "trait" } else { "frozen" };
            let problem = format!(
                "it needs the joint table, which may have {MAX_CELLS} cells and {MAX_NESTING} levels"
            );
            return Err(scenario.document.error(key, problem));
        }
        let by_level = |wanted: bool, history: &dyn Fn(usize) -> History| {
            (0..sizes.len()).filter(|_| wanted).map(history).collect()
        };
        let own = |level: usize| History::new([sizes[level]]);
        let family = |level: usize| {
            History::new(Vec::from_iter(
                parents[level].iter().chain([&level]).map(|&one| sizes[one]),
            ))
        };
        let keeps_cells =
            is_json || (format == Format::Csv && cells <= FEW_CELLS && sizes.len() > 1);
        let answer = |_| Answer {
            information: Vec::new(),
            equal_across: Vec::new(),
            constant_under_selection: true,
        };
        Ok(Self {
            abundances: by_level(true, &own),
            frequencies: (has_table && keeps_cells).then(|| History::new(sizes)),
            compositions: by_level(is_json, &family),
            effective_fitness: by_level(is_json && has_table, &own),
            price: has_table.then(|| History::new([sizes.len() + 1])),
            make_up: (wants_figures && has_table && cells <= FEW_CELLS && sizes.len() > 1)
                .then(|| History::new([sizes[0], sizes[sizes.len() - 1]])),
            frozen: scenario.frozen.iter().map(answer).collect(),
            parents,
            ..Self::default()
        })
    }

    fn width(&self) -> usize {
        let by_level =
            self.abundances.iter().chain(&self.compositions).chain(&self.effective_fitness);
        let histories = by_level.chain(&self.frequencies).chain(&self.price).chain(&self.make_up);
        2 + histories.map(History::width).sum::<usize>()
    }

    fn fill(
        &mut self,
        scenario: &Scenario,
        mut run: Simulation,
        every: usize,
        monitor: &Monitor,
    ) -> Result<()> {
        let (levels, steps) = (scenario.levels(), scenario.generations);
        let values = if self.price.is_some() { trait_of_cells(scenario)? } else { Vec::new() };
        let task = monitor.task("Simulating");
        self.test(&scenario.frozen, run.state())?;
        self.keep(&run, steps)?;
        for span in evo_core::parallel::chunks(0..steps, every) {
            let (mut log_growth, mut terms) = (0.0, vec![0.0; levels.len() + 1]);
            for generation in span.clone() {
                if self.price.is_some() {
                    let is_kept = generation + 1 == span.end;
                    let watch =
                        |table: &_, logs: &_| self.watch(&scenario.frozen, table, logs, is_kept);
                    let (log_mean_fitness, change) = run.step_with_price(&values, watch)?;
                    let new_terms = change.selection.iter().chain([&change.transmission]);
                    terms.iter_mut().zip(new_terms).for_each(|(sum, term)| *sum += term);
                    log_growth += log_mean_fitness;
                } else {
                    log_growth += run.step()?;
                }
                if let (State::Factored(_), State::Table(_)) = (&scenario.start, run.state()) {
                    self.thawed.get_or_insert(generation + 1);
                }
                task.reach(generation + 1, steps, "")?;
            }
            self.log_mean_fitness.push(log_growth);
            self.price.iter_mut().for_each(|price| price.push(terms.iter().copied()));
            self.keep(&run, steps)?;
        }
        self.log_evidence = run.log_evidence();
        self.test(&scenario.frozen, run.state())
    }

    fn watch(
        &mut self,
        questions: &[Question],
        table: &JointPopulation,
        log_fitness: &[f64],
        is_kept: bool,
    ) -> evo_mls::Result<()> {
        for (answer, Question { levels, given, .. }) in self.frozen.iter_mut().zip(questions) {
            answer.constant_under_selection = answer.constant_under_selection
                && table.is_frozen_in_time(levels, given, log_fitness)?;
        }
        for (level, history) in self.effective_fitness.iter_mut().enumerate().filter(|_| is_kept) {
            let logs = table.effective_log_fitness(&[level], log_fitness)?;
            history.push(logs.into_iter().map(|log| log.map_or(f64::NAN, f64::exp)));
        }
        Ok(())
    }

    fn test(&mut self, questions: &[Question], state: &State) -> Result<()> {
        for (answer, Question { levels, across, given, .. }) in
            self.frozen.iter_mut().zip(questions)
        {
            let table = state.table()?;
            answer.information.push(table.conditional_mutual_information(levels, across, given)?);
            answer.equal_across.push(table.is_frozen_across(levels, across, given)?);
        }
        Ok(())
    }

    fn keep(&mut self, run: &Simulation, steps: usize) -> Result<()> {
        let (state, generation) = (run.state(), run.generation());
        self.generations.push(generation);
        let abundances = state.abundances()?;
        self.fittest = abundances.iter().map(|level| level.mode()).collect();
        self.abundances
            .iter_mut()
            .zip(abundances)
            .for_each(|(history, level)| history.push(Vec::from(level)));
        if let Some(history) = &mut self.frequencies {
            history.push(Vec::from(state.table()?.joint()?));
        }
        if !self.compositions.is_empty() {
            let of_levels = match state {
                State::Factored(factored) => factored.compositions()?,
                State::Table(table) => {
                    let within =
                        |(level, parents): (usize, &Vec<usize>)| table.compositions(level, parents);
                    self.parents.iter().enumerate().map(within).collect::<Result<_, _>>()?
                }
            };
            self.compositions
                .iter_mut()
                .zip(of_levels)
                .for_each(|(history, units)| history.push_compositions(&units));
        }
        if let Some(history) = &mut self.make_up {
            let table = state.table()?;
            history.push_compositions(&table.compositions(table.levels().len() - 1, &[0])?);
            if generation * (SNAPSHOTS - 1) >= self.snapshots.len() * steps {
                self.snapshots.push((generation, table.into_owned()));
            }
        }
        Ok(())
    }
}

/// By default the trait is being of the first type of individual.
fn trait_of_cells(scenario: &Scenario) -> Result<Vec<f64>> {
    let levels = scenario.levels();
    let first_type =
        || (0..levels.sizes()[levels.len() - 1]).map(|own| f64::from(own == 0)).collect();
    let values: Vec<f64> = scenario.values.clone().unwrap_or_else(first_type);
    Ok(values.repeat(levels.cells()? / values.len()))
}
