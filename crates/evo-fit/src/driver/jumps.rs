//! Guesses at where EM is heading, from the steps that it has taken. The caller keeps one only if it is better.

use std::collections::VecDeque;

use nalgebra::{DMatrix, DVector};

use crate::Coordinates;
use crate::policy::*;

/// The latest EM steps, oldest first.
#[derive(Default)]
pub struct Trail {
    /// Where each step ended, and how it moved. A probability of 0 does not move.
    steps: VecDeque<(DVector<f64>, DVector<f64>)>,
    /// The end of the latest.
    pub end: Coordinates,
}

impl Trail {
    pub fn push(&mut self, from: &[f64], to: Coordinates) {
        if self.steps.len() == REMEMBERED_STEPS {
            self.steps.pop_front();
        }
        let end = DVector::from_column_slice(&to.values);
        let motion = difference(&end, &DVector::from_column_slice(from));
        self.steps.push_back((end, motion));
        self.end = to;
    }

    /// Varadhan and Roland's SQUAREM along the last two steps, which follow each other, and its length in EM steps.
    ///
    /// It gives nothing where EM is fast by itself.
    pub fn squarem(&self, longest: f64) -> Option<(Vec<f64>, f64)> {
        let speed = &self.steps.get(self.steps.len().checked_sub(2)?)?.1;
        let bend = &self.steps.back()?.1 - speed;
        let length = (self.scaled(speed).norm() / self.scaled(&bend).norm()).min(longest);
        (length > SHORTEST_JUMP).then(|| {
            (self.beyond_end((speed * 2.0 + bend * (length + 1.0)) * (length - 1.0)), length)
        })
    }

    /// Anderson's mixing: the blend of the remembered steps whose motions cancel best.
    ///
    /// Near a maximum it follows several slow directions at once, where SQUAREM follows one.
    pub fn anderson(&self) -> Option<Vec<f64>> {
        let (end, motion) = self.steps.back()?;
        let earlier = self.steps.iter().rev().skip(1).take(end.len());
        let changes: Vec<_> =
            earlier.clone().map(|(_, other)| self.scaled(&(other - motion))).collect();
        let mut gram =
            DMatrix::from_fn(changes.len(), changes.len(), |i, j| changes[i].dot(&changes[j]));
        gram.set_diagonal(&(gram.diagonal() * (1.0 + 1e-10)));
        let motion = self.scaled(motion);
        let blend = gram
            .cholesky()?
            .solve(&DVector::from_fn(changes.len(), |i, _| -changes[i].dot(&motion)));
        let moves = earlier.zip(&blend).map(|((other, _), &share)| difference(other, end) * share);
        Some(self.beyond_end(moves.reduce(|sum, part| sum + part)?))
    }

    fn scaled(&self, motion: &DVector<f64>) -> DVector<f64> {
        motion.map_with_location(|index, _, value| value / self.end.scales[index])
    }

    fn beyond_end(&self, jump: DVector<f64>) -> Vec<f64> {
        let limit = |is_log: bool| if is_log { LONGEST_LOG_JUMP } else { f64::INFINITY };
        let moves =
            jump.iter().zip(&self.end.logs).map(|(by, &log)| by.clamp(-limit(log), limit(log)));
        moves.zip(&self.end.values).map(|(by, from)| from + by).collect()
    }
}

fn difference(a: &DVector<f64>, b: &DVector<f64>) -> DVector<f64> {
    a.zip_map(b, |a, b| if (a - b).is_finite() { a - b } else { 0.0 })
}
