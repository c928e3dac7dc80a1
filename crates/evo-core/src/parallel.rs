//! Threads, with the `threads` feature. Results come back in order, so the thread count changes no byte.

use std::ops::Range;

#[cfg(feature = "threads")]
use rayon::prelude::*;

/// Applies `job` to every item, and returns the results in the items' order.
pub fn map<I: Send, T: Send>(
    items: impl IntoIterator<Item = I>,
    job: impl Fn(I) -> T + Sync,
) -> Vec<T> {
    let items: Vec<I> = items.into_iter().collect();
    #[cfg(feature = "threads")]
    if items.len() > 1 {
        return items.into_par_iter().with_max_len(1).map(&job).collect();
    }
    items.into_iter().map(job).collect()
}

/// Applies `job` to every item, such as the chunks of a slice.
pub fn for_each<I: Send>(items: impl IntoIterator<Item = I>, job: impl Fn(I) + Sync) {
    map(items, job);
}

/// Cuts a range into runs of `size`, the last of which may be shorter.
pub fn chunks(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    let (end, size) = (range.end, size.max(1));
    range.step_by(size).map(move |start| start..end.min(start.saturating_add(size)))
}
