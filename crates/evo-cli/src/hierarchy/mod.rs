//! Hierarchies of grouped rows: their model file, and the verbs on them.

mod comparison;
mod figures;
mod fit;
mod groups;
mod verbs;

use anyhow::Result;
use evo_mls::{Hierarchy, Product, Simplex, StochasticMatrix};
use serde::Deserialize;
use serde::de::IgnoredAny;

pub use fit::{FitHierarchyArgs, fit};
pub use verbs::{HierarchySampleOptions, infer, sample, score};

use crate::area::{Area, examples};
use crate::input::Document;
use crate::latent::{Emissions, Variables};

pub const AREA: Area = Area {
    examples: examples! {
        "schools.json": "An invented hierarchy of pupils in schools, to draw grouped rows from",
    },
    ..Area::EMPTY
};

const TYPE: &str = "type";
const COLLECTIVE: &str = "collective";

/// The column of groups, unless another is named.
const GROUP: &str = "group";

struct Model {
    hierarchy: Hierarchy<Product>,
    variables: Variables,
    /// The column of groups.
    group: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    group: Option<String>,
    weights: Simplex,
    compositions: StochasticMatrix,
    emissions: Emissions,
    #[serde(rename = "fit")]
    _fit: Option<IgnoredAny>,
}

impl Model {
    fn open(document: &Document) -> Result<Self> {
        let Stored { group, weights, compositions, emissions, .. } = document.parse()?;
        let Emissions { variables, family } = emissions;
        let group = group.unwrap_or_else(|| GROUP.into());
        if variables.names().any(|name| name.eq_ignore_ascii_case(&group)) {
            return Err(document.error(
                "group",
                format!("`{group}` is also a column of the emissions; name another"),
            ));
        }
        let hierarchy = Hierarchy::new(weights, compositions, family)
            .map_err(|error| document.error("compositions", error))?;
        Ok(Self { hierarchy, variables, group })
    }

    fn emissions(&self) -> Emissions {
        Emissions::new(&self.variables, self.hierarchy.family())
    }
}
