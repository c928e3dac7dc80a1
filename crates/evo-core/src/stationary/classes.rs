//! Which states a chain stays in.

use crate::{Error, Result};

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
            mark_reachable(state, &mut seen, &sources);
        }
    }
    if root > 0 {
        seen.fill(false);
        mark_reachable(root, &mut seen, &sources);
    }
    if let Some(apart) = seen.iter().position(|&reaches_root| !reaches_root) {
        return Err(Error::unsolvable(format!(
            "the chain is reducible (state {apart} never leads to state {root}, nor back), so it has no single \
             stationary distribution"
        )));
    }
    seen.fill(false);
    mark_reachable(root, &mut seen, targets);
    Ok((0..states).filter(|&state| seen[state]).collect())
}

fn mark_reachable<N: Iterator<Item = usize>>(
    start: usize,
    seen: &mut [bool],
    neighbours: impl Fn(usize) -> N,
) {
    seen[start] = true;
    let mut pending = vec![start];
    while let Some(current) = pending.pop() {
        for next in neighbours(current) {
            if !std::mem::replace(&mut seen[next], true) {
                pending.push(next);
            }
        }
    }
}
