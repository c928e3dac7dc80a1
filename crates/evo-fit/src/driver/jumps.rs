//! Guesses at where EM is heading, from the steps that it has taken. The caller keeps one only if it is better.

use std::collections::VecDeque;

use evo_core::Result;
use nalgebra::{DMatrix, DVector};

use crate::policy::*;
use crate::{Coordinates, Frozen, Parameters};

/// The latest EM steps, oldest first.
#[derive(Default)]
pub struct Trail {
    /// Where each step ended, and how it moved. A probability of 0 does not move.
    steps: VecDeque<(DVector<f64>, DVector<f64>)>,
    /// Where the next step starts, which is the end of the latest unless there has been a jump.
    end: Coordinates,
}

impl Trail {
    pub fn jump_to(&mut self, model: &mut impl Parameters, frozen: &Frozen) -> Result<()> {
        self.end.read(model, frozen)
    }

    pub fn step_to(&mut self, model: &mut impl Parameters, frozen: &Frozen) -> Result<()> {
        if self.steps.len() == REMEMBERED_STEPS {
            self.steps.pop_front();
        }
        let mut motion = DVector::from_column_slice(&self.end.values);
        self.end.read(model, frozen)?;
        let end = DVector::from_column_slice(&self.end.values);
        motion.zip_apply(&end, |from, to| *from = difference(to, *from));
        self.steps.push_back((end, motion));
        Ok(())
    }

    /// Varadhan and Roland's SQUAREM along the last two steps, which follow each other, and its length in EM steps.
    ///
    /// It gives nothing where EM is fast by itself.
    pub fn squarem(&self, longest: f64) -> Option<(Vec<f64>, f64)> {
        let speed = &self.steps.get(self.steps.len().checked_sub(2)?)?.1;
        let bend = &self.steps.back()?.1 - speed;
        let length = (self.length(speed) / self.length(&bend)).min(longest);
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
            earlier.clone().map(|(_, other)| self.scaled(other - motion)).collect();
        let mut gram =
            DMatrix::from_fn(changes.len(), changes.len(), |i, j| changes[i].dot(&changes[j]));
        gram.set_diagonal(&(gram.diagonal() * (1.0 + 1e-10)));
        let motion = self.scaled(motion.clone());
        let blend = gram
            .cholesky()?
            .solve(&DVector::from_fn(changes.len(), |i, _| -changes[i].dot(&motion)));
        let mut jump = DVector::zeros(end.len());
        for ((other, _), &share) in earlier.zip(&blend) {
            jump.zip_zip_apply(other, end, |sum, other, end| {
                *sum += difference(other, end) * share
            });
        }
        (!changes.is_empty()).then(|| self.beyond_end(jump))
    }

    fn scaled(&self, mut motion: DVector<f64>) -> DVector<f64> {
        motion.iter_mut().zip(&self.end.scales).for_each(|(value, scale)| *value /= scale);
        motion
    }

    fn length(&self, motion: &DVector<f64>) -> f64 {
        let scaled = motion.iter().zip(&self.end.scales).map(|(value, scale)| value / scale);
        scaled.map(|value| value * value).sum::<f64>().sqrt()
    }

    fn beyond_end(&self, jump: DVector<f64>) -> Vec<f64> {
        let limit = |is_log: bool| if is_log { LONGEST_LOG_JUMP } else { f64::INFINITY };
        let moves =
            jump.iter().zip(&self.end.logs).map(|(by, &log)| by.clamp(-limit(log), limit(log)));
        moves.zip(&self.end.values).map(|(by, from)| from + by).collect()
    }
}

fn difference(a: f64, b: f64) -> f64 {
    if (a - b).is_finite() { a - b } else { 0.0 }
}
