//! The names of a scenario's types.

use evo_hmm::Genome;
use evo_table::Document;
use evo_text::Result;
use itertools::Itertools;
use serde::{Serialize, Serializer};

/// A genome has millions of types, so a name that was not given is made when it is shown.
#[derive(Clone)]
pub struct TypeNames {
    given: Option<Vec<String>>,
    genome: Option<Genome>,
    count: usize,
}

impl TypeNames {
    /// Checks the key `types` against the `count` of types that the fitness has.
    pub fn new(
        given: Option<Vec<String>>,
        genome: Option<Genome>,
        count: usize,
        document: &Document,
    ) -> Result<Self> {
        Ok(Self { genome, ..Self::under("types", given, count, document)? })
    }

    /// The same for another key.
    pub fn under(
        key: &str,
        given: Option<Vec<String>>,
        count: usize,
        document: &Document,
    ) -> Result<Self> {
        if let Some(names) = &given {
            if names.len() != count {
                let problem =
                    format!("its length is {}, but the fitness has {count} types", names.len());
                return Err(document.error(key, problem));
            }
            if let Some(name) = names.iter().duplicates().next() {
                return Err(document.error(key, format!("`{name}` is there twice")));
            }
        }
        Ok(Self { given, genome: None, count })
    }

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn are_given(&self) -> bool {
        self.given.is_some()
    }

    pub fn get(&self, index: usize) -> String {
        match (&self.given, self.genome) {
            (Some(names), _) => names[index].clone(),
            (None, Some(genome)) => genome.name(index),
            (None, None) => index.to_string(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = String> {
        (0..self.count).map(|index| self.get(index))
    }
}

impl Serialize for TypeNames {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}
