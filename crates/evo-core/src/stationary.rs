//! The long-run distribution of a Markov chain, by Grassmann, Taksar and Heyman's elimination.

use crate::{Error, Result, Simplex, StochasticMatrix};

impl StochasticMatrix {
    /// The distribution that mutation leaves unchanged. Nothing is subtracted, so no probability comes out negative.
    ///
    /// Types that the chain leaves for good get 0. A chain with several closed classes has no single
    /// answer, and that is an error.
    pub fn stationary(&self) -> Result<Simplex> {
        self.check_square()?;
        let class = self.closed_class()?;
        let mut rows: Vec<Vec<f64>> =
            class.iter().map(|&from| class.iter().map(|&to| self[from][to]).collect()).collect();
        for last in (1..class.len()).rev() {
            let (kept, rest) = rows.split_at_mut(last);
            let exits = &rest[0][..last];
            let leaving: f64 = exits.iter().sum();
            for row in kept {
                row[last] /= leaving;
                let through = row[last];
                row.iter_mut().zip(exits).for_each(|(entry, exit)| *entry += through * exit);
            }
        }
        let mut weights = vec![0.0; self.columns()];
        weights[class[0]] = 1.0;
        for to in 1..class.len() {
            weights[class[to]] = (0..to).map(|from| weights[class[from]] * rows[from][to]).sum();
        }
        Simplex::from_weights(weights)
    }

    /// Whether every type can, in time, mutate into every other.
    pub fn is_irreducible(&self) -> bool {
        self.check_square().is_ok()
            && self.closed_class().is_ok_and(|class| class.len() == self.columns())
    }

    /// The types of the one closed class.
    fn closed_class(&self) -> Result<Vec<usize>> {
        let types = self.columns();
        let leads_to = |from: usize, to: usize| self[from][to] > 0.0;
        let comes_from = |to: usize, from: usize| leads_to(from, to);
        // The last type from which a backward search has to start anew lies in a closed class.
        let (mut seen, mut root) = (vec![false; types], 0);
        for index in 0..types {
            if !seen[index] {
                root = index;
                mark_reachable(index, &mut seen, comes_from);
            }
        }
        seen.fill(false);
        mark_reachable(root, &mut seen, comes_from);
        if let Some(apart) = seen.iter().position(|&reaches_root| !reaches_root) {
            return Err(Error::unsolvable(format!(
                "the chain is reducible (type {apart} never leads to type {root}, nor back), so it has no single \
                 stationary distribution"
            )));
        }
        seen.fill(false);
        mark_reachable(root, &mut seen, leads_to);
        Ok((0..types).filter(|&index| seen[index]).collect())
    }
}

fn mark_reachable(start: usize, seen: &mut [bool], linked: impl Fn(usize, usize) -> bool) {
    seen[start] = true;
    let mut pending = vec![start];
    while let Some(current) = pending.pop() {
        for (next, seen) in seen.iter_mut().enumerate() {
            if !*seen && linked(current, next) {
                *seen = true;
                pending.push(next);
            }
        }
    }
}
