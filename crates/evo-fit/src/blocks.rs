use std::ops::Range;

use evo_core::{Block, BlockBuffer, Likelihood, Observations, Result, Table, parallel};

/// The most pieces that a pass is cut into. It bounds the memory, and does not depend on the thread count.
const MAX_TASKS: usize = 32;

/// The least work, in rows × types × columns, that is worth another thread.
const MIN_TASK_WORK: usize = 1 << 15;

/// Makes one threaded pass over the data, and returns the state of each piece of it, in order.
///
/// `start` makes the state of each piece in turn, from its number of rows.
/// For each block, `step` receives the piece's state, the rows, the block, the rows' weights, and a table with a
/// line for each type, which holds `offsets[type]` plus the log likelihoods.
pub fn fold_blocks<T: Send>(
    likelihood: &(impl Likelihood + ?Sized),
    offsets: &[f64],
    data: &Observations,
    mut start: impl FnMut(usize) -> T,
    step: impl Fn(&mut T, Range<usize>, &Block, &[f64], &mut Table) -> Result<()> + Sync,
) -> Result<Vec<T>> {
    likelihood.check(data)?;
    evo_core::Error::check_shape("the number of types", likelihood.types(), offsets.len())?;
    let block_rows = Block::rows_for(offsets.len() + data.columns() + 1);
    // Each piece sets up its own tables, which takes several blocks to repay.
    let repaid = (4 * block_rows).min(data.rows().div_ceil(2));
    let least = repaid.max(MIN_TASK_WORK / (offsets.len() * data.columns()).max(1));
    let task_rows = data.rows().div_ceil(MAX_TASKS).max(least).next_multiple_of(block_rows);
    let task = |(mut state, rows): (T, Range<usize>)| {
        let (mut buffer, mut table) = (BlockBuffer::new(data), Table::default());
        for rows in parallel::chunks(rows, block_rows) {
            let (block, weights) = buffer.load(rows.clone());
            table.make_room(offsets.len(), rows.len());
            table.fill_lines(offsets);
            likelihood.add_log_likelihoods(&block, &mut table);
            step(&mut state, rows, &block, weights, &mut table)?;
        }
        Ok(state)
    };
    let pieces = parallel::chunks(0..data.rows(), task_rows).map(|rows| (start(rows.len()), rows));
    parallel::map(pieces, task).into_iter().collect()
}
