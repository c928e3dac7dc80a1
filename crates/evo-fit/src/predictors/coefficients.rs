use evo_core::simd::{add_rows, load, store};
use evo_core::{Block, Error, Reason, Result, Table};
use fearless_simd::{Level, dispatch};

use super::Predictor;
use crate::Visitor;

/// The category of a multinomial logit whose coefficients are 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
pub enum Reference {
    /// The outcomes are no categories.
    None,
    /// The first symbol or component.
    First,
    /// For transitions, staying.
    Stay,
}

/// How much each predictor moves each outcome of each type, on the scale of a link.
///
/// An outcome is a column, a symbol, a component or a state to move to.
#[doc(alias("slopes", "beta", "effects"))]
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Coefficients {
    pub(super) predictors: Vec<Predictor>,
    pub(super) reference: Reference,
    pub(super) values: Vec<Vec<Vec<f64>>>,
}

impl Coefficients {
    /// Takes types × outcomes × predictors numbers. A reference's own are taken off the others, which changes no odds.
    pub fn new(
        predictors: Vec<Predictor>,
        reference: Reference,
        mut values: Vec<Vec<Vec<f64>>>,
    ) -> Result<Self> {
        let outcomes = values.first().map_or(0, Vec::len);
        Error::check_size("predictors", predictors.len(), Predictor::MAX_COEFFICIENTS)?;
        Error::check_size("coefficients", outcomes, usize::MAX)?;
        if reference == Reference::Stay {
            Error::check_shape("the number of states in the coefficients", values.len(), outcomes)?;
        }
        for Predictor { centre, reach, .. } in &predictors {
            Error::check_finite("the centre of a predictor", &[*centre])?;
            Error::check_positive("the reach of a predictor", &[*reach])?;
        }
        for (index, lines) in values.iter_mut().enumerate() {
            Error::check_shape("the lines of coefficients of each type", outcomes, lines.len())?;
            for line in &*lines {
                Error::check_shape("the coefficients in each line", predictors.len(), line.len())?;
                Error::check_finite("coefficient", line)?;
            }
            if let Some(origin) = reference.of(index).map(|outcome| lines[outcome].clone()) {
                lines.iter_mut().for_each(|line| evo_core::simd::add_scaled(line, -1.0, &origin));
            }
        }
        for (place, _) in predictors.iter().enumerate().filter(|(_, predictor)| predictor.shared) {
            let differs = |lines: &Vec<Vec<f64>>| {
                lines.iter().zip(&values[0]).any(|(a, b)| a[place] != b[place])
            };
            if reference == Reference::Stay || values.iter().any(differs) {
                return Err(Reason::Malformed.error("a shared predictor needs the same coefficient in every type, and cannot drive transitions"));
            }
        }
        Ok(Self { predictors, reference, values })
    }

    /// No effect at all: where a fit starts.
    pub fn zeros(
        predictors: &[Predictor],
        reference: Reference,
        types: usize,
        outcomes: usize,
    ) -> Result<Self> {
        let together = if predictors.iter().any(|predictor| predictor.shared) { types } else { 1 };
        let count = (predictors.len() + 1).saturating_mul(outcomes).saturating_mul(together);
        Error::check_size("coefficients", count, Predictor::MAX_COEFFICIENTS)?;
        Self::new(
            predictors.to_vec(),
            reference,
            vec![vec![vec![0.0; predictors.len()]; outcomes]; types],
        )
    }

    /// The predictors.
    pub fn predictors(&self) -> &[Predictor] {
        &self.predictors
    }

    /// Types × outcomes × predictors, in the predictors' own units.
    pub fn values(&self) -> &[Vec<Vec<f64>>] {
        &self.values
    }

    /// Fails unless they are for this many types and outcomes, and this reference.
    pub fn check(&self, reference: Reference, types: usize, outcomes: usize) -> Result<()> {
        Error::check_shape("the number of types in the coefficients", types, self.values.len())?;
        Error::check_shape("the lines of coefficients of each type", outcomes, self.outcomes())?;
        if reference != self.reference {
            return Err(Reason::Malformed
                .error(format!("the coefficients need the reference {reference:?}")));
        }
        Ok(())
    }

    /// The least number of predictors that the observations must have.
    pub fn needed(&self) -> usize {
        self.predictors.iter().map(|predictor| predictor.index.saturating_add(1)).max().unwrap_or(0)
    }

    /// How far one row's predictors move each outcome of a type from where it is at the centres.
    pub fn shifts_at(&self, index: usize, row: &[f64]) -> Vec<f64> {
        let gap = |of: &Predictor| row.get(of.index).map_or(0.0, |value| value - of.centre);
        let shift =
            |line: &Vec<f64>| line.iter().zip(&self.predictors).map(|(b, of)| b * gap(of)).sum();
        self.values[index].iter().map(shift).collect()
    }

    pub(super) fn outcomes(&self) -> usize {
        self.values[0].len()
    }

    /// A type's outcomes that have coefficients of their own.
    pub fn free(&self, index: usize) -> impl Iterator<Item = usize> + Clone + use<> {
        let reference = self.reference.of(index);
        (0..self.outcomes()).filter(move |&outcome| Some(outcome) != reference)
    }
}

#[doc(hidden)]
impl Coefficients {
    /// A line of ones, and one for each predictor, from −1 to 1.
    pub fn design(&self, block: &Block) -> Table {
        let mut design = Table::scratch(1 + self.predictors.len(), block.rows());
        design.fill_lines(&[1.0]);
        dispatch!(Level::new(), simd => for (line, predictor) in (1..).zip(&self.predictors) {
            let (values, scale) = (block.predictor(predictor.index).as_chunks().0, predictor.reach.recip());
            for (cell, value) in design.cells_mut(line).iter_mut().zip(values) {
                store((load(simd, value) - predictor.centre) * scale, cell);
            }
        });
        design
    }

    /// Adds a type's shift of each outcome to that outcome's line.
    pub fn add_shifts(&self, index: usize, design: &Table, shifts: &mut Table) {
        for outcome in self.free(index) {
            let terms = self.values[index][outcome].iter().zip(&self.predictors).zip(1..);
            let terms = terms.map(|((slope, of), line)| (slope * of.reach, design.line(line)));
            add_rows(shifts.line_mut(outcome), terms);
        }
    }

    /// Keeps the types listed, and of each the outcomes listed, if any are.
    pub fn select(&self, types: &[usize], outcomes: Option<&[usize]>) -> Result<Self> {
        let lines = |&index: &usize| match outcomes {
            Some(outcomes) => {
                outcomes.iter().map(|&kept| self.values[index][kept].clone()).collect()
            }
            None => self.values[index].clone(),
        };
        Self::new(self.predictors.clone(), self.reference, types.iter().map(lines).collect())
    }

    /// Visits each coefficient once. `unit(type, outcome)` is a shift that counts as large.
    pub fn visit(
        &mut self,
        name: &'static str,
        visitor: &mut Visitor,
        unit: impl Fn(usize, usize) -> f64,
    ) -> Result<()> {
        for index in 0..self.values.len() {
            for outcome in self.free(index) {
                let unit = unit(index, outcome);
                for (place, predictor) in self.predictors.iter().enumerate() {
                    if predictor.shared && index > 0 {
                        self.values[index][outcome][place] = self.values[0][outcome][place];
                    } else {
                        visitor.real(
                            name,
                            &mut self.values[index][outcome][place],
                            unit / predictor.reach,
                        )?;
                    }
                }
            }
        }
        Ok(())
    }
}

impl Reference {
    fn of(self, index: usize) -> Option<usize> {
        match self {
            Self::None => None,
            Self::First => Some(0),
            Self::Stay => Some(index),
        }
    }
}

evo_core::deserialize_checked! {
    #[serde(deny_unknown_fields)]
    Coefficients { predictors: Vec<Predictor>, reference: Reference, values: Vec<Vec<Vec<f64>>> }
        => Self::new(predictors, reference, values)
}
