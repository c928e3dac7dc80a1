//! A proof that pieces decoded from guesses join into the best path.
//!
//! Where a state cannot be reached again, its score depends on the whole past, so pieces never agree and would run
//! in turn. But they need not agree. At each joint, take the scores that arrive less those that the next piece
//! assumed. The pieces' best scores, plus the largest such difference at each joint, bound every path from above.
//! So if the path crosses each joint in a state with the largest difference, it meets that bound.

use evo_core::parallel;
use evo_core::simd::LANES;

use super::Decoder;
use crate::engine::{Direction, Ends, Span};

/// A span's score, with the predictions and the states at its boundaries.
struct Piece {
    score: f64,
    predictions: [Option<Vec<f64>>; 2],
    states: [Option<usize>; 2],
}

impl Decoder<'_> {
    /// As [`Self::decode`], or nothing if the shortcut is of no use or its proof fails.
    pub(super) fn try_shortcut(&self, states: &mut [usize]) -> Option<f64> {
        if self.chain.may_forget {
            return None;
        }
        let jobs = self.spans.iter().zip(Span::split(&self.spans, 1, states));
        let pieces = parallel::map(jobs, |(span, path)| {
            [2, LANES].into_iter().find_map(|passes| self.piece(span, passes, path))
        });
        let pieces: Vec<Piece> = pieces.into_iter().collect::<Option<_>>()?;
        let joints = pieces.array_windows().map(|[earlier, later]| {
            match (&earlier.predictions[1], &later.predictions[0], later.states[0]) {
                _ if earlier.states[1] != later.states[0] => None,
                (Some(arriving), Some(assumed), Some(state)) => joint(arriving, assumed, state),
                _ => Some(0.0),
            }
        });
        pieces.iter().map(|piece| Some(piece.score)).chain(joints).sum()
    }

    fn piece(&self, span: &Span, passes: usize, path: &mut [usize]) -> Option<Piece> {
        let window = self.sweep(span, Ends::default(), true, passes).ok()?;
        let (state_at, mut score) = (self.trace(&window, path), window.evidence);
        let lane_ends = window.message(Direction::Forward, window.steps);
        for (lane, row) in window.rows_at(0).into_iter().enumerate() {
            let starts_afresh = window.restarts(Direction::Forward, 0) >> lane & 1 == 1;
            if !starts_afresh && span.rows.start < row && row <= span.rows.end {
                let assumed = window.logs_at(Direction::Forward, row);
                score += joint(&window.lane_logs(lane_ends, row - 1), &assumed, state_at(row))?;
            }
        }
        let states = span.boundaries().map(|row| row.map(&state_at));
        Some(Piece { score, predictions: window.forward_seams().forward, states })
    }
}

/// What a path gains by crossing in this state, unless it would gain more in another.
fn joint(arriving: &[f64], assumed: &[f64], state: usize) -> Option<f64> {
    let gain = arriving[state] - assumed[state];
    let gains_no_more = |(&arriving, &assumed): (&f64, &f64)| {
        let rounding = 1e-13 * (1.0 + arriving.abs());
        arriving == f64::NEG_INFINITY || arriving - assumed <= gain + rounding
    };
    (gain.is_finite() && arriving.iter().zip(assumed).all(gains_no_more)).then_some(gain)
}

#[cfg(test)]
mod tests {
    use evo_core::{Observations, Simplex, StochasticMatrix};
    use evo_fit::Gaussian;
    use rand::RngExt;

    use super::*;
    use crate::Hmm;

    #[test]
    fn what_it_proves_is_the_best_path() {
        let (mut rng, mut proved) = (evo_core::random::stream(0, 0), 0);
        for round in 0..40 {
            let rows = [[0.999, 0.001, 0.0], [0.0, 0.99, 0.01], [0.0, 0.0, 1.0]];
            let model = Hmm::new(
                Simplex::uniform(3).unwrap(),
                StochasticMatrix::new(&rows).unwrap(),
                Gaussian::univariate(&[0.0, 1.0, 2.0], &[1.0; 3]).unwrap(),
            );
            // In odd rounds the data also go back, which the model cannot, so the far past matters.
            let mut levels: Vec<u8> = (0..6).map(|_| rng.random_range(0..3)).collect();
            if round % 2 == 0 {
                levels.sort_unstable();
            }
            let value = |row: usize| f64::from(levels[row / 3001]) + rng.random_range(-1.5..1.5);
            let data = Observations::from_series((0..18_000).map(value).collect::<Vec<_>>());
            let lengths = if round % 3 == 0 { &[11_000, 7000][..] } else { &[18_000] };
            let (model, data) = (model.unwrap(), data.unwrap().with_lengths(lengths).unwrap());
            let chain = model.chain(&data).unwrap();
            let (decoder, mut exact, mut quick) =
                (Decoder::new(&chain), vec![0; 18_000], vec![0; 18_000]);
            let best = decoder.decode(&mut exact).unwrap();
            if let Some(score) = decoder.try_shortcut(&mut quick) {
                assert!((score / best - 1.0).abs() < 1e-12 && quick == exact, "round {round}");
                proved += 1;
            }
        }
        assert!((20..35).contains(&proved), "{proved}");
    }
}
