use evo_core::{Error, Observations, Result, parallel, random};

use crate::Family;

/// Rows drawn from a model, with the hidden type behind each.
#[derive(Clone, Debug)]
pub struct Sample {
    /// The rows.
    pub observations: Observations,
    /// The type of each row.
    pub types: Vec<usize>,
}

impl Sample {
    /// The most cells in one sample.
    pub const MAX_CELLS: usize = 200_000_000;

    /// Draws `rows` types by `next_type`, and then a row from each.
    pub fn draw(
        family: &(impl Family + ?Sized),
        rows: usize,
        seed: u64,
        mut next_type: impl FnMut(&mut random::Random) -> usize,
    ) -> Result<Self> {
        const CHUNK: usize = 1 << 14;
        let columns = family.columns();
        Error::check_size("cells to sample", rows.saturating_mul(columns), Self::MAX_CELLS)?;
        let rng = &mut random::stream(seed, 0);
        let types: Vec<usize> = (0..rows).map(|_| next_type(rng)).collect();
        types.iter().try_for_each(|&index| Error::check_index("a type", index, family.types()))?;
        let mut values = vec![0.0; rows * columns];
        let mut parts: Vec<_> =
            values.chunks_mut(rows).map(|column| column.chunks_mut(CHUNK)).collect();
        let jobs = types
            .chunks(CHUNK)
            .map(|types| (types, parts.iter_mut().filter_map(Iterator::next).collect::<Vec<_>>()));
        parallel::for_each((1..).zip(jobs), |(stream, (types, mut parts))| {
            let (rng, mut cells) = (&mut random::stream(seed, stream), vec![0.0; columns]);
            for (row, &index) in types.iter().enumerate() {
                family.sample(index, rng, &mut cells);
                parts.iter_mut().zip(&cells).for_each(|(part, &cell)| part[row] = cell);
            }
        });
        Ok(Self { observations: Observations::from_column_major(values, columns)?, types })
    }
}
