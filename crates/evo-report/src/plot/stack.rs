//! Stacked shares, which are averaged as they are gathered, so that a long run is never copied.

use evo_core::parallel::chunks;

use super::Mark;

impl Mark {
    /// A [`Mark::Stack`] of `share(row, type)` at `x[row]`. Far more rows than pixels are averaged in runs.
    pub fn stack(x: &[f64], types: usize, share: impl Fn(usize, usize) -> f64) -> Self {
        const MOST_RUNS: usize = 20_000;
        let run = x.len().div_ceil(MOST_RUNS).max(1);
        let mut shares = vec![vec![0.0; x.len().div_ceil(run)]; types];
        for (place, rows) in chunks(0..x.len(), run).enumerate() {
            for (index, shares) in shares.iter_mut().enumerate() {
                let total: f64 = rows.clone().map(|row| share(row, index).max(0.0)).sum();
                shares[place] = total / rows.len() as f64;
            }
        }
        let mut starts: Vec<f64> = x.iter().copied().step_by(run).collect();
        if let (Some(start), Some(end)) = (starts.last_mut(), x.last()) {
            *start = *end;
        }
        Self::Stack { x: starts, shares }
    }
}

#[test]
fn a_long_stack_keeps_its_ends_and_its_areas() {
    let x = Vec::from_iter((0..100_000).map(f64::from));
    let stack = Mark::stack(&x, 2, |row, index| f64::from((row % 5 == 0) == (index == 0)));
    let Mark::Stack { x, shares } = stack else { panic!("it is no stack") };
    assert_eq!((x.len(), x[0], x[x.len() - 1]), (20_000, 0.0, 99_999.0));
    assert_eq!(shares, [0.2, 0.8].map(|share| vec![share; 20_000]));
}
