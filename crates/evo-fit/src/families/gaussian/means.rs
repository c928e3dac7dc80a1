//! The types' means.

use std::ops::{Index, IndexMut};
use std::slice::{ChunksExact, ChunksExactMut};
use std::sync::OnceLock;

/// They lie in one piece of memory, which a search copies in each step. Lists are made only for those who ask.
#[derive(Debug)]
pub struct Means {
    types: usize,
    columns: usize,
    values: Vec<f64>,
    lists: OnceLock<Vec<Vec<f64>>>,
}

impl Means {
    /// Takes means of this many columns.
    pub fn new<'a>(columns: usize, means: impl ExactSizeIterator<Item = &'a [f64]>) -> Self {
        let types = means.len();
        let mut values = Vec::with_capacity(types * columns);
        means.for_each(|mean| values.extend_from_slice(mean));
        Self { types, columns, values, lists: OnceLock::new() }
    }

    pub fn types(&self) -> usize {
        self.types
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    pub fn iter(&self) -> ChunksExact<'_, f64> {
        self.values.chunks_exact(self.columns)
    }

    pub fn iter_mut(&mut self) -> ChunksExactMut<'_, f64> {
        self.lists.take();
        self.values.chunks_exact_mut(self.columns)
    }

    pub fn lists(&self) -> &[Vec<f64>] {
        self.lists.get_or_init(|| self.iter().map(Vec::from).collect())
    }
}

impl Clone for Means {
    fn clone(&self) -> Self {
        Self { values: self.values.clone(), lists: OnceLock::new(), ..*self }
    }
}

impl PartialEq for Means {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl Index<usize> for Means {
    type Output = [f64];

    fn index(&self, index: usize) -> &[f64] {
        &self.values[index * self.columns..][..self.columns]
    }
}

impl IndexMut<usize> for Means {
    fn index_mut(&mut self, index: usize) -> &mut [f64] {
        self.lists.take();
        &mut self.values[index * self.columns..][..self.columns]
    }
}
