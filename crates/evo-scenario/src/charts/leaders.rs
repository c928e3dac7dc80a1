//! The few types that people are shown, of however many.

use evo_report::Row;
use evo_report::plot::{COLOURS, Figure, Mark};

use crate::sections::TypeNames;

/// The types that become most frequent at some time, in their own order.
#[derive(Clone)]
pub struct Leaders {
    pub types: Vec<usize>,
    pub names: Vec<String>,
    has_others: bool,
}

impl Leaders {
    pub fn of<'a>(names: &TypeNames, populations: impl Iterator<Item = &'a [f64]>) -> Self {
        let (mut peaks, mut last) = (vec![0.0f64; names.len()], &[][..]);
        for shares in populations {
            peaks.iter_mut().zip(shares).for_each(|(peak, &share)| *peak = peak.max(share));
            last = shares;
        }
        // Many types have their peak at an equal start, so the end breaks ties.
        let (rank, mut types) = (|own: usize| (peaks[own], last.get(own)), Vec::new());
        for own in 0..names.len() {
            types.insert(types.partition_point(|&other| rank(other) >= rank(own)), own);
            types.truncate(COLOURS);
        }
        types.sort_unstable();
        let has_others = types.len() < names.len();
        Self { names: types.iter().map(|&own| names.get(own)).collect(), types, has_others }
    }

    /// The title of a table of them, which says so if other types are left out.
    pub fn title(&self, title: &str) -> String {
        match self.has_others {
            true => format!("{title}: the {} types that become most frequent", self.types.len()),
            false => title.into(),
        }
    }

    /// Adds their shares of a population to a row.
    pub fn write(&self, population: &[f64], row: &mut Row) {
        self.types.iter().fold(row, |row, &own| row.number(population[own]));
    }

    /// A band for each, and a last one for all others. `population(i)` is that at `x[i]`.
    pub fn stack<'a>(&self, x: &[f64], population: impl Fn(usize) -> &'a [f64]) -> Mark {
        Mark::stack(x, self.types.len() + usize::from(self.has_others), |row, band| {
            let share = |&own: &usize| population(row)[own];
            let others = || 1.0 - self.types.iter().map(share).sum::<f64>();
            self.types.get(band).map_or_else(others, share)
        })
    }

    /// Gives a figure of stacks its legend.
    pub fn name_bands(&self, figure: Figure) -> Figure {
        let figure = figure.types(&self.names);
        if self.has_others { figure.and_all_others() } else { figure }
    }
}
