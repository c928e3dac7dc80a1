use std::ops::Range;

use evo_core::random::Random;
use evo_core::{Block, Error, Likelihood, Observations, Reason, Result, Table};

use super::BuiltIn;
use crate::{Collapse, Family, Frozen, Parameters, Support, Visitor};

/// Families side by side, independent given the type. Each block takes the next columns of the observations.
#[derive(Debug)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(try_from = "Vec<BuiltIn>"))]
pub struct Product {
    blocks: Vec<Box<dyn Family>>,
}

impl Product {
    /// Takes blocks that have the same number of types.
    pub fn new(blocks: Vec<Box<dyn Family>>) -> Result<Self> {
        let types = blocks.first().ok_or_else(|| Error::empty("blocks of columns"))?.types();
        blocks.iter().try_for_each(|block| {
            Error::check_shape("the number of types in each block", types, block.types())
        })?;
        Ok(Self { blocks })
    }

    /// The blocks.
    pub fn blocks(&self) -> &[Box<dyn Family>] {
        &self.blocks
    }

    /// Copies of the blocks, or an error if one is not built in.
    pub fn built_in(&self) -> Result<Vec<BuiltIn>> {
        let blocks: Option<_> =
            self.blocks.iter().map(|block| BuiltIn::of(block.as_ref())).collect();
        blocks.ok_or_else(|| {
            Reason::Unsupported.error("a block of this product is not one of the built-in families")
        })
    }

    /// Each block with its columns, and its part of one type's statistics.
    fn layout(&self) -> impl Iterator<Item = (&dyn Family, Range<usize>, Range<usize>)> {
        self.blocks.iter().scan((0, 0), |ends, block| {
            let starts = *ends;
            *ends = (starts.0 + block.columns(), starts.1 + block.statistics_len());
            Some((block.as_ref(), starts.0..ends.0, starts.1..ends.1))
        })
    }

    /// The block that holds a column, and the column's place in it.
    fn locate(&self, column: usize) -> (&dyn Family, usize) {
        let found = self.layout().take_while(|(_, columns, _)| columns.start <= column).last();
        found.map_or((self.blocks[0].as_ref(), column), |(block, columns, _)| {
            (block, column - columns.start)
        })
    }

    /// One block's statistics, type after type.
    fn part(&self, statistics: &[f64], part: &Range<usize>) -> Vec<f64> {
        let mut own = Vec::with_capacity(self.types() * part.len());
        let types = statistics.chunks_exact(self.statistics_len());
        types.for_each(|sums| own.extend_from_slice(&sums[part.clone()]));
        own
    }
}

impl Clone for Product {
    fn clone(&self) -> Self {
        Self { blocks: self.blocks.iter().map(|block| block.boxed()).collect() }
    }
}

impl TryFrom<Vec<BuiltIn>> for Product {
    type Error = Error;

    fn try_from(blocks: Vec<BuiltIn>) -> Result<Self> {
        Self::new(blocks.into_iter().map(BuiltIn::into_boxed).collect())
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Product {
    fn serialize<S: serde::Serializer>(
        &self,
        serializer: S,
    ) -> std::result::Result<S::Ok, S::Error> {
        self.built_in().map_err(serde::ser::Error::custom)?.serialize(serializer)
    }
}

impl Likelihood for Product {
    fn types(&self) -> usize {
        self.blocks[0].types()
    }

    fn columns(&self) -> usize {
        self.blocks.iter().map(|block| block.columns()).sum()
    }

    fn predictors(&self) -> usize {
        self.blocks.iter().map(|block| block.predictors()).max().unwrap_or(0)
    }

    fn add_log_likelihoods(&self, block: &Block, table: &mut Table) {
        self.layout().for_each(|(family, columns, _)| {
            family.add_log_likelihoods(&block.select(columns), table)
        });
    }

    fn check_domain(&self, data: &Observations, first_column: usize) -> Result<()> {
        self.layout().try_for_each(|(family, columns, _)| {
            family.check_domain(data, first_column + columns.start)
        })
    }
}

impl Parameters for Product {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        self.blocks.iter_mut().try_for_each(|block| block.visit(visitor))
    }
}

impl Family for Product {
    fn statistics_len(&self) -> usize {
        self.blocks.iter().map(|block| block.statistics_len()).sum()
    }

    fn accumulate(&self, block: &Block, weights: &Table, statistics: &mut [f64]) {
        if let [only] = &self.blocks[..] {
            return only.accumulate(block, weights, statistics);
        }
        let len = self.statistics_len();
        for (family, columns, part) in self.layout() {
            let mut own = self.part(statistics, &part);
            family.accumulate(&block.select(columns), weights, &mut own);
            for (sums, own) in
                statistics.chunks_exact_mut(len).zip(own.chunks_exact(part.len().max(1)))
            {
                sums[part.clone()].copy_from_slice(own);
            }
        }
    }

    fn maximize(&mut self, statistics: &[f64], frozen: &Frozen) -> Result<Vec<Collapse>> {
        if let [only] = &mut self.blocks[..] {
            return only.maximize(statistics, frozen);
        }
        let parts: Vec<_> = self
            .layout()
            .map(|(_, columns, part)| (columns.start, self.part(statistics, &part)))
            .collect();
        let mut collapses = Vec::new();
        for (block, (first, own)) in self.blocks.iter_mut().zip(parts) {
            let shifted = |Collapse { index, column }| Collapse { index, column: first + column };
            collapses.extend(block.maximize(&own, frozen)?.into_iter().map(shifted));
        }
        Ok(collapses)
    }

    fn select(&mut self, types: &[usize]) {
        self.blocks.iter_mut().for_each(|block| block.select(types));
    }

    fn sample(&self, index: usize, rng: &mut Random, row: &mut [f64]) {
        self.layout().for_each(|(family, columns, _)| family.sample(index, rng, &mut row[columns]));
    }

    fn mean(&self, index: usize, column: usize) -> f64 {
        let (family, column) = self.locate(column);
        family.mean(index, column)
    }

    fn cdf(&self, index: usize, column: usize, value: f64) -> f64 {
        let (family, column) = self.locate(column);
        family.cdf(index, column, value)
    }

    fn probability(&self, index: usize, column: usize, value: f64) -> f64 {
        let (family, column) = self.locate(column);
        family.probability(index, column, value)
    }

    fn resultant(&self, index: usize, column: usize) -> [f64; 2] {
        let (family, column) = self.locate(column);
        family.resultant(index, column)
    }

    fn at(&self, predictors: &[f64]) -> Option<Box<dyn Family>> {
        if let [only] = &self.blocks[..] {
            return only.at(predictors);
        }
        let blocks =
            self.blocks.iter().map(|block| block.at(predictors).unwrap_or_else(|| block.boxed()));
        (self.predictors() > 0)
            .then(|| Box::new(Self { blocks: blocks.collect() }) as Box<dyn Family>)
    }

    fn support(&self, column: usize) -> Support {
        let (family, column) = self.locate(column);
        family.support(column)
    }

    fn takes_logs(&self, column: usize) -> bool {
        let (family, column) = self.locate(column);
        family.takes_logs(column)
    }

    fn gradient(&self, statistics: &[f64]) -> Option<Vec<f64>> {
        let parts =
            self.layout().map(|(family, _, part)| family.gradient(&self.part(statistics, &part)));
        Some(parts.collect::<Option<Vec<_>>>()?.concat())
    }

    fn adopt_scale(&mut self, means: &[f64], deviations: &[f64]) -> Result<()> {
        let given = means.len().min(deviations.len());
        Error::check_shape("the number of columns", self.columns(), given)?;
        let columns: Vec<_> = self.layout().map(|(_, columns, _)| columns).collect();
        let mut blocks = self.blocks.iter_mut().zip(columns);
        blocks.try_for_each(|(block, columns)| {
            block.adopt_scale(&means[columns.clone()], &deviations[columns])
        })
    }

    fn spikes(&self, sizes: &[f64]) -> Vec<usize> {
        self.blocks.iter().flat_map(|block| block.spikes(sizes)).collect()
    }
}
