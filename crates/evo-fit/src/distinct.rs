//! Equal rows as one row with a weight, so that a fit visits it once.

use std::borrow::Cow;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::hash::{Hash, Hasher};

use evo_core::{Observations, Result};

/// If most of this many rows differ, the rest are not looked at.
const TRIAL_ROWS: usize = 4096;

struct Row<'a>(&'a Observations, usize);

impl Row<'_> {
    fn bits(&self) -> impl Iterator<Item = u64> {
        let Self(data, row) = *self;
        let columns = (0..data.columns()).map(|column| data.column(column));
        let predictors = (0..data.predictors()).map(|index| data.predictor(index));
        columns.chain(predictors).map(move |values| values[row].to_bits())
    }
}

impl Hash for Row<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.bits().for_each(|bits| hasher.write_u64(bits));
    }
}

impl PartialEq for Row<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.bits().eq(other.bits())
    }
}

impl Eq for Row<'_> {}

/// The distinct rows in their order, each with its total weight, if that at least halves them.
pub fn distinct_rows(data: &Observations) -> Result<Cow<'_, Observations>> {
    let mut places = HashMap::with_hasher(foldhash::fast::RandomState::default());
    let (mut firsts, mut weights) = (Vec::new(), Vec::new());
    for row in 0..data.rows() {
        match places.entry(Row(data, row)) {
            Entry::Occupied(place) => weights[*place.get()] += data.weight(row),
            Entry::Vacant(place) => {
                place.insert(firsts.len());
                firsts.push(row..row + 1);
                weights.push(data.weight(row));
            }
        }
        let is_hopeless = row == TRIAL_ROWS && 10 * firsts.len() > 9 * row;
        if is_hopeless || 2 * firsts.len() > data.rows() {
            return Ok(Cow::Borrowed(data));
        }
    }
    Ok(Cow::Owned(data.subsample(&firsts)?.with_weights(weights)?))
}
