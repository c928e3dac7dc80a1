//! A model of whichever kind its file names.

use std::path::Path;

use evo_table::{Document, Table};
use evo_text::{Monitor, Result, bail};

use crate::counts::SelectionModel;
use crate::hierarchy::HierarchyModel;
use crate::hmm::HmmModel;
use crate::mixture::MixtureModel;
use crate::model_file::{MODEL_FILES, ModelFile};
use crate::options::{ForecastOptions, InferOptions, Layout, SampleOptions};
use crate::outcome::{Describe, Outcome};

/// Any model. Each kind has the same verbs, with typed results.
#[allow(missing_docs, reason = "each variant is the kind of its name")]
pub enum Model {
    Hmm(HmmModel),
    Mixture(MixtureModel),
    Selection(Box<SelectionModel>),
    Hierarchy(HierarchyModel),
}

type Described<'a> = Result<Outcome<Box<dyn Describe + 'a>>>;

macro_rules! by_kind {
    ($model:ident.$verb:ident $arguments:tt) => {
        match $model {
            Model::Hmm(model) => model.$verb $arguments.map(Outcome::boxed),
            Model::Mixture(model) => model.$verb $arguments.map(Outcome::boxed),
            Model::Selection(model) => model.$verb $arguments.map(Outcome::boxed),
            Model::Hierarchy(model) => model.$verb $arguments.map(Outcome::boxed),
        }
    };
}

impl Model {
    /// Reads a file, or standard input for `-`.
    pub fn read(path: impl AsRef<Path>, monitor: &Monitor) -> Result<Self> {
        Self::from_document(&Document::read(path.as_ref(), &MODEL_FILES, monitor)?)
    }

    /// Reads a document of any kind of model.
    pub fn from_document(document: &Document) -> Result<Self> {
        Ok(match document.kind() {
            HmmModel::KIND => Self::Hmm(ModelFile::from_document(document)?),
            MixtureModel::KIND => Self::Mixture(ModelFile::from_document(document)?),
            SelectionModel::KIND => Self::Selection(Box::new(ModelFile::from_document(document)?)),
            HierarchyModel::KIND => Self::Hierarchy(ModelFile::from_document(document)?),
            _ => {
                return Err(document.wrong_kind([
                    HmmModel::KIND,
                    MixtureModel::KIND,
                    SelectionModel::KIND,
                    HierarchyModel::KIND,
                ]));
            }
        })
    }

    /// The log likelihood of a table.
    pub fn score<'a>(
        &'a self,
        table: &'a Table,
        layout: &Layout,
        monitor: &Monitor,
    ) -> Described<'a> {
        by_kind!(self.score(table, layout, monitor))
    }

    /// The posterior at each row of a table.
    pub fn infer<'a>(
        &'a self,
        table: &'a Table,
        options: &InferOptions,
        monitor: &Monitor,
    ) -> Described<'a> {
        by_kind!(self.infer(table, options, monitor))
    }

    /// What comes next, after a table if one is given.
    pub fn forecast<'a>(
        &'a self,
        table: Option<&'a Table>,
        options: &ForecastOptions,
        monitor: &Monitor,
    ) -> Described<'a> {
        match self {
            Self::Hmm(model) => model.forecast(table, options, monitor).map(Outcome::boxed),
            Self::Mixture(model) => model.forecast(table, options, monitor).map(Outcome::boxed),
            Self::Selection(model) => model.forecast(table, options, monitor).map(Outcome::boxed),
            Self::Hierarchy(model) => bail!(
                Unsuitable,
                "{}: a hierarchy has no time to forecast; try `evo sample`",
                model.name
            ),
        }
    }

    /// Data drawn from the model.
    pub fn sample(&self, options: &SampleOptions, monitor: &Monitor) -> Described<'_> {
        by_kind!(self.sample(options, monitor))
    }
}
