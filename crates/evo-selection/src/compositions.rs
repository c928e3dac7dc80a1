use statrs::function::factorial::ln_factorial;

/// Every way to share the individuals among the types, by falling count of each type in turn.
///
/// One replacement changes the count of type 0 by at most 1, so it never leads far in this order.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Compositions {
    pub types: usize,
    pub counts: Vec<u32>,
    /// Entry (k, n): the ways to share fewer than n individuals among k + 1 types.
    fewer: Vec<Vec<usize>>,
}

impl Compositions {
    /// How many there are. It saturates.
    pub fn count(types: usize, size: usize) -> usize {
        (1..types).fold(1.0, |ways, k| ways * (size + k) as f64 / k as f64).round() as usize
    }

    /// The caller has checked that they are not too many.
    pub fn new(types: usize, size: usize) -> Self {
        let total = Self::count(types, size);
        let mut fewer: Vec<Vec<usize>> = Vec::new();
        for _ in 1..types {
            let exactly = |n: usize| fewer.last().map_or(1, |row| row[n + 1]);
            let mut row = vec![0];
            (0..=size).for_each(|n| row.push(row[n] + exactly(n)));
            fewer.push(row);
        }
        let (mut counts, mut current) = (Vec::with_capacity(total * types), vec![0; types]);
        current[0] = size as u32;
        loop {
            counts.extend_from_slice(&current);
            let Some(giver) = current[..types - 1].iter().rposition(|&count| count > 0) else {
                return Self { types, counts, fewer };
            };
            current[giver] -= 1;
            current[giver + 1] = std::mem::take(&mut current[types - 1]) + 1;
        }
    }

    pub fn iter(&self) -> std::slice::Chunks<'_, u32> {
        self.counts.chunks(self.types)
    }

    pub fn rank(&self, counts: &[u32]) -> usize {
        let mut later = 0;
        let before = |(&count, fewer): (&u32, &Vec<usize>)| {
            later += count as usize;
            fewer[later]
        };
        counts.iter().rev().zip(&self.fewer).map(before).sum()
    }

    /// The log of each composition's multinomial coefficient.
    pub fn log_orderings(&self, size: usize) -> Vec<f64> {
        let repeats = |counts: &[u32]| counts.iter().map(|&n| ln_factorial(n.into())).sum::<f64>();
        self.counts
            .chunks(self.types)
            .map(|counts| ln_factorial(size as u64) - repeats(counts))
            .collect()
    }
}
