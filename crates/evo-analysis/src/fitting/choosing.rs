//! From a table to the data of a fit: each column's default family, and the values that are set aside.

use std::collections::HashMap;

use evo_core::parallel;
use evo_fit::{FamilyName, Observations};
use evo_table::{Column, Kind, Table};
use evo_text::{Monitor, Result};

use super::columns::{ColumnOptions, Named};
use super::families::{is_angle, suited};
use super::outliers::Outliers;
use super::subject::Subject;
use crate::emissions::{FamilySpec, Variable, Variables};

impl ColumnOptions {
    /// Reads the columns to fit, in the order of the file. The `reserved` ones have another job.
    pub(crate) fn choose(
        &self,
        table: &Table,
        reserved: &[Column],
        weights: Option<Vec<f64>>,
        monitor: &Monitor,
    ) -> Result<Subject> {
        let mut columns = self.columns(table, reserved, monitor)?;
        let is_open = |(column, suffix): &Named| {
            suffix.is_none() && self.family.is_none() && column.kind() != Kind::Text
        };
        let open: Vec<&str> =
            columns.iter().filter(|named| is_open(named)).map(|(c, _)| c.name()).collect();
        let read = |variables: &Variables| -> Result<Observations> {
            let data = variables.read(table)?;
            Ok(weights.iter().try_fold(data, |data, weights| data.with_weights(&**weights))?)
        };

        // Columns without a family are first read as Gaussian, and most stay so.
        let mut variables = self.variables(&columns)?;
        let mut data = read(&variables)?;
        let is_gaussian = |variable: &&Variable| variable.family == FamilyName::Gaussian;
        let is_alone = variables.iter().filter(is_gaussian).count() == 1;
        let gaussian = variables.iter().enumerate().filter(|(_, variable)| is_gaussian(variable));
        let found = parallel::map(gaussian, |(index, Variable { name, .. })| {
            let outliers = Outliers::find(&data, index, self.keep_outliers);
            let family =
                open.contains(&&**name).then(|| match is_angle(name, &data.summaries()[index]) {
                    true => FamilyName::VonMises.into(),
                    false => {
                        suited(&outliers.cleared(data.column(index)), data.weights(), is_alone)
                    }
                });
            (
                name.clone(),
                (outliers, family.filter(|family| *family != FamilyName::Gaussian.into())),
            )
        });
        let found: HashMap<String, (Outliers, Option<FamilySpec>)> = found.into_iter().collect();
        if found.values().any(|(_, family)| family.is_some()) {
            for (column, suffix) in columns.iter_mut().filter(|(_, suffix)| suffix.is_none()) {
                *suffix = found.get(column.name()).and_then(|(_, family)| family.clone());
            }
            variables = self.variables(&columns)?;
            data = read(&variables)?;
        }

        let none = Outliers::default();
        let outliers = variables.iter().map(|variable| match found.get(&variable.name) {
            Some((outliers, _)) if variable.is_number() => outliers,
            _ => &none,
        });
        let outliers: Vec<&Outliers> = outliers.collect();
        monitor.note_each((0..variables.len()).filter_map(|index| {
            outliers[index].describe(&variables[index].name, data.column(index), table)
        }));
        if outliers.iter().any(|outliers| outliers.are_set_aside()) {
            let cleared =
                (0..variables.len()).map(|index| outliers[index].cleared(data.column(index)));
            data = data.with_columns(&cleared.collect::<Vec<_>>())?;
        }
        let is_guess =
            |v: &&Variable| v.family == FamilyName::NegativeBinomial && open.contains(&&*v.name);
        let counts = variables.iter().filter(is_guess).map(|v| v.name.clone()).collect();
        let guessed = open.into_iter().map(String::from).collect();
        Ok(Subject { variables, shape: self.covariance, guessed, counts, data })
    }
}
