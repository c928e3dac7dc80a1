//! The E step: the expected counts of first states and transitions, and the family's statistics.

use std::ops::Range;

use evo_core::simd::{Cell, LANES, add, splat, store};
use evo_core::{BlockBuffer, Result, Table};
use evo_fit::{Coefficients, Family, Statistics};
use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::engine::{Chain, Direction, Reading, Span, Summing, Window, lanes_in};

pub struct Expectation<'a> {
    family: &'a dyn Family,
    pub log_likelihood: f64,
    pub first_states: Vec<f64>,
    /// Row after row, from and to or, if predictors drive them, the sums of their coefficients.
    pub transitions: Vec<f64>,
    /// The moves at steps whose predictors are missing, from and to.
    unknown_moves: Vec<f64>,
    pub statistics: Statistics,
}

impl<'a> Expectation<'a> {
    pub fn of(chain: &Chain, family: &'a dyn Family) -> Result<Self> {
        let spans: Vec<Span> = chain.spans().collect();
        let mut parts: Vec<Self> = spans.iter().map(|_| Self::empty(chain, family)).collect();
        chain.read(&spans, &mut parts, None)?;
        let mut total = parts.remove(0);
        for part in parts {
            total.log_likelihood += part.log_likelihood;
            add(&mut total.first_states, &part.first_states);
            add(&mut total.transitions, &part.transitions);
            add(&mut total.unknown_moves, &part.unknown_moves);
            total.statistics.merge(&part.statistics);
        }
        if let Some(unknown) = &chain.unknown {
            add(&mut total.transitions, &unknown.sums(&total.unknown_moves));
        }
        Ok(total)
    }

    fn empty(chain: &Chain, family: &'a dyn Family) -> Self {
        let per_state = chain.coefficients.map_or(family.types(), Coefficients::sums_len);
        Self {
            family,
            log_likelihood: 0.0,
            first_states: vec![0.0; family.types()],
            transitions: vec![0.0; family.types() * per_state],
            unknown_moves: vec![0.0; chain.unknown.as_ref().map_or(0, |_| family.types().pow(2))],
            statistics: Statistics::new(family),
        }
    }
}

impl Reading for Expectation<'_> {
    const SMOOTHS: bool = true;

    fn read<A: Summing>(&mut self, window: &Window<A>, arithmetic: &A) {
        *self = Self { log_likelihood: window.evidence, ..Self::empty(window.chain, self.family) };
        let mut buffer = BlockBuffer::new(window.chain.data);
        let (states, mut tables) = (window.chain.states(), Tables::default());
        for steps in window.blocks() {
            dispatch!(Level::new(), simd => tabulate(simd, window, steps.clone(), &mut tables));
            let block = buffer.load_interleaved(window.rows_at(steps.start), steps.len());
            match window.chain.coefficients {
                None => arithmetic.count_transitions(
                    window.chain.transitions,
                    &tables.from,
                    &tables.to,
                    &mut self.transitions,
                ),
                Some(coefficients) => {
                    let (design, unknown) =
                        (coefficients.design(&block), window.unknown_places(&steps));
                    for (from, sums) in
                        self.transitions.chunks_mut(coefficients.sums_len().max(1)).enumerate()
                    {
                        dispatch!(Level::new(), simd => tabulate_moves(simd, window, steps.clone(), from, &mut tables));
                        for (to, moves) in self
                            .unknown_moves
                            .iter_mut()
                            .skip(from * states)
                            .take(states)
                            .enumerate()
                        {
                            let line = tables.moves.line_mut(to);
                            *moves += unknown
                                .iter()
                                .map(|&place| std::mem::take(&mut line[place]))
                                .sum::<f64>();
                        }
                        coefficients.add_counts(
                            from,
                            &design,
                            &tables.chances,
                            &tables.moves,
                            sums,
                        );
                    }
                }
            }
            self.statistics.add(self.family, &block, &tables.smoothed);
            // The first row of a continued sequence restarts the sweep too, but is no first state.
            let continued =
                window.span.is_continuation().then(|| window.place(window.span.rows.start));
            for (position, step) in steps.enumerate() {
                for lane in lanes_in(window.restarts(Direction::Forward, step))
                    .filter(|&lane| continued != Some((step, lane)))
                {
                    for (state, count) in self.first_states.iter_mut().enumerate() {
                        *count += tables.smoothed.cells(state)[position][lane];
                    }
                }
            }
        }
    }
}

/// A line for each state, over one block. Rows that are not the span's own have zeros.
#[derive(Default)]
struct Tables {
    smoothed: Table,
    /// The filtered distribution at the row before.
    from: Table,
    /// The smoothed distribution over the predicted one.
    to: Table,
    /// Where transitions vary, those out of one state, and the expected moves out of it.
    chances: Table,
    moves: Table,
}

#[simd]
fn tabulate_moves<S: Simd, A: Summing>(
    simd: S,
    window: &Window<A>,
    steps: Range<usize>,
    from: usize,
    tables: &mut Tables,
) {
    let states = window.chain.states();
    tables.chances.reshape(states, steps.len() * LANES);
    tables.moves.reshape(states, steps.len() * LANES);
    for to in 0..states {
        let (parents, children) = (tables.from.cells(from), tables.to.cells(to));
        let cells = tables.chances.cells_mut(to).iter_mut().zip(tables.moves.cells_mut(to));
        for (position, (chance, moves)) in cells.enumerate() {
            let Some(matrix) = window.transitions(steps.start + position) else { return };
            let transition = A::load(simd, matrix, from * states + to);
            let carried = A::times(A::load(simd, parents, position), transition);
            store(A::to_float(transition), chance);
            store(A::to_float(A::times(carried, A::load(simd, children, position))), moves);
        }
    }
}

#[simd]
fn tabulate<S: Simd, A: Summing>(
    simd: S,
    window: &Window<A>,
    steps: Range<usize>,
    tables: &mut Tables,
) {
    let (states, rows) = (window.chain.states(), &window.span.rows);
    tables.smoothed.make_room(states, steps.len() * LANES);
    tables.from.make_room(states, steps.len() * LANES * A::CELLS);
    tables.to.make_room(states, steps.len() * LANES * A::CELLS);
    let own = window.bounds(simd, rows.clone());
    let successors = window.bounds(simd, rows.start + 1..rows.end + 1);
    for (position, step) in steps.clone().enumerate() {
        let before = step.checked_sub(1).unwrap_or(window.steps - 1);
        let scale = window.smoothing_normalizer(simd, step);
        let mut counted = successors.choose(step, splat(simd, 1.0), 0.0);
        lanes_in(window.restarts(Direction::Forward, step)).for_each(|lane| counted[lane] = 0.0);
        let weight = own.choose(step, splat(simd, 1.0), 0.0);
        let normalizer = window.normalizer(simd, before);
        let (predicted, fitness) = (window.message(Direction::Forward, step), window.fitness(step));
        let earlier = window.message(Direction::Forward, before);
        let earlier_fitness = window.fitness(before);
        let values = window.message(Direction::Backward, step);
        let lines =
            lines(&mut tables.smoothed).zip(lines(&mut tables.from).zip(lines(&mut tables.to)));
        for (state, (smoothed, (from, to))) in lines.enumerate() {
            let ratio = A::times(
                A::times(A::load(simd, fitness, state), A::load(simd, values, state)),
                scale,
            );
            store(
                A::to_float(A::times(A::load(simd, predicted, state), ratio)) * weight,
                &mut smoothed[position],
            );
            A::store(A::only_where(counted, ratio), to, position);
            let selected =
                A::times(A::load(simd, earlier, state), A::load(simd, earlier_fitness, state));
            A::store(A::times(selected, normalizer), from, position);
        }
    }
    if steps.start == 0 {
        // The row before a lane's first is the last of the lane before.
        lines(&mut tables.from)
            .flat_map(|line| &mut line[..A::CELLS])
            .for_each(|cell| Direction::Forward.hand_over(cell));
    }
}

#[inline(always)]
fn lines(table: &mut Table) -> impl Iterator<Item = &mut [Cell]> {
    let stride = table.stride() / LANES;
    table.values_mut().as_chunks_mut().0.chunks_mut(stride)
}
