//! Rows in groups.

use std::hash::Hash;

use foldhash::HashMap;

/// The group of each row, numbered from 0 in the order of first sight.
#[derive(Clone)]
pub(super) struct Units {
    pub of_row: Vec<usize>,
    pub count: usize,
}

impl Units {
    fn number<Key: Hash + Eq>(keys: impl Iterator<Item = Key>) -> Self {
        let mut known = HashMap::default();
        let number = |key| {
            let next = known.len();
            *known.entry(key).or_insert(next)
        };
        Self { of_row: keys.map(number).collect(), count: known.len() }
    }

    pub fn of(labels: &[f64]) -> Self {
        Self::number(labels.iter().map(key))
    }

    /// The units that these labels mark within each of these.
    pub fn divided(&self, labels: &[f64]) -> Self {
        Self::number(self.of_row.iter().zip(labels.iter().map(key)))
    }

    /// The unit of `outer` in which each of these lies, if each lies in just one.
    pub fn within(&self, outer: &Self) -> Option<Self> {
        let mut around = vec![None; self.count];
        for (&own, &theirs) in self.of_row.iter().zip(&outer.of_row) {
            if *around[own].get_or_insert(theirs) != theirs {
                return None;
            }
        }
        Some(Self { of_row: around.into_iter().flatten().collect(), count: outer.count })
    }

    /// The sum of the values in each unit.
    pub fn totals(&self, values: &[f64]) -> Vec<f64> {
        let mut totals = vec![0.0; self.count];
        self.of_row.iter().zip(values).for_each(|(&unit, value)| totals[unit] += value);
        totals
    }
}

/// Adding 0 turns -0 into 0.
fn key(label: &f64) -> u64 {
    (label + 0.0).to_bits()
}
