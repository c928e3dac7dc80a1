//! Threads, with the `threads` feature. Results come back in order, so the thread count changes no byte.

use std::ops::Range;
use std::sync::Mutex;
#[cfg(feature = "threads")]
use std::sync::atomic::{AtomicUsize, Ordering};

#[cfg(feature = "threads")]
use rayon::prelude::*;

/// Applies `job` to every item, and returns the results in the items' order.
pub fn map<I: Send, T: Send>(
    items: impl IntoIterator<Item = I>,
    job: impl Fn(I) -> T + Sync,
) -> Vec<T> {
    let mut slots = Vec::new();
    for item in items {
        slots.push(Mutex::new((Some(item), None)));
    }
    for_each_index(slots.len(), &|index| {
        if let Ok(mut slot) = slots[index].lock() {
            slot.1 = slot.0.take().map(&job);
        }
    });
    let mut results = Vec::with_capacity(slots.len());
    for slot in slots {
        if let Ok((_, Some(result))) = slot.into_inner() {
            results.push(result);
        }
    }
    results
}

/// It is not generic, so that rayon is compiled once. A copy for each job was a quarter of all our machine code.
fn for_each_index(count: usize, job: &(dyn Fn(usize) + Sync)) {
    #[cfg(feature = "threads")]
    if count > 1 {
        return (0..count).into_par_iter().with_max_len(1).for_each(job);
    }
    (0..count).for_each(job);
}

/// Applies `job` to every item, such as the chunks of a slice.
pub fn for_each<I: Send>(items: impl IntoIterator<Item = I>, job: impl Fn(I) + Sync) {
    map(items, job);
}

/// [`for_each`] for items that take time to make. The calling thread makes them while the others work.
pub fn for_each_as_made<I: Send>(items: impl Iterator<Item = I>, job: impl Fn(I) + Sync) {
    #[cfg(feature = "threads")]
    if items.size_hint().0 > 1 {
        let job = &job;
        return rayon::in_place_scope(|scope| {
            items.for_each(|item| scope.spawn(move |_| job(item)))
        });
    }
    items.for_each(job);
}

/// [`for_each`] for work of some microseconds in all, which starts no more work on threads.
///
/// The calling thread takes its share, since to sleep and be woken would take as long as the work.
pub(crate) fn for_each_at_once<I>(items: impl Iterator<Item = I> + Send, job: impl Fn(I) + Sync) {
    #[cfg(not(feature = "threads"))]
    items.for_each(job);
    #[cfg(feature = "threads")]
    {
        let (items, busy) = (Mutex::new(items), AtomicUsize::new(0));
        let work = || {
            busy.fetch_add(1, Ordering::Relaxed);
            std::iter::from_fn(|| items.lock().ok()?.next()).for_each(&job);
            busy.fetch_sub(1, Ordering::Relaxed);
        };
        rayon::in_place_scope(|scope| {
            (1..rayon::current_num_threads()).for_each(|_| scope.spawn(|_| work()));
            work();
            let others_work = |_: &u32| busy.load(Ordering::Relaxed) > 0;
            (0..1000).take_while(others_work).for_each(|_| std::hint::spin_loop());
        });
    }
}

/// Cuts a range into runs of `size`, the last of which may be shorter.
pub fn chunks(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    let (end, size) = (range.end, size.max(1));
    range.step_by(size).map(move |start| start..end.min(start.saturating_add(size)))
}
