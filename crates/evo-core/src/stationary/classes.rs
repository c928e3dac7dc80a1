//! Which states a chain stays in.

use crate::graph::{depth_first, reachable};
use crate::{Reason, Result};

/// The states of the one closed class, given where each state leads and where it is reached from.
pub(super) fn closed_class<T: Iterator<Item = usize>, S: Iterator<Item = usize>>(
    states: usize,
    targets: impl Fn(usize) -> T,
    sources: impl Fn(usize) -> S,
) -> Result<Vec<usize>> {
    // The last state from which a backward search has to start anew lies in a closed class.
    let (mut seen, mut root) = (vec![false; states], 0);
    for state in 0..states {
        if !seen[state] {
            root = state;
            depth_first(state, &sources, &mut seen, |_| ());
        }
    }
    if root > 0 {
        seen = reachable(states, root, &sources);
    }
    if let Some(apart) = seen.iter().position(|&reaches_root| !reaches_root) {
        return Err(Reason::Reducible.error(format!(
            "the chain is reducible (state {apart} never leads to state {root}, nor back), so it has no single \
             stationary distribution"
        )));
    }
    let inside = reachable(states, root, targets);
    Ok((0..states).filter(|&state| inside[state]).collect())
}
