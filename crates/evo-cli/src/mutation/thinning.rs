//! `--every`: the generations that a result keeps.

use crate::simulate::SimulateArgs;

#[derive(Clone, Copy)]
pub struct Thinning(usize);

impl Thinning {
    pub fn new(args: &SimulateArgs) -> Self {
        Self(args.every.map_or(1, usize::from))
    }

    /// Keeps every so many generations, and the last. The first item is generation `first`.
    pub fn keep<T>(
        self,
        first: usize,
        all: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
    ) -> Vec<T> {
        let all = all.into_iter();
        let end = first + all.len();
        let is_kept =
            |generation: usize| generation.is_multiple_of(self.0) || generation + 1 == end;
        all.zip(first..)
            .filter_map(|(item, generation)| is_kept(generation).then_some(item))
            .collect()
    }

    /// The numbers of the generations that are kept, from `first` to `last`.
    pub fn generations(self, first: usize, last: usize) -> Vec<usize> {
        self.keep(first, first..last + 1)
    }
}
