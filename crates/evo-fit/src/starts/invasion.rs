//! Starts near a good fit: a mutant takes the niche where its invasion fitness is highest, and a resident makes room.

use evo_core::random::{Random, pick};
use evo_core::simd::{add, dot, exp_in_place, ln_in_place};
use evo_core::sorting::SortByNumber;
use evo_core::{Result, Table};
use nalgebra::DVector;
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::partition::random_direction;
use super::{Start, Starts, burst};
use crate::Family;
use crate::policy::*;

/// A fitted population, with each type's share of each row.
pub struct Residents<'s, 'a, F> {
    starts: &'s Starts<'a, F>,
    shares: Table,
    log_means: Vec<f64>,
    sizes: Vec<f64>,
    /// The types, from the one that would be missed least.
    by_usefulness: Vec<usize>,
}

impl<'a, F: Family + Clone> Starts<'a, F> {
    /// `family` has as many types as the starts, or one fewer. Then no resident has to make room.
    pub fn residents(&self, family: &F, sizes: &[f64]) -> Result<Residents<'_, 'a, F>> {
        let (rows, total) = (self.data.rows(), sizes.iter().sum::<f64>());
        let mut shares = Table::new(sizes.len(), rows);
        for (index, logs) in family.log_likelihoods(self.data)?.as_slice().chunks(rows).enumerate()
        {
            let log_abundance = (sizes[index] / total).ln();
            shares.line_mut(index)[..rows].fill(log_abundance);
            add(shares.line_mut(index), logs);
        }
        let mut log_means = vec![0.0; shares.rows()];
        shares.reweight_rows(&vec![1.0; shares.rows()], &mut log_means);
        let loss = |index: usize| {
            let mut logs: Vec<f64> =
                shares.line(index).iter().map(|share| (1.0 - share).max(1e-9)).collect();
            ln_in_place(&mut logs);
            total * (1.0 - sizes[index] / total).ln()
                - dot(&logs, &self.features.weights) * total / self.data.sample_size()
        };
        let mut losses: Vec<(f64, usize)> =
            (0..sizes.len()).map(|index| (loss(index), index)).collect();
        losses.sort_by_number(|&(loss, ..)| loss);
        let by_usefulness = losses.into_iter().map(|(_, index)| index).collect();
        Ok(Residents { starts: self, shares, log_means, sizes: sizes.to_vec(), by_usefulness })
    }
}

impl<'a, F: Family + Clone> Residents<'_, 'a, F> {
    /// The start with this number. Two in three replace the least useful resident.
    pub fn invade(&self, index: usize, rng: &mut Random) -> Result<Start<'a, F>> {
        let residents = self.shares.lines();
        let place = match residents {
            _ if residents < self.starts.types => residents,
            _ if index % 3 != 1 => self.by_usefulness[0],
            _ => {
                let [first, second] = [(); 2].map(|()| rng.random_range(0..residents));
                self.by_usefulness[first.min(second)]
            }
        };
        let hosts: Vec<usize> = (0..residents).filter(|&index| index != place).collect();
        let niches = match index % 6 {
            0 => {
                let chosen: Vec<usize> = hosts.sample(rng, HALVES).copied().collect();
                chosen.into_iter().map(|host| self.half_of(host, rng)).collect()
            }
            1 => (0..BALLS).map(|index| self.ball(index % 2 == 0, rng)).collect(),
            3 => self.crowds(rng),
            5 => (0..HANDFULS).map(|_| self.handful(rng)).collect(),
            // Two types that were fitted as one give a specialist no gain at first, but are likely to be large.
            _ => {
                let sizes: Vec<f64> = hosts.iter().map(|&host| self.sizes[host].powi(2)).collect();
                let host = hosts[pick(&sizes, rng.random::<f64>() * sizes.iter().sum::<f64>())];
                vec![self.half_of(host, rng)]
            }
        };
        self.settle(&self.fittest_niche(niches)?, place)
    }

    pub fn least_useful(&self) -> usize {
        self.by_usefulness[0]
    }

    /// The start in which each type, now of the starts' family, keeps its shares.
    pub fn unchanged(&self) -> Result<Start<'a, F>> {
        self.starts.start_from_shares(|row, index| self.shares.line(index)[row])
    }

    /// For each type of a start in which no resident made room, the resident that had its rows.
    pub fn parents(&self, start: &Start<F>) -> Vec<usize> {
        let residents = self.shares.lines();
        let taken = |index: usize| {
            let rows = self.shares.line(index).iter().zip(&start.labels);
            rows.filter(|&(_, &label)| label == residents).map(|(share, _)| share).sum::<f64>()
        };
        let host = (0..residents).max_by(|&a, &b| taken(a).total_cmp(&taken(b)));
        (0..residents).chain(host).take(self.starts.types).collect()
    }

    /// The start in which a mutant takes the run of neighbouring rows that most needs a type of its own.
    pub fn invade_burst(&self) -> Result<Start<'a, F>> {
        let Starts { data, features, pooled, types } = self.starts;
        let residents = self.shares.lines();
        let baseline = pooled.family.log_likelihoods(data)?;
        let total: f64 = self.sizes.iter().sum();
        let together: Vec<f64> =
            self.log_means.iter().zip(&baseline).map(|(log, base)| log - base).collect();
        let alone = |index: usize| {
            let shares = self.shares.line(index).iter().take(together.len());
            let mut logs: Vec<f64> =
                shares.map(|share| (share * total / self.sizes[index]).max(1e-250)).collect();
            ln_in_place(&mut logs);
            add(&mut logs, &together);
            logs
        };
        let mut niche = vec![0.0; data.rows()];
        niche[burst::find(features, (0..residents).map(alone).chain([together.clone()]))].fill(1.0);
        self.settle(&niche, if residents < *types { residents } else { self.by_usefulness[0] })
    }

    /// The start in which the type at `place` has this share of each row.
    fn settle(&self, niche: &[f64], place: usize) -> Result<Start<'a, F>> {
        let (residents, rows) = (self.shares.lines(), self.starts.data.rows());
        // A row that only the leaver used goes to nobody, and the first E step finds it a home.
        let kept =
            |row: usize| 1.0 - if place < residents { self.shares.line(place)[row] } else { 0.0 };
        let scales: Vec<f64> =
            (0..rows).map(|row| (1.0 - niche[row]) / kept(row).max(1e-9)).collect();
        let share = |row: usize, index: usize| {
            if index == place { niche[row] } else { self.shares.line(index)[row] * scales[row] }
        };
        self.starts.start_from_shares(share)
    }

    /// Of a few sets of rows, the one whose specialist would raise the likelihood most.
    fn fittest_niche(&self, mut niches: Vec<Vec<f64>>) -> Result<Vec<f64>> {
        let Starts { data, features, .. } = self.starts;
        if niches.len() == 1 {
            return Ok(niches.swap_remove(0));
        }
        let (mutants, sizes) =
            self.starts.fit_shares(niches.len(), |row, index| niches[index][row])?;
        let logs = mutants.log_likelihoods(data)?;
        let gain = |index: usize| {
            let abundance = (sizes[index] / features.weights.iter().sum::<f64>() / 2.0)
                .max(FEWEST_MUTANT_ROWS / data.rows() as f64);
            let ratios =
                logs.as_slice()[index * data.rows()..][..data.rows()].iter().zip(&self.log_means);
            let mut terms: Vec<f64> =
                ratios.map(|(log, log_mean)| (log - log_mean).min(500.0)).collect();
            exp_in_place(&mut terms);
            terms.iter_mut().for_each(|ratio| *ratio = 1.0 - abundance + abundance * *ratio);
            ln_in_place(&mut terms);
            dot(&terms, &features.weights)
        };
        let best =
            (0..sizes.len()).map(|index| (gain(index), index)).max_by(|a, b| a.0.total_cmp(&b.0));
        Ok(niches.swap_remove(best.map_or(0, |(_, index)| index)))
    }

    /// The rows near one row, which is badly served by the residents if `neglected`.
    fn ball(&self, neglected: bool, rng: &mut Random) -> Vec<f64> {
        let features = &self.starts.features;
        let rows = features.rows();
        let count = if neglected { 1 + rows / ROWS_PER_DRAW } else { 1 };
        let draws = (0..count).map(|_| rng.random_range(0..rows));
        let centre =
            draws.min_by(|&a, &b| self.log_means[a].total_cmp(&self.log_means[b])).unwrap_or(0);
        let fewest = (self.starts.data.columns() + 2) as f64;
        let most = rows as f64 / self.starts.types as f64;
        let members = (fewest * (most / fewest).powf(rng.random())) as usize;
        let distances = features.distances(&features.point(centre));
        let radius =
            *distances.clone().select_nth_unstable_by(members.min(rows - 1), f64::total_cmp).1;
        distances.into_iter().map(|distance| f64::from(distance <= radius)).collect()
    }

    /// At several sizes, the rows that crowd most along one axis against their surroundings: a narrow line.
    fn crowds(&self, rng: &mut Random) -> Vec<Vec<f64>> {
        let features = &self.starts.features;
        let (values, rows) = (features.axis(rng.random_range(0..features.axes())), features.rows());
        let mut order: Vec<usize> = (0..rows).collect();
        order.sort_by_number(|&row| values[row]);
        let width = |first: usize, size: usize| values[order[first + size]] - values[order[first]];
        let crowd = |size: usize| {
            // Against the denser side, or the foot of every slope would pass for a crowd.
            let flank = FLANK * size;
            let contrast = |first: usize| {
                width(first, size) / width(first - flank, flank).min(width(first + size, flank))
            };
            let firsts = (flank..rows - size - flank)
                .step_by(size / 4)
                .map(|first| (contrast(first), first));
            let (_, first) = firsts
                .filter(|&(contrast, _)| contrast > 0.0)
                .min_by(|a, b| a.0.total_cmp(&b.0))?;
            let mut niche = vec![0.0; rows];
            order[first..=first + size].iter().for_each(|&row| niche[row] = 1.0);
            Some(niche)
        };
        let sizes = CROWD_SIZES.into_iter().filter(|size| (2 * FLANK + 1) * size < rows);
        sizes.filter_map(crowd).chain([self.handful(rng)]).collect()
    }

    /// A few rows at random. Their specialist is thin, and may lie along a streak that no ball would fit.
    fn handful(&self, rng: &mut Random) -> Vec<f64> {
        let (data, count) = (self.starts.data, self.starts.data.columns() + rng.random_range(1..4));
        let mut niche = vec![0.0; data.rows()];
        (0..count).for_each(|_| niche[rng.random_range(0..data.rows())] = 1.0);
        niche
    }

    /// A resident's rows on one side of a plane, which lies roughly across its longest axis.
    fn half_of(&self, host: usize, rng: &mut Random) -> Vec<f64> {
        let features = &self.starts.features;
        let shares = &self.shares.line(host)[..features.rows()];
        let weights: Vec<f64> =
            shares.iter().zip(&features.weights).map(|(share, weight)| share * weight).collect();
        let centred = |direction: &[f64]| {
            let positions = features.project(direction);
            let mean = dot(&positions, &weights) / weights.iter().sum::<f64>();
            positions.into_iter().map(|position| position - mean).collect::<Vec<f64>>()
        };
        let mut positions = centred(&random_direction(features.axes(), rng));
        let iterations = POWER_ITERATIONS[rng.random_range(0..POWER_ITERATIONS.len())];
        for _ in 0..iterations {
            let pulls: Vec<f64> = positions.iter().zip(&weights).map(|(at, w)| at * w).collect();
            let direction =
                DVector::from_fn(features.axes(), |axis, _| dot(features.axis(axis), &pulls));
            positions = centred(direction.normalize().as_slice());
        }
        shares
            .iter()
            .zip(positions)
            .map(|(&share, at)| if at > 0.0 { share } else { 0.0 })
            .collect()
    }
}
