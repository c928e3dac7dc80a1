//! `score`, `infer`, `forecast` and `sample` on a mixture.

use std::borrow::Cow;
use std::sync::Arc;

use evo_fit::{Distributions, MAX_TYPES, Observations, StochasticMatrix};
use evo_hmm::Hmm;
use evo_report::{Report, Row};
use evo_table::Table;
use evo_text::{Locate, Monitor, Result, count, option};
use serde::Serialize;

use super::{MixtureModel, NOUN, weight_column, weighted};
use crate::figures::Pictures;
use crate::hmm::{HmmModel, Outlook};
use crate::model_file::ModelFile;
use crate::options::{ByKind, ForecastOptions, InferOptions, Layout, SampleOptions};
use crate::outcome::{Describe, Outcome};
use crate::rows::{Drawn, annotate};
use crate::score::Score;
use crate::timeline::Arrangement;

/// The component behind each row of a table.
#[derive(Serialize)]
pub struct Components<'a> {
    /// The probability of each component, for each row.
    pub shares: Distributions,
    /// The most probable one.
    pub component: Vec<usize>,
    #[serde(skip)]
    model: &'a MixtureModel,
    #[serde(skip)]
    table: &'a Table,
    #[serde(skip)]
    data: Observations,
}

impl MixtureModel {
    /// The log likelihood of a table.
    pub fn score(
        &self,
        table: &Table,
        layout: &Layout,
        monitor: &Monitor,
    ) -> Result<Outcome<Score<'_>>> {
        layout.allow(&["weights"], Self::KIND)?;
        Outcome::of(table, monitor, |monitor| {
            let weights = weight_column(
                table,
                layout.weights.as_deref(),
                self.row_weights.as_deref(),
                monitor,
            )?;
            let data = weighted(self.variables.read(table)?, weights)?;
            let total = self
                .mixture
                .log_likelihood(&data)
                .map_err(|error| self.variables.explain(error, table))?;
            let weighted =
                weights.map_or_else(String::new, |c| format!(", weighted by `{}`", c.name()));
            let subject =
                (format!("{}{weighted}.", count(table.rows(), "row")), data.sample_size());
            let pictures = Pictures::new(
                self,
                data.into(),
                &[Self::components_figure, Self::residuals_figure],
            );
            Ok(Score::new(vec!["all".into()], &[total], Some(subject), pictures))
        })
    }

    /// The component of each row of a table.
    pub fn infer<'a>(
        &'a self,
        table: &'a Table,
        options: &InferOptions,
        monitor: &Monitor,
    ) -> Result<Outcome<Components<'a>>> {
        options.allow(&["weights"], Self::KIND)?;
        Outcome::of(table, monitor, |monitor| {
            let weights = weight_column(table, options.layout.weights.as_deref(), None, monitor)?;
            let data = self.variables.read(table)?;
            let shares =
                self.mixture.shares(&data).map_err(|error| self.variables.explain(error, table))?;
            Ok(Components {
                component: shares.modes(),
                shares,
                model: self,
                table,
                data: weighted(data, weights)?,
            })
        })
    }

    /// The forecast of the same model as an HMM whose rows of transitions are all equal.
    pub fn forecast<'a>(
        &self,
        table: Option<&'a Table>,
        options: &ForecastOptions,
        monitor: &Monitor,
    ) -> Result<Outcome<Outlook<'a>>> {
        options.allow(&["weights", "step"], Self::KIND)?;
        let weights = self.mixture.weights();
        evo_fit::Error::check_size("components in a forecast", weights.len(), MAX_TYPES)?;
        let rows = StochasticMatrix::from_simplices(vec![weights.clone(); weights.len()])?;
        let model = HmmModel {
            hmm: Hmm::new(weights.to_vec(), rows, self.mixture.family().clone())?,
            variables: self.variables.clone(),
            arrangement: Arrangement {
                time: Some(Arrangement::NONE.into()),
                ..Arrangement::default()
            },
            fit: None,
        };
        Outcome::of(table, monitor, |_| Outlook::new(Cow::Owned(model), table, options))
    }

    /// Draws rows.
    pub fn sample(&self, options: &SampleOptions, monitor: &Monitor) -> Result<Outcome<Drawn<'_>>> {
        options.allow(&["hidden"], Self::KIND)?;
        Outcome::of(None, monitor, |_| {
            let sample =
                Arc::new(self.mixture.sample(options.rows, options.seed).at(option("rows"))?);
            let pictures = Pictures::new(
                self,
                sample.clone(),
                &[|model, sample| model.components_figure(&sample.observations)],
            );
            let hidden = options.hidden.then(|| NOUN.into());
            Ok(Drawn { sample, variables: &self.variables, labels: Vec::new(), hidden, pictures })
        })
    }
}

impl Describe for Components<'_> {
    fn report(&self) -> Result<Report<'_>> {
        let Self { shares, component, model, table, data } = self;
        let mut sizes = vec![0; shares.types()];
        component.iter().for_each(|&index| sizes[index] += 1);
        let sizes =
            sizes.iter().enumerate().map(|(index, size)| format!("{size} in {NOUN} {index}"));
        let report = Report::new("The component of each row").say(format!(
            "{}: {}.",
            count(table.rows(), "row"),
            Vec::from_iter(sizes).join(", ")
        ));
        let added = (0..shares.types()).map(|index| format!("share_{index}"));
        let added = [NOUN.into()].into_iter().chain(added).collect();
        let shown = model.variables.names().filter_map(|name| table.find(&[name])).collect();
        let fill = |row: usize, cells: &mut Row| {
            shares[row]
                .iter()
                .fold(cells.integer(component[row]), |cells, &share| cells.fixed(share, 3));
        };
        Ok(annotate(report, table, shown, added, fill)
            .json(self)
            .figure(|| model.components_figure(data)))
    }
}
