//! Which levels each composition may depend on.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use evo_core::{Error, Reason, Result};

use crate::MAX_LEVELS;

/// A directed acyclic graph on the levels. A level's composition depends on its parents alone.
///
/// Read as inference, this is the structure of a Bayesian network.
#[doc(alias("DAG", "Bayesian network", "topology"))]
#[derive(Clone, Debug, PartialEq)]
pub struct Graph {
    parents: Vec<Vec<usize>>,
    /// Each level comes before its parents.
    pub(super) leaves_first: Vec<usize>,
}

impl Graph {
    /// Takes the parents of each level.
    pub fn new(parents: impl Into<Vec<Vec<usize>>>) -> Result<Self> {
        let parents = parents.into();
        let count = parents.len();
        Error::check_size("levels", count, MAX_LEVELS)?;
        let mut children = vec![0usize; count];
        for &parent in parents.iter().flatten() {
            Error::check_index("a parent", parent, count)?;
            children[parent] += 1;
        }
        // Levels with few parents go first, which keeps the tables small as levels are summed out.
        let rank = |level: usize| (Reverse(parents[level].len()), level);
        let mut leaves: BinaryHeap<_> =
            (0..count).filter(|&level| children[level] == 0).map(rank).collect();
        let mut leaves_first = Vec::with_capacity(count);
        while let Some((_, level)) = leaves.pop() {
            leaves_first.push(level);
            for &parent in &parents[level] {
                children[parent] -= 1;
                leaves.extend((children[parent] == 0).then(|| rank(parent)));
            }
        }
        if leaves_first.len() < count {
            return Err(
                Reason::Malformed.error("the parents form a cycle: a level is its own ancestor")
            );
        }
        Ok(Self { parents, leaves_first })
    }

    /// 0 → 1 → 2 → …: a collective has the same make-up in every larger collective.
    pub fn chain(levels: usize) -> Result<Self> {
        Error::check_size("levels", levels, MAX_LEVELS)?;
        Self::new((0..levels).map(|level| Vec::from_iter(level.checked_sub(1))).collect::<Vec<_>>())
    }

    /// 0 ← 1 → 2. It allows the same populations as the chain of three levels.
    pub fn fork() -> Self {
        Self { parents: vec![vec![1], vec![], vec![1]], leaves_first: vec![2, 0, 1] }
    }

    /// 0 → 1 ← 2: pooled over level 1, every outer collective has the same make-up by level 2.
    pub fn collider() -> Self {
        Self { parents: vec![vec![], vec![0, 2], vec![]], leaves_first: vec![1, 2, 0] }
    }

    /// The parents of each level.
    pub fn parents(&self) -> &[Vec<usize>] {
        &self.parents
    }

    /// The parents of a level, and last the level itself.
    pub(super) fn family(&self, level: usize) -> Vec<usize> {
        [&self.parents[level][..], &[level]].concat()
    }
}
