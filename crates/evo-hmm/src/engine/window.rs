//! One span with its margins, laid out in lanes.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::ops::Range;

use evo_core::simd::{Cell, LANES, Lanes, load, splat, store};
use evo_core::{Block, BlockBuffer, Error, Result, Table, parallel};
use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::{Arithmetic, Chain, Direction, Ends, Seams, Span};

/// The rows past an unknown end, in which the guess is to be forgotten.
const MARGIN: usize = 256;

/// Lane `l` holds the rows from `rows.start + l × steps`. Each buffer has a number for each state at each step.
pub struct Window<'a, A> {
    pub chain: &'a Chain<'a>,
    pub span: &'a Span,
    pub ends: Ends<'a>,
    pub steps: usize,
    rows: Range<usize>,
    /// The log likelihood of the span's own rows, given those before, once it has been weighed.
    pub evidence: f64,
    pub(super) memory: Memory,
    arithmetic: PhantomData<A>,
}

#[derive(Default)]
pub(super) struct Memory {
    /// The fitness over the row's best.
    pub fitness: Table,
    /// The log of the row's best fitness, and later the row's log evidence.
    pub logs: Table,
    /// For each direction, the population before selection, in the order of the sweep and with one step more.
    pub messages: [Table; 2],
    /// The forward sweep's mean fitness at each step.
    pub totals: Table,
    /// The transitions into each step, if they vary.
    pub transitions: Table,
    /// For each direction and position in its sweep, a bit for each lane whose sequence starts there.
    pub restarts: [Vec<u8>; 2],
}

thread_local! {
    /// Fresh pages cost more than the arithmetic on them, so each thread keeps its last window's.
    static SPARE: RefCell<Memory> = RefCell::default();
}

impl<A> Drop for Window<'_, A> {
    fn drop(&mut self) {
        SPARE.set(std::mem::take(&mut self.memory));
    }
}

impl<'a, A: Arithmetic> Window<'a, A> {
    /// Lays out the span and computes its fitness. `looks_back` says whether later rows matter to it.
    pub fn open(chain: &'a Chain, span: &'a Span, ends: Ends<'a>, looks_back: bool) -> Self {
        let before = if ends.entry.is_some() { 0 } else { MARGIN };
        let after = if ends.exit.is_some() || !looks_back { 1 } else { MARGIN };
        let rows = span.rows.start.saturating_sub(before).max(span.reach.start)
            ..span.reach.end.min(span.rows.end + after);
        let (steps, mut memory) = (rows.len().div_ceil(LANES), SPARE.take());
        let numbers = A::CELLS * LANES;
        memory.fitness.reshape(1, steps * chain.states() * numbers);
        memory.logs.reshape(1, steps * LANES);
        memory.totals.reshape(1, steps * numbers);
        let mut window =
            Self { chain, span, ends, steps, rows, evidence: 0.0, memory, arithmetic: PhantomData };
        window.mark_restarts();
        window.compute_fitness();
        window.compute_transitions();
        window
    }

    /// The step and the lane of a row.
    pub fn place(&self, row: usize) -> (usize, usize) {
        ((row - self.rows.start) % self.steps, (row - self.rows.start) / self.steps)
    }

    /// The row of each lane at a step.
    pub fn rows_at(&self, step: usize) -> [usize; LANES] {
        std::array::from_fn(|lane| self.rows.start + lane * self.steps + step)
    }

    /// Runs of steps that each make one [`Block`].
    pub fn blocks(&self) -> impl Iterator<Item = Range<usize>> + use<A> {
        let rows = Block::rows_for(self.chain.states() + self.chain.data.columns());
        parallel::chunks(0..self.steps, rows.min(2 * Block::ROWS) / LANES)
    }

    /// The ends of the sequences that end among the span's own rows.
    pub fn sequence_ends(&self) -> &'a [usize] {
        within(self.chain.data.ends(), self.span.rows.start + 1..self.span.rows.end + 1)
    }

    /// The first rows of the sequences that start among the span's own rows.
    pub fn sequence_starts(&self) -> impl Iterator<Item = usize> {
        let later = within(self.chain.data.ends(), self.span.rows.start + 1..self.span.rows.end);
        (!self.span.is_continuation())
            .then_some(self.span.rows.start)
            .into_iter()
            .chain(later.iter().copied())
    }

    /// A bit for each lane in which a sweep starts afresh at this step.
    #[inline(always)]
    pub fn restarts(&self, direction: Direction, step: usize) -> u8 {
        self.memory.restarts[direction as usize][direction.position(step, self.steps)]
    }

    #[inline(always)]
    pub fn fitness(&self, step: usize) -> &[Cell] {
        let width = self.chain.states() * A::CELLS;
        &self.memory.fitness.cells(0)[step * width..][..width]
    }

    /// Forward, the prediction. Backward, the reproductive value. At a restart it is 1 for every state, and
    /// what it should be is part of the fitness.
    #[inline(always)]
    pub fn message(&self, direction: Direction, step: usize) -> &[Cell] {
        let width = self.chain.states() * A::CELLS;
        &self.memory.messages[direction as usize].cells(0)
            [direction.position(step, self.steps) * width..][..width]
    }

    /// One over the mean fitness, which turns prediction × fitness into the filtered distribution.
    #[inline(always)]
    pub fn normalizer<S: Simd>(&self, simd: S, step: usize) -> A::Number<S> {
        A::inverse(A::load(simd, self.memory.totals.cells(0), step))
    }

    /// The steps at which each lane is inside these rows.
    #[inline(always)]
    pub fn bounds<S: Simd>(&self, simd: S, rows: Range<usize>) -> Bounds<S> {
        let starts = load(simd, &self.rows_at(0).map(|row| row as f64));
        Bounds {
            from: splat(simd, rows.start as f64) - starts,
            to: splat(simd, rows.end as f64) - starts,
        }
    }

    /// The log of a message at one row, or the known end that is part of that row's fitness.
    pub fn logs_at(&self, direction: Direction, row: usize) -> Vec<f64> {
        match (direction, self.ends) {
            (Direction::Forward, Ends { entry: Some(entry), .. })
                if row == self.span.rows.start =>
            {
                entry.to_vec()
            }
            (Direction::Backward, Ends { exit: Some(exit), .. }) if row == self.span.rows.end => {
                exit.to_vec()
            }
            _ => self.lane_logs(self.message(direction, self.place(row).0), row),
        }
    }

    /// The logs of one row's numbers among those of its step.
    pub fn lane_logs(&self, cells: &[Cell], row: usize) -> Vec<f64> {
        let (lane, mut logs) = (self.place(row).1, vec![0.0; self.chain.states()]);
        dispatch!(Level::new(), simd => for (state, log) in logs.iter_mut().enumerate() {
            *log = A::to_log(A::load(simd, cells, state))[lane];
        });
        logs
    }

    pub fn forward_seams(&self) -> Seams {
        let forward =
            self.span.boundaries().map(|row| row.map(|row| self.logs_at(Direction::Forward, row)));
        let lane_starts = if self.chain.may_forget {
            Vec::new()
        } else {
            self.message(Direction::Forward, 0).to_vec()
        };
        Seams { forward, lane_starts, ..Seams::default() }
    }

    /// Finds each row's log evidence after the forward sweep, and refuses the first row that has none.
    pub fn weigh_evidence(&mut self) -> Result<()> {
        self.evidence = dispatch!(Level::new(), simd => weigh_evidence(simd, self));
        if self.evidence.is_finite() {
            return Ok(());
        }
        let row = self.span.rows.clone().find(|&row| !self.evidence_of(row..row + 1).is_finite());
        Err(Error::Impossible { row: row.unwrap_or(self.span.rows.start) })
    }

    /// The log evidence of some of the span's rows.
    pub fn evidence_of(&self, rows: Range<usize>) -> f64 {
        let ((mut step, mut lane), logs, mut sum) =
            (self.place(rows.start), self.memory.logs.cells(0), 0.0);
        for _ in rows {
            sum += logs[step][lane];
            (step, lane) = if step + 1 < self.steps { (step + 1, lane) } else { (0, lane + 1) };
        }
        sum
    }

    /// Rows past the window's end are each a sequence of their own, so that they touch nothing.
    fn mark_restarts(&mut self) {
        let inner =
            within(self.chain.data.ends(), self.rows.start + 1..self.rows.end).iter().copied();
        let edges = inner.chain(self.rows.end..=self.rows.start + self.steps * LANES);
        let [mut forward, mut backward] = std::mem::take(&mut self.memory.restarts);
        for marks in [&mut forward, &mut backward] {
            marks.clear();
            marks.resize(self.steps + 1, 0);
        }
        forward[0] = 1;
        for edge in edges {
            let ((step, lane), (last_step, last_lane)) = (self.place(edge), self.place(edge - 1));
            forward[step] |= (1u16 << lane) as u8;
            backward[Direction::Backward.position(last_step, self.steps)] |= 1 << last_lane;
        }
        self.memory.restarts = [forward, backward];
    }

    fn compute_fitness(&mut self) {
        let (states, mut buffer, mut table) =
            (self.chain.states(), BlockBuffer::new(self.chain.data), Table::default());
        let zeros = vec![0.0; states];
        for steps in self.blocks() {
            table.make_room(states, steps.len() * LANES);
            table.fill_lines(&zeros);
            let block = buffer.load_interleaved(self.rows_at(steps.start), steps.len());
            self.chain.likelihood.add_log_likelihoods(&block, &mut table);
            self.fold_in_ends(&steps, &mut table);
            let fitness = &mut self.memory.fitness.cells_mut(0)[steps.start * states * A::CELLS..];
            let peaks = &mut self.memory.logs.cells_mut(0)[steps];
            dispatch!(Level::new(), simd => convert::<_, A>(simd, &table, fitness, peaks));
        }
    }

    /// Makes each start, and a known exit, a factor of its row's fitness. Added in logs, they cannot underflow.
    fn fold_in_ends(&self, steps: &Range<usize>, table: &mut Table) {
        let mut update = |step: usize, lane: usize, change: &dyn Fn(usize, f64) -> f64| {
            let (stride, position) = (table.stride(), (step - steps.start) * LANES + lane);
            let logs = table.values_mut()[position..].iter_mut().step_by(stride);
            logs.enumerate().for_each(|(state, log)| *log = change(state, *log));
        };
        for step in steps.clone() {
            for lane in lanes_in(self.restarts(Direction::Forward, step)) {
                match (self.rows.start + lane * self.steps + step, self.ends.entry) {
                    (row, _) if row >= self.rows.end => update(step, lane, &|_, _| 0.0),
                    (row, Some(entry)) if row == self.rows.start => {
                        update(step, lane, &|state, log| log + entry[state])
                    }
                    (row, None) if row == self.rows.start && row > self.span.reach.start => {}
                    _ => update(step, lane, &|state, log| log + self.chain.log_initial[state]),
                }
            }
        }
        let (step, lane) = self.place(self.span.rows.end);
        if let Some(exit) = self.ends.exit.filter(|_| steps.contains(&step)) {
            update(step, lane, &|state, log| log + exit[state]);
        }
    }
}

/// The steps at which each lane is inside some rows.
#[derive(Clone, Copy)]
pub struct Bounds<S: Simd> {
    from: Lanes<S>,
    to: Lanes<S>,
}

impl<S: Simd> Bounds<S> {
    /// `inside` in the lanes that are inside at this step, and `outside` in the others.
    #[inline(always)]
    pub fn choose(self, step: usize, inside: Lanes<S>, outside: f64) -> Lanes<S> {
        let step = f64::from(step as u32);
        (self.from.simd_le(step) & self.to.simd_gt(step))
            .select(inside, splat(inside.simd, outside))
    }
}

/// The lanes whose bits are set.
#[inline(always)]
pub fn lanes_in(mut bits: u8) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

fn within(sorted: &[usize], range: Range<usize>) -> &[usize] {
    let later = &sorted[sorted.partition_point(|&value| value < range.start)..];
    &later[..later.partition_point(|&value| value < range.end)]
}

#[simd]
fn convert<S: Simd, A: Arithmetic>(
    simd: S,
    logs: &Table,
    fitness: &mut [Cell],
    peaks: &mut [Cell],
) {
    let width = logs.lines() * A::CELLS;
    logs.find_peaks(simd, peaks);
    for state in 0..logs.lines() {
        for ((cells, peak), log) in
            fitness.chunks_exact_mut(width).zip(&*peaks).zip(logs.cells(state))
        {
            A::store(A::from_log(load(simd, log) - load(simd, peak)), cells, state);
        }
    }
}

#[simd]
fn weigh_evidence<S: Simd, A: Arithmetic>(simd: S, window: &mut Window<A>) -> f64 {
    let (own, mut sum) = (window.bounds(simd, window.span.rows.clone()), splat(simd, 0.0));
    let totals = window.memory.totals.cells(0);
    for (step, cell) in window.memory.logs.cells_mut(0).iter_mut().enumerate() {
        let log = load(simd, cell) + A::to_log(A::load(simd, totals, step));
        store(log, cell);
        sum += own.choose(step, log, 0.0);
    }
    sum.reduce_sum()
}
