use evo_core::random::Random;
use evo_core::simd::exp_in_place;
use evo_core::{Error, Mutation, Reason, Result};
use rand::RngExt;

use super::{MAX_TYPES, check_probability, fidelity, join_logs};

/// Only the mutations that are listed happen. The other offspring are faithful copies.
#[doc(alias("graph", "network"))]
#[derive(Clone, Debug, PartialEq)]
pub struct Sparse {
    types: usize,
    links: Vec<Link>,
}

/// An entry of the matrix, on its diagonal or off it.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Link {
    ends: [u32; 2],
    probability: f64,
    log_probability: f64,
}

impl Link {
    fn new(parent: usize, offspring: usize, probability: f64) -> Self {
        let ends = [parent as u32, offspring as u32];
        Self { ends, probability, log_probability: probability.ln() }
    }

    /// The source and the target, read `backwards` from offspring to parent or not.
    fn flow(&self, backwards: bool) -> (usize, usize) {
        (self.ends[usize::from(backwards)] as usize, self.ends[usize::from(!backwards)] as usize)
    }
}

impl Sparse {
    /// Takes each mutation as (parent, offspring, probability). The two types differ, and no pair comes twice.
    pub fn new(types: usize, mutations: &[(usize, usize, f64)]) -> Result<Self> {
        Error::check_size("types", types, MAX_TYPES)?;
        let mut totals = vec![0.0; types];
        let mut links = Vec::with_capacity(types + mutations.len());
        for &(parent, offspring, probability) in mutations {
            Error::check_index("a mutation's type", parent.max(offspring), types)?;
            check_probability("the probability of a mutation", probability)?;
            totals[parent] += probability;
            links.push(Link::new(parent, offspring, probability));
        }
        for (parent, total) in totals.into_iter().enumerate() {
            let faithful = fidelity(total, mutations.len().min(types)).ok_or_else(|| {
                Error::value(
                    format!("the probability that type {parent} mutates"),
                    total,
                    "at most 1",
                )
            })?;
            links.push(Link::new(parent, parent, faithful));
        }
        links.sort_by_key(|link| link.ends);
        match links.windows(2).find(|pair| pair[0].ends == pair[1].ends).map(|pair| pair[0].ends) {
            None => Ok(Self { types, links }),
            Some([parent, offspring]) if parent == offspring => Err(Reason::Malformed.error(format!(
                "type {parent} mutates into itself; leave that out, as faithful copies take the rest"
            ))),
            Some([parent, offspring]) => Err(Reason::Duplicate.error(format!(
                "the mutation from type {parent} to type {offspring} is listed twice"
            ))),
        }
    }

    fn apply(&self, values: &mut [f64], backwards: bool) {
        if values.len() != self.types {
            return;
        }
        let before = values.to_vec();
        values.fill(0.0);
        for link in &self.links {
            let (source, target) = link.flow(backwards);
            values[target] += link.probability * before[source];
        }
    }

    /// Distant parts of a graph can be thousands of orders of magnitude apart, so each type gets a scale of its own.
    fn apply_in_logs(&self, logs: &mut [f64], backwards: bool) {
        if logs.len() != self.types {
            return;
        }
        let term = |link: &Link| logs[link.flow(backwards).0] + link.log_probability;
        let mut terms: Vec<f64> = self.links.iter().map(term).collect();
        let targets = self.links.iter().map(|link| link.flow(backwards).1);
        let mut peaks = vec![f64::MIN; self.types];
        terms.iter().zip(targets.clone()).for_each(|(term, to)| peaks[to] = peaks[to].max(*term));
        terms.iter_mut().zip(targets.clone()).for_each(|(term, to)| *term -= peaks[to]);
        exp_in_place(&mut terms);
        logs.fill(0.0);
        terms.iter().zip(targets).for_each(|(term, to)| logs[to] += term);
        join_logs(logs, &peaks);
    }
}

impl Mutation for Sparse {
    fn types(&self) -> usize {
        self.types
    }

    fn mutant(&self, parent: usize, rng: &mut Random) -> usize {
        let first = self.links.partition_point(|link| link.flow(false).0 < parent);
        let mut row = self.links[first..].iter().take_while(|link| link.flow(false).0 == parent);
        let mut point: f64 = rng.random();
        let taken = row.find(|link| {
            point -= link.probability;
            point < 0.0
        });
        taken.map_or(parent, |link| link.flow(false).1)
    }

    fn offspring(&self, abundances: &mut [f64]) {
        self.apply(abundances, false);
    }

    fn expectation(&self, values: &mut [f64]) {
        self.apply(values, true);
    }

    fn offspring_in_logs(&self, log_abundances: &mut [f64]) {
        self.apply_in_logs(log_abundances, false);
    }

    fn expectation_in_logs(&self, log_values: &mut [f64]) {
        self.apply_in_logs(log_values, true);
    }
}
