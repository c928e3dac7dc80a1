//! The generations that a result keeps.

use evo_report::Format;
use evo_text::{Error, Result, error, option};

use crate::setting::{RunOptions, Setting};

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
    /// Keeps all, unless the option `every` is given.
    pub fn new(setting: &Setting) -> Self {
        Self(setting.options.every.unwrap_or(1))
    }

    /// The same, but a long run is thinned for people, and one past its limit is refused.
    pub fn of_run(Bulk { generations, width, limit }: Bulk, setting: &Setting) -> Result<Self> {
        let RunOptions { every, format, .. } = setting.options;
        let within = |numbers: usize| {
            let rows_after_start = (numbers / width.max(1)).saturating_sub(1);
            generations.div_ceil(rows_after_start.max(1)).max(1)
        };
        let thinning = Self(
            every.or((format == Format::Table).then(|| within(NUMBERS_FOR_PEOPLE))).unwrap_or(1),
        );
        let numbers = thinning.rows(generations).saturating_mul(width);
        let advice = match numbers {
            _ if width > limit / 2 => "even the first and last generations are too large".into(),
            _ if numbers <= limit => {
                let room = evo_core::Error::check_memory("the result", size_of::<f64>() * numbers);
                return room
                    .map(|()| thinning)
                    .map_err(|error| Error::from(error).at(setting.document));
            }
            _ => format!(
                "keep fewer generations, with {}",
                option("every").set_to(&within(limit).to_string())
            ),
        };
        Err(error!(
            Limit,
            "the result would hold {numbers} numbers, and the limit is {limit}; {advice}"
        )
        .at(setting.document))
    }

    /// The same for a run that keeps `width` numbers of traits for a generation.
    pub fn of_traits(generations: usize, width: usize, setting: &Setting) -> Result<Self> {
        const MAX_GENERATIONS: usize = 10_000_000;
        const MAX_KEPT_NUMBERS: usize = 10_000_000;
        setting.at(
            "generations",
            evo_core::Error::check_size("generations", generations, MAX_GENERATIONS),
        )?;
        Self::of_run(Bulk { generations, width, limit: MAX_KEPT_NUMBERS }, setting)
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
