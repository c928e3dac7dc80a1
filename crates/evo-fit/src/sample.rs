use evo_core::{Error, Observations, Result, parallel, random};

use crate::{Family, Schedule};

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
        Schedule::default().check(family.predictors(), family.columns())?;
        let columns = family.columns();
        Error::check_size("cells to sample", rows.saturating_mul(columns), Self::MAX_CELLS)?;
        let rng = &mut random::stream(seed, 0);
        let mut types = vec![0; rows];
        let mut values = vec![0.0; rows * columns];
        let mut parts: Vec<_> =
            values.chunks_mut(rows).map(|column| column.chunks_mut(CHUNK)).collect();
        let mut highest = 0;
        let jobs = types.chunks_mut(CHUNK).map(|types| {
            for index in types.iter_mut() {
                *index = next_type(rng);
                highest = highest.max(*index);
            }
            let types = if highest < family.types() { &*types } else { &[] };
            (types, parts.iter_mut().filter_map(Iterator::next).collect::<Vec<_>>())
        });
        parallel::for_each_as_made((1..).zip(jobs), |(stream, (types, mut parts))| {
            let (rng, mut cells) = (&mut random::stream(seed, stream), vec![0.0; columns]);
            for (row, &index) in types.iter().enumerate() {
                family.sample(index, rng, &mut cells);
                parts.iter_mut().zip(&cells).for_each(|(part, &cell)| part[row] = cell);
            }
        });
        Error::check_index("a type", highest, family.types())?;
        Ok(Self { observations: Observations::from_column_major(values, columns)?, types })
    }

    /// Draws a sequence of each length, with the predictors of its schedule. The observations hold those too.
    ///
    /// `next_type` gets the type of the row before, and the row's predictors.
    pub fn draw_scheduled(
        family: &dyn Family,
        sequences: &[(usize, &Schedule)],
        seed: u64,
        next_type: impl Fn(Option<usize>, &[f64], &mut random::Random) -> Result<usize> + Sync,
    ) -> Result<Self> {
        let (columns, lengths) =
            (family.columns(), Vec::from_iter(sequences.iter().map(|&(rows, _)| rows)));
        let width = sequences.first().map_or(0, |(_, schedule)| schedule.width());
        let rows = lengths.iter().copied().fold(0, usize::saturating_add);
        Error::check_size(
            "cells to sample",
            rows.saturating_mul(columns + width),
            Self::MAX_CELLS,
        )?;
        let draw = |(stream, &(rows, schedule)): (u64, &(usize, &Schedule))| {
            schedule.check(family.predictors(), columns)?;
            Error::check_shape("the number of predictors", width, schedule.width())?;
            let rng = &mut random::stream(seed, stream);
            let (mut types, mut cells, mut predictors) = (Vec::new(), Vec::new(), Vec::new());
            for step in 0..rows {
                let row = schedule.at(step, &cells, columns)?;
                let index = next_type(types.last().copied(), &row, rng)?;
                Error::check_index("a type", index, family.types())?;
                cells.resize((step + 1) * columns, 0.0);
                family.at(&row).as_deref().unwrap_or(family).sample(
                    index,
                    rng,
                    &mut cells[step * columns..],
                );
                types.push(index);
                predictors.extend(row);
            }
            Ok((types, [cells, predictors]))
        };
        let parts: Vec<_> =
            parallel::map((0..).zip(sequences), draw).into_iter().collect::<Result<_>>()?;
        let column = |table: usize, width: usize, column: usize| -> Vec<f64> {
            parts
                .iter()
                .flat_map(|(_, rows)| rows[table].iter().skip(column).step_by(width))
                .copied()
                .collect()
        };
        let values = (0..columns).flat_map(|index| column(0, columns, index)).collect();
        let observations =
            Observations::from_column_major(values, columns)?.with_lengths(&lengths)?;
        let observations = observations
            .with_predictors((0..width).map(|index| column(1, width, index)).collect())?;
        Ok(Self { observations, types: parts.into_iter().flat_map(|(types, _)| types).collect() })
    }
}
