//! `--every`: the generations that a result keeps.

use anyhow::{Result, anyhow, ensure};

use crate::input::Document;
use crate::session::Format;

/// The numbers that are kept for people, who see only a table's ends and a picture.
const NUMBERS_FOR_PEOPLE: usize = 1 << 22;

/// Keeps every so many generations, and the last.
#[derive(Clone, Copy)]
pub struct Thinning(pub usize);

/// What a run would keep.
pub struct Bulk {
    pub generations: usize,
    /// The numbers of one generation.
    pub width: usize,
    /// The most numbers in all.
    pub limit: usize,
}

impl Thinning {
    /// Keeps all, unless `--every` is given.
    pub fn new(every: Option<usize>) -> Self {
        Self(every.unwrap_or(1))
    }

    /// The same, but a long run is thinned for people, and one past its limit is refused.
    pub fn of_run(
        Bulk { generations, width, limit }: Bulk,
        every: Option<usize>,
        format: Format,
        document: &Document,
    ) -> Result<Self> {
        let within = |numbers: usize| {
            let rows_after_start = (numbers / width.max(1)).saturating_sub(1);
            generations.div_ceil(rows_after_start.max(1)).max(1)
        };
        let thinning =
            Self::new(every.or((format == Format::Table).then(|| within(NUMBERS_FOR_PEOPLE))));
        let numbers = thinning.rows(generations).saturating_mul(width);
        let refusal = |advice: String| {
            let name = document.name();
            anyhow!(
                "{name}: the result would hold {numbers} numbers, and the limit is {limit}; {advice}"
            )
        };
        ensure!(
            width <= limit / 2,
            refusal("even the first and last generations are too large".into())
        );
        ensure!(
            numbers <= limit,
            refusal(format!("keep fewer generations, with --every {}", within(limit)))
        );
        Ok(thinning)
    }

    /// The rows that are kept of a run, with its start.
    pub fn rows(self, generations: usize) -> usize {
        generations.div_ceil(self.0) + 1
    }

    pub fn keeps(self, generation: usize, last: usize) -> bool {
        generation.is_multiple_of(self.0) || generation == last
    }

    /// The first item is generation `first`.
    pub fn keep<T>(
        self,
        first: usize,
        all: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
    ) -> Vec<T> {
        let all = all.into_iter();
        let last = (first + all.len()).saturating_sub(1);
        all.zip(first..)
            .filter_map(|(item, generation)| self.keeps(generation, last).then_some(item))
            .collect()
    }

    /// The numbers of the generations that are kept, from `first` to `last`.
    pub fn generations(self, first: usize, last: usize) -> Vec<usize> {
        self.keep(first, first..last + 1)
    }
}
