//! `score`, `infer`, `forecast` and `sample` on a mixture.

use std::borrow::Cow;
use std::sync::Arc;

use evo_ecology::Mixture;
use evo_fit::{
    Distributions, MAX_TYPES, Observations, Product, Sample, StochasticMatrix, pseudo_residuals,
};
use evo_hmm::Hmm;
use evo_report::{Each, Report, Row};
use evo_table::Table;
use evo_text::{Locate, Monitor, Result, count, option};
use serde::Serialize;

use super::weights::{weight_column, weighted};
use super::{MixtureModel, NOUN};
use crate::figures::Pictures;
use crate::fitting::plausible;
use crate::hmm::{HmmModel, Outlook};
use crate::model_file::ModelFile;
use crate::options::{ByKind, ForecastOptions, InferOptions, Layout, SampleOptions};
use crate::outcome::{Describe, Outcome};
use crate::predictors::Future;
use crate::rows::{Drawn, Label, Residuals, ResidualsJson, annotate};
use crate::score::Score;
use crate::timeline::Arrangement;

/// The component behind each row of a table.
pub struct Components<'a> {
    /// The probability of each component, for each row.
    pub shares: Distributions,
    /// The most probable one.
    pub component: Vec<usize>,
    /// Each row's residuals, if they were asked for.
    pub residuals: Option<Residuals>,
    /// Whether each row lacks a predictor, so that its entries mean nothing. It is empty for a model without any.
    pub left_out: Vec<bool>,
    model: &'a MixtureModel,
    table: &'a Table,
    data: Observations,
}

#[derive(Serialize)]
struct Json<'a> {
    shares: Each<'a, Option<&'a [f64]>>,
    component: Each<'a, Option<usize>>,
    #[serde(flatten)]
    residuals: Option<ResidualsJson<'a>>,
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
            let data = weighted(self.read(table)?.0, weights, monitor)?;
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
        options.allow(&["weights", "residuals"], Self::KIND)?;
        Outcome::of(table, monitor, |monitor| {
            let weights = weight_column(table, options.layout.weights.as_deref(), None, monitor)?;
            let (data, left_out) = self.read(table)?;
            let shares =
                self.mixture.shares(&data).map_err(|error| self.variables.explain(error, table))?;
            let residuals = options.residuals.then(|| {
                let varying = self.row_by_row(&data)?;
                let expected = |row: usize| {
                    varying.as_ref().map_or(&self.mixture.weights()[..], |all| &all[row])
                };
                let scores = pseudo_residuals(
                    self.mixture.family(),
                    &data,
                    &Vec::from_iter(0..data.rows()),
                    expected,
                    options.seed,
                )?;
                Ok::<_, evo_text::Error>(Residuals {
                    scores,
                    log_likelihoods: self.mixture.row_log_likelihoods(&data)?,
                })
            });
            Ok(Components {
                component: shares.modes(),
                residuals: residuals.transpose()?,
                left_out,
                shares,
                model: self,
                table,
                data: weighted(data, weights, monitor)?,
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
        options.allow(&["weights", "step", "predictors"], Self::KIND)?;
        evo_fit::Error::check_size(
            "components in a forecast",
            self.mixture.weights().len(),
            MAX_TYPES,
        )?;
        let future = Future::new(&self.variables, options.predictors.as_deref(), options.horizon)?;
        let rows = Vec::from_iter(0..options.predictors.as_ref().map_or(0, |table| table.rows()));
        let first = future
            .schedule(options.horizon, &rows, None)?
            .rows
            .into_iter()
            .next()
            .unwrap_or_default();
        let as_chain = |mixture: &Mixture<Product>| {
            let types = mixture.weights().len();
            let transitions =
                StochasticMatrix::from_simplices(vec![mixture.weights().clone(); types])?;
            let hmm = Hmm::new(mixture.weights_at(&first)?, transitions, mixture.family().clone())?;
            let Some(all) = mixture.coefficients() else { return Ok(hmm) };
            hmm.with_predictors(all.predictors().to_vec(), vec![all.values()[0].clone(); types])
        };
        let arrangement =
            Arrangement { time: Some(Arrangement::NONE.into()), ..Arrangement::default() };
        let model = HmmModel {
            hmm: as_chain(&self.mixture)?,
            variables: self.variables.clone(),
            arrangement,
            fit: None,
        };
        let draw = |pairs| {
            plausible(self, &self.mixture, self.fit.as_ref(), pairs, options.seed)
                .iter()
                .flat_map(as_chain)
                .collect()
        };
        Outcome::of(table, monitor, |_| Outlook::new(Cow::Owned(model), table, options, draw))
    }

    /// Draws rows.
    pub fn sample(&self, options: &SampleOptions, monitor: &Monitor) -> Result<Outcome<Drawn<'_>>> {
        options.allow(&["hidden", "predictors"], Self::KIND)?;
        options.check_memory(self.variables.len())?;
        Outcome::of(None, monitor, |_| {
            let SampleOptions { rows, seed, .. } = *options;
            evo_fit::Error::check_size("rows", rows, Sample::MAX_CELLS).at(option("rows"))?;
            let future = Future::new(&self.variables, options.predictors.as_deref(), rows)?;
            let sample = match &options.predictors {
                None => self.mixture.sample(rows, seed),
                Some(table) => self.mixture.sample_scheduled(
                    rows,
                    &future.schedule(rows, &Vec::from_iter(0..table.rows()), None)?,
                    seed,
                ),
            };
            let sample = Arc::new(sample.at(option("rows"))?);
            let labels = Label::copies(future.columns(rows)?).collect();
            let pictures = Pictures::new(
                self,
                sample.clone(),
                &[|model, sample| model.components_figure(&sample.observations)],
            );
            let hidden = options.hidden.then(|| NOUN.into());
            Ok(Drawn { sample, variables: &self.variables, labels, hidden, pictures })
        })
    }
}

impl Describe for Components<'_> {
    fn report(&self) -> Result<Report<'_>> {
        let Self { shares, component, residuals, left_out, model, table, data } = self;
        let kept = move |row: usize| (left_out.get(row) != Some(&true)).then_some(row);
        let mut sizes = vec![0; shares.types()];
        (0..table.rows()).filter_map(kept).for_each(|row| sizes[component[row]] += 1);
        let sizes =
            sizes.iter().enumerate().map(|(index, size)| format!("{size} in {NOUN} {index}"));
        let report = Report::new("The component of each row").say(format!(
            "{}: {}.",
            count(table.rows(), "row"),
            Vec::from_iter(sizes).join(", ")
        ));
        let added = (0..shares.types()).map(|index| format!("share_{index}"));
        let checks = Residuals::header(&model.variables).filter(|_| residuals.is_some());
        let added: Vec<String> = [NOUN.into()].into_iter().chain(added).chain(checks).collect();
        let width = added.len();
        let shown = model.variables.names().filter_map(|name| table.find(&[name])).collect();
        let fill = move |row: usize, cells: &mut Row| {
            if kept(row).is_none() {
                return (0..width).for_each(|_| _ = cells.text(""));
            }
            let cells = shares[row]
                .iter()
                .fold(cells.integer(component[row]), |cells, &share| cells.fixed(share, 3));
            residuals.iter().for_each(|all| all.write(Some(row), cells));
        };
        let json = Json {
            shares: Each(table.rows(), Box::new(move |row| Some(&shares[kept(row)?]))),
            component: Each(table.rows(), Box::new(move |row| Some(component[kept(row)?]))),
            residuals: residuals.as_ref().map(|all| all.json(table.rows(), kept)),
        };
        Ok(annotate(report, table, shown, added, fill)
            .json(json)
            .figure(|| model.components_figure(data)))
    }
}
