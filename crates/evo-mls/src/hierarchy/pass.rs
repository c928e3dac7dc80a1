//! One threaded pass over the groups: selection within each collective, between them, and back down to the rows.

use std::ops::Range;

use evo_core::simd::add;
use evo_core::{Block, BlockBuffer, Error, Observations, Reason, Result, Table, parallel};
use evo_fit::Family;

use super::Hierarchy;
use super::exact::Exact;
use super::fast::Fast;
use super::sinks::Sink;

/// The most pieces that a pass is cut into. It does not depend on the thread count.
const MAX_TASKS: usize = 32;
const MIN_TASK_ROWS: usize = 4096;

/// Groups are taken together up to this many rows, which stay in the cache between the way up and the way down.
const BATCH_ROWS: usize = 4 * Block::ROWS;

/// Weights for the groups of a batch, or for the rows of a block.
pub(super) static ONES: [f64; BATCH_ROWS] = [1.0; BATCH_ROWS];

/// What a run of groups gave.
pub(super) struct Piece<T> {
    pub sink: T,
    /// The expected number of rows of each type of individual in each type of collective.
    pub counts: Vec<f64>,
}

/// A block's work, kept from the way up for the way down.
#[derive(Default)]
pub(super) struct Slot {
    pub rows: Range<usize>,
    /// The place in the batch of the group that the block starts in.
    pub first_group: usize,
    /// Where each group, from that one on, ends in the block.
    pub ends: Vec<usize>,
    /// A line for each type of individual: log likelihoods at first, and posteriors at last.
    pub types: Table,
    /// A line for each type of collective.
    pub collectives: Table,
}

impl Slot {
    /// Each group's place in the batch, with its rows in the block.
    #[inline]
    pub fn segments(&self) -> impl Iterator<Item = (usize, Range<usize>)> {
        let mut start = 0;
        (self.first_group..)
            .zip(self.ends.iter().map(move |&end| std::mem::replace(&mut start, end)..end))
    }
}

/// The arithmetic of a pass. `groups` has a line for each type of collective, and an entry for each group.
pub(super) trait Method {
    /// Adds each group's log likelihood under each type of collective to `groups`, less a part common to all
    /// types, which it adds to `common`.
    fn ascend(&mut self, slot: &mut Slot, weights: &[f64], groups: &mut Table, common: &mut [f64]);

    /// Turns the groups' posteriors into the rows', times the weights.
    fn descend(&mut self, slot: &mut Slot, weights: &[f64], groups: &Table);

    /// The counts of [`Piece`], or `None` if the results cannot be trusted.
    fn finish(self) -> Option<Vec<f64>>;
}

impl<F: Family> Hierarchy<F> {
    /// Each piece takes the fast method, and is done again in logs if that might have lost a collective.
    pub(super) fn pass<T: Sink>(
        &self,
        data: &Observations,
        sink: impl Fn() -> T + Sync,
    ) -> Result<Vec<Piece<T>>> {
        self.family.check(data)?;
        let task_rows = data.rows().div_ceil(MAX_TASKS).max(MIN_TASK_ROWS);
        let task = |groups: Range<usize>| {
            if data.weights().is_none()
                && let Ok(piece) =
                    self.piece(data, groups.clone(), Fast::new(&self.compositions), sink())
            {
                return Ok(piece);
            }
            self.piece(data, groups, Exact::new(&self.compositions), sink())
        };
        let tasks = runs_of_groups(data.ends(), 0..data.ends().len(), task_rows);
        parallel::map(tasks, task).into_iter().collect()
    }

    fn piece<T: Sink>(
        &self,
        data: &Observations,
        task: Range<usize>,
        mut method: impl Method,
        mut sink: T,
    ) -> Result<Piece<T>> {
        let (log_weights, zeros) = (self.weights.to_log(), vec![0.0; self.family.types()]);
        let (mut buffer, mut slots, mut groups) =
            (BlockBuffer::new(data), Vec::new(), Table::default());
        let (mut common, mut logs) = (Vec::new(), Vec::new());
        for batch in runs_of_groups(data.ends(), task, BATCH_ROWS) {
            let (start, ends) = (start_of(data.ends(), batch.start), &data.ends()[batch]);
            let slots = lay_out(&mut slots, start, ends);
            groups.reshape(log_weights.len(), ends.len());
            groups.fill_lines(&log_weights);
            common.clear();
            common.resize(ends.len(), 0.0);
            for slot in slots.iter_mut() {
                let (block, weights) = buffer.load(slot.rows.clone());
                slot.types.reshape(zeros.len(), block.rows());
                slot.types.fill_lines(&zeros);
                self.family.add_log_likelihoods(&block, &mut slot.types);
                method.ascend(slot, weights, &mut groups, &mut common);
            }
            logs.resize(groups.rows(), 0.0);
            groups.reweight_rows(&ONES[..groups.rows()], &mut logs);
            add(&mut common, &logs);
            if let Some(group) = common.iter().position(|log| !log.is_finite()) {
                let first = group.checked_sub(1).map_or(start, |before| ends[before]);
                return Err(self.impossible(data, first..ends[group]));
            }
            sink.groups(&groups, &common);
            for slot in slots {
                let (block, weights) = buffer.load(slot.rows.clone());
                method.descend(
                    slot,
                    if T::WEIGHTED { weights } else { &ONES[..block.rows()] },
                    &groups,
                );
                sink.rows(&self.family, &block, slot);
            }
        }
        let counts =
            method.finish().ok_or_else(|| Reason::Overflow.error("a likelihood underflowed"))?;
        Ok(Piece { sink, counts })
    }

    /// Names the row of a group at which its last type of collective is ruled out.
    fn impossible(&self, data: &Observations, group: Range<usize>) -> Error {
        let logs = data.subsample(std::slice::from_ref(&group));
        let logs = match logs.and_then(|rows| self.family.log_likelihoods(&rows)) {
            Ok(logs) => logs,
            Err(error) => return error,
        };
        let first_misfit = |composition: &[f64]| {
            let fits = |row| {
                logs.row(row)
                    .iter()
                    .zip(composition)
                    .any(|(log, &share)| share > 0.0 && log.is_finite())
            };
            group.clone().find(|&row| data.weight(row) > 0.0 && !fits(row - group.start))
        };
        let present = self.compositions.rows().iter().zip(self.weights.iter());
        let misfits =
            present.filter(|&(_, &weight)| weight > 0.0).map(|(row, _)| first_misfit(row));
        Error::Impossible { row: misfits.flatten().max().unwrap_or(group.start) }
    }
}

fn start_of(ends: &[usize], group: usize) -> usize {
    group.checked_sub(1).map_or(0, |before| ends[before])
}

/// Cuts the groups into runs of at most `rows` rows, or else of one group.
fn runs_of_groups(
    ends: &[usize],
    mut groups: Range<usize>,
    rows: usize,
) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let near = ends
            .get(groups.start..groups.end.min(groups.start + rows))
            .filter(|near| !near.is_empty())?;
        let limit = start_of(ends, groups.start) + rows;
        let run = groups.start..groups.start + near.partition_point(|&end| end <= limit).max(1);
        groups.start = run.end;
        Some(run)
    })
}

/// One slot for each block of a batch, whose groups start at the row `start` and have these ends.
fn lay_out<'a>(slots: &'a mut Vec<Slot>, start: usize, ends: &[usize]) -> &'a mut [Slot] {
    let end = ends.last().copied().unwrap_or(start);
    let count = (end - start).div_ceil(Block::ROWS);
    slots.resize_with(count.max(slots.len()), Slot::default);
    for (slot, rows) in slots.iter_mut().zip(parallel::chunks(start..end, Block::ROWS)) {
        slot.first_group = ends.partition_point(|&end| end <= rows.start);
        let inside = &ends[slot.first_group..ends.partition_point(|&end| end < rows.end)];
        slot.ends.clear();
        slot.ends.extend(inside.iter().map(|end| end - rows.start));
        slot.ends.push(rows.len());
        slot.rows = rows;
    }
    &mut slots[..count]
}
