//! The pass in logs: one reweight step for each type of collective. It is right for any weights and any zeros.

use evo_core::{Block, LogSimplex, StochasticMatrix, Table};

use super::pass::{Method, Slot};

pub(super) struct Exact {
    compositions: Vec<LogSimplex>,
    counts: Vec<f64>,
    shares: Table,
    log_means: [f64; Block::ROWS],
}

impl Exact {
    pub fn new(compositions: &StochasticMatrix) -> Self {
        Self {
            compositions: compositions.rows().iter().map(|row| row.to_log()).collect(),
            counts: vec![0.0; compositions.rows().len() * compositions.columns()],
            shares: Table::default(),
            log_means: [0.0; Block::ROWS],
        }
    }

    fn select_within(&mut self, collective: usize, log_likelihoods: &Table, weights: &[f64]) {
        self.shares.reshape(log_likelihoods.lines(), log_likelihoods.rows());
        for (index, log_share) in self.compositions[collective].iter().enumerate() {
            let line = self.shares.line_mut(index).iter_mut().zip(log_likelihoods.line(index));
            line.for_each(|(sum, log)| *sum = log_share + log);
        }
        self.shares.reweight_rows(weights, &mut self.log_means[..weights.len()]);
    }
}

impl Method for Exact {
    fn ascend(&mut self, slot: &mut Slot, weights: &[f64], groups: &mut Table, _: &mut [f64]) {
        for collective in 0..self.compositions.len() {
            self.select_within(collective, &slot.types, weights);
            for (group, rows) in slot.segments() {
                let counted = rows.filter(|&row| weights[row] > 0.0);
                groups.line_mut(collective)[group] +=
                    counted.map(|row| weights[row] * self.log_means[row]).sum::<f64>();
            }
        }
    }

    fn descend(&mut self, slot: &mut Slot, weights: &[f64], groups: &Table) {
        let (types, mut shares) = (slot.types.lines(), vec![0.0; weights.len()]);
        let mut posterior = Table::new(types, weights.len());
        for collective in 0..self.compositions.len() {
            for (group, rows) in slot.segments() {
                rows.for_each(|row| shares[row] = weights[row] * groups.line(collective)[group]);
            }
            self.select_within(collective, &slot.types, &shares);
            for (index, count) in self.counts[collective * types..][..types].iter_mut().enumerate()
            {
                let line = self.shares.line(index);
                *count += line.iter().sum::<f64>();
                posterior
                    .line_mut(index)
                    .iter_mut()
                    .zip(line)
                    .for_each(|(sum, share)| *sum += share);
            }
        }
        slot.types = posterior;
    }

    fn finish(self) -> Option<Vec<f64>> {
        Some(self.counts)
    }
}
