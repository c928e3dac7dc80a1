//! Hierarchies of grouped rows: their model file, and the verbs on them.

mod figures;
mod fit;
mod groups;
mod verbs;

use evo_mls::{Hierarchy, Product, Simplex, StochasticMatrix};
use evo_table::Document;
use evo_text::{Locate, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::emissions::{Emissions, Parameter, Variables};
use crate::fitting::Parametric;
use crate::model_file::ModelFile;

pub use fit::{HierarchyFit, HierarchyOptions, fit_hierarchy};
pub use verbs::Memberships;

const TYPE: &str = "type";
const COLLECTIVE: &str = "collective";

/// The column of groups, unless another is named.
const GROUP: &str = "group";

/// A hierarchy with the names of its columns.
#[derive(Clone)]
pub struct HierarchyModel {
    /// The library's model.
    pub hierarchy: Hierarchy<Product>,
    /// Its columns.
    pub variables: Variables,
    /// The column of groups.
    pub group: String,
    /// How the fit went: the file's key `fit`, which is a record and no input.
    pub fit: Option<Value>,
    /// What messages call it.
    pub name: String,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    group: Option<String>,
    weights: Simplex,
    compositions: StochasticMatrix,
    emissions: Emissions,
    fit: Option<Value>,
}

impl ModelFile for HierarchyModel {
    const KIND: &str = "hierarchy";

    fn from_document(document: &Document) -> Result<Self> {
        let Stored { group, weights, compositions, emissions, fit } = document.parse_json()?;
        let Emissions { variables, family } = emissions;
        let group = group.unwrap_or_else(|| GROUP.into());
        if variables.names().any(|name| name.eq_ignore_ascii_case(&group)) {
            return Err(document.error(
                "group",
                format!("`{group}` is also a column of the emissions; name another"),
            ));
        }
        let hierarchy =
            Hierarchy::new(weights, compositions, family).at(document.key("compositions"))?;
        Ok(Self { hierarchy, variables, group, fit, name: document.name() })
    }

    fn keys(&self) -> impl Serialize {
        Stored {
            group: Some(self.group.clone()),
            weights: self.hierarchy.weights().clone(),
            compositions: self.hierarchy.compositions().clone(),
            emissions: self.emissions(),
            fit: self.fit.clone(),
        }
    }
}

impl HierarchyModel {
    fn emissions(&self) -> Emissions {
        Emissions::new(&self.variables, self.hierarchy.family())
    }
}

impl Parametric for HierarchyModel {
    type Inner = Hierarchy<Product>;

    fn keys_with(&self, hierarchy: &Hierarchy<Product>) -> Value {
        let model = Self { hierarchy: hierarchy.clone(), fit: None, ..self.clone() };
        json!(model.keys())
    }

    fn lines_with(&self, hierarchy: &Hierarchy<Product>) -> Result<Vec<(&'static str, Parameter)>> {
        let rows = hierarchy.compositions().rows();
        let share = |index: usize| {
            Parameter::share(format!("share of {TYPE} {index}"), rows.iter().map(|row| row[index]))
        };
        let weights = Parameter::share("share of groups", hierarchy.weights().to_vec());
        let own = [weights]
            .into_iter()
            .chain((0..rows[0].len()).map(share))
            .map(|line| (COLLECTIVE, line));
        let of_types = Emissions::new(&self.variables, hierarchy.family()).parameters()?;
        Ok(own.chain(of_types.into_iter().map(|line| (TYPE, line))).collect())
    }
}
