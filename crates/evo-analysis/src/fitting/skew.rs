//! Columns with a long right tail, for which a Gaussian needs several types where a skewed family needs one.

use evo_core::{parallel, simd};
use evo_fit::{Ending, FamilyName, Result, SizeChoice};
use evo_text::{Monitor, option};
use itertools::Itertools;

use super::subject::Subject;
use super::summary::list_briefly;
use crate::emissions::{Role, Variable, Variables};

/// The rows that are read, from all over the column.
const ROWS_READ: usize = 20_000;

/// Less takes thousands of rows to earn a second type.
const LEAST_SKEWNESS: f64 = 0.5;

/// Logs remove most of a tail's skewness, and little of that which a small, far cluster causes.
const MOST_LEFT_BY_LOGS: f64 = 0.5;

impl Subject {
    /// Searches again with skewed families, and takes the winner if it has fewer types and a lower BIC.
    ///
    /// Where the options have settled the model, it only gives advice.
    pub(super) fn allow_for_skew<M>(
        &mut self,
        choice: SizeChoice<M>,
        is_open: bool,
        monitor: &Monitor,
        search: impl Fn(&mut Self, &[Variables], usize) -> Result<SizeChoice<M>>,
    ) -> SizeChoice<M> {
        let (types, bic) = (choice.best().sizes.len(), choice.best().bic());
        if types == 1 || choice.fits().len() == 1 || choice.ending() == Ending::Cancelled {
            return choice;
        }
        let (gaussians, skewed) = (self.variables.clone(), self.skewed_columns());
        let mut guessed = skewed.clone();
        guessed.retain(|&column| self.guessed.contains(&gaussians[column].name));
        // A lag of a lognormal column would predict its logs from its values.
        if !is_open || guessed.is_empty() || gaussians.has(Role::Columns) {
            if types > 2 && !skewed.is_empty() {
                monitor.note(format!(
                    "some of the types may only describe skew; compare the BIC with that of {} in {}",
                    suffixed(&gaussians.with_family(&skewed, FamilyName::Lognormal), &skewed),
                    option("columns")
                ));
            }
            return choice;
        }
        let (candidates, log_resolution) = self.candidates(&guessed);
        let to_beat = bic - 2.0 * log_resolution;
        let is_better =
            |other: &SizeChoice<M>| other.best().can_win() && other.best().bic() < to_beat;
        match search(self, &candidates, types).ok().filter(is_better) {
            Some(better) if better.best().sizes.len() < types => {
                monitor.note(format!(
                    "fitted {} for the skew, on which Gaussians need {types} types and fit worse; {} gives those",
                    suffixed(&self.variables, &guessed),
                    option("family").set_to("gaussian")
                ));
                return better;
            }
            Some(better) => monitor.note(format!(
                "{} in {} would lower the BIC by {:.2} or more, with no fewer types",
                suffixed(&self.variables, &guessed),
                option("columns"),
                to_beat - better.best().bic()
            )),
            None => {}
        }
        self.variables = gaussians;
        choice
    }

    /// A zero needs a mass, which would cost a column its correlations with the unskewed ones.
    fn skewed_columns(&self) -> Vec<usize> {
        let found = parallel::map(self.variables.iter().enumerate(), |(column, variable)| {
            variable.family == FamilyName::Gaussian && is_skewed(variable, self.data.column(column))
        });
        let mut skewed = found.into_iter().positions(|is_skewed| is_skewed).collect_vec();
        let whole = in_whole_blocks(&self.variables, &skewed);
        skewed.retain(|&column| whole.binary_search(&column).is_ok() || !self.needs_mass(column));
        skewed
    }

    fn needs_mass(&self, column: usize) -> bool {
        !self.variables[column].masses.contains(&0.0) && self.data.column(column).contains(&0.0)
    }

    /// Lognormal columns, and gamma ones in the blocks that are skewed throughout, since a gamma would split the others.
    ///
    /// They give a zero a probability where a Gaussian gives it a density. So that no unit decides between them, a zero
    /// stands for any value below the least above it, and the sum of the logs of those widths is returned too.
    fn candidates(&self, skewed: &[usize]) -> (Vec<Variables>, f64) {
        let mut lognormals = self.variables.with_family(skewed, FamilyName::Lognormal);
        let mut log_resolution = 0.0;
        for &column in skewed.iter().filter(|&&column| self.needs_mass(column)) {
            let values = self.data.column(column).iter().copied();
            let least = values.clone().filter(|&value| value > 0.0).fold(f64::MAX, f64::min);
            let zeros = values.positions(|value| value == 0.0).map(|row| self.data.weight(row));
            log_resolution += zeros.sum::<f64>() * least.ln();
            lognormals.columns[column].masses.insert(0, 0.0);
        }
        let whole = in_whole_blocks(&self.variables, skewed);
        let gammas = (!whole.is_empty()).then(|| lognormals.with_family(&whole, FamilyName::Gamma));
        ([lognormals].into_iter().chain(gammas).collect(), log_resolution)
    }
}

/// Those of these columns whose block holds no others.
fn in_whole_blocks(variables: &Variables, columns: &[usize]) -> Vec<usize> {
    let blocks = variables.blocks().scan(0..0, |before, block| {
        *before = before.end..before.end + block.len();
        Some(before.clone())
    });
    blocks
        .filter(|block| block.clone().all(|own| columns.binary_search(&own).is_ok()))
        .flatten()
        .collect()
}

/// The columns with their families, as users would name them.
fn suffixed(variables: &Variables, columns: &[usize]) -> String {
    let name =
        |&column: &usize| format!("`{}:{}`", variables[column].name, variables[column].spec());
    list_briefly(columns.iter().map(name).collect())
}

/// Whether the values, apart from zeros and masses, are positive and have a right tail that their logs lack.
fn is_skewed(variable: &Variable, values: &[f64]) -> bool {
    let counts = |value: &&f64| value.abs() > 0.0 && !variable.masses.contains(value);
    let read = values.iter().step_by(values.len().div_ceil(ROWS_READ)).filter(counts);
    let mut read: Vec<f64> = read.copied().collect();
    let of_values = skewness(&read);
    simd::ln_in_place(&mut read);
    of_values > LEAST_SKEWNESS
        && skewness(&read) < MOST_LEFT_BY_LOGS * of_values
        && values.iter().filter(counts).all(|&value| value > 0.0)
}

fn skewness(values: &[f64]) -> f64 {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    // Cubes in the column's own units could overflow.
    let unit = values.iter().fold(0.0, |most: f64, value| most.max((value - mean).abs()));
    let moment = |power: i32| {
        values.iter().map(|value| ((value - mean) / unit).powi(power)).sum::<f64>() / count
    };
    moment(3) / moment(2).powf(1.5)
}
