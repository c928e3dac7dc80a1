//! Individuals pooled on a fine grid of their traits, so that a smooth costs one pass over them.

use crate::Individuals;

/// The individuals of one cell.
#[derive(Clone)]
pub(super) struct Bin {
    /// Their mean traits, as shares of each trait's range.
    pub place: Vec<f64>,
    pub count: f64,
    /// Their mean fitness, and its mean square.
    pub fitness: f64,
    pub square: f64,
}

impl Bin {
    fn empty(traits: usize) -> Self {
        Self { place: vec![0.0; traits], count: 0.0, fitness: 0.0, square: 0.0 }
    }

    fn add(&mut self, count: f64, place: &[f64], fitness: f64, square: f64) {
        self.count += count;
        let share = count / self.count;
        self.place.iter_mut().zip(place).for_each(|(mean, new)| *mean += share * (new - *mean));
        self.fitness += share * (fitness - self.fitness);
        self.square += share * (square - self.square);
    }
}

/// The cells that hold someone.
pub(super) struct Bins {
    pub bins: Vec<Bin>,
    ranges: Vec<[f64; 2]>,
}

impl Bins {
    /// Nothing if a trait does not vary.
    pub fn of(individuals: &Individuals, traits: &[&[f64]], per_trait: usize) -> Option<Self> {
        let shares = individuals.population();
        let rows = || (0..shares.len()).filter(|&row| shares[row] > 0.0);
        let range = |values: &&[f64]| {
            let widen =
                |[low, high]: [f64; 2], row: usize| [low.min(values[row]), high.max(values[row])];
            Some(rows().fold([f64::MAX, f64::MIN], widen)).filter(|[low, high]| low < high)
        };
        let ranges: Vec<[f64; 2]> = traits.iter().map(range).collect::<Option<_>>()?;
        let mut bins = vec![Bin::empty(traits.len()); per_trait.pow(traits.len() as u32)];
        let mut place = vec![0.0; traits.len()];
        for row in rows() {
            let mut cell = 0;
            for ((place, values), [low, high]) in place.iter_mut().zip(traits).zip(&ranges) {
                *place = (values[row] - low) / (high - low);
                cell = cell * per_trait + ((*place * per_trait as f64) as usize).min(per_trait - 1);
            }
            let fitness = individuals.columns.fitness[row];
            bins[cell].add(
                shares[row] * individuals.sample_size(),
                &place,
                fitness,
                fitness * fitness,
            );
        }
        bins.retain(|bin| bin.count > 0.0);
        Some(Self { bins, ranges })
    }

    /// The value of a trait at this share of its range.
    pub fn value(&self, index: usize, place: f64) -> f64 {
        let [low, high] = self.ranges[index];
        low + place * (high - low)
    }

    /// Runs of neighbours, each with about the same number of individuals.
    pub fn pooled(&self, groups: usize) -> Vec<Bin> {
        let total: f64 = self.bins.iter().map(|bin| bin.count).sum();
        let mut pooled = vec![Bin::empty(self.ranges.len()); groups];
        let mut before = 0.0;
        for bin in &self.bins {
            let group = ((before + bin.count / 2.0) / total * groups as f64) as usize;
            pooled[group.min(groups - 1)].add(bin.count, &bin.place, bin.fitness, bin.square);
            before += bin.count;
        }
        pooled.retain(|group| group.count > 0.0);
        pooled
    }
}
