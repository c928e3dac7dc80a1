//! The named levels of a hierarchy, and the cells of its joint table.

use std::collections::HashSet;

use evo_core::{Error, Reason, Result};

/// The most cells in a joint table, or in any table that a factored population needs on the way.
pub const MAX_CELLS: usize = 1 << 25;

/// The most levels in a hierarchy.
pub const MAX_LEVELS: usize = 10_000;

/// One level of a hierarchy: the types that a collective or an individual can have.
///
/// Read as inference, this is a latent variable and its values.
#[doc(alias("variable", "higher latent variable", "collective"))]
#[derive(Clone, Debug, PartialEq)]
pub struct Level {
    /// The name of the level.
    pub name: String,
    /// The name of each type.
    pub types: Vec<String>,
}

impl Level {
    /// A level with these types.
    pub fn new(name: impl Into<String>, types: impl IntoIterator<Item: ToString>) -> Self {
        Self { name: name.into(), types: types.into_iter().map(|name| name.to_string()).collect() }
    }
}

/// The levels of a hierarchy, outermost first. The last holds the individuals.
///
/// A level is referred to by its index. A table over several levels is flat, and its last level varies fastest.
#[derive(Clone, Debug, PartialEq)]
pub struct Levels {
    levels: Vec<Level>,
    sizes: Vec<usize>,
}

impl Levels {
    /// Takes levels whose names differ, each with at least one type and no type twice.
    pub fn new(levels: impl Into<Vec<Level>>) -> Result<Self> {
        let levels = levels.into();
        Error::check_size("levels", levels.len(), MAX_LEVELS)?;
        if let Some(name) = first_repeat(levels.iter().map(|level| &level.name)) {
            return Err(Reason::Duplicate.error(format!("two levels are named `{name}`")));
        }
        for Level { name, types } in &levels {
            Error::check_size(&format!("types at level `{name}`"), types.len(), MAX_CELLS)?;
            if let Some(twice) = first_repeat(types) {
                return Err(
                    Reason::Duplicate.error(format!("level `{name}` has two types `{twice}`"))
                );
            }
        }
        Ok(Self { sizes: levels.iter().map(|level| level.types.len()).collect(), levels })
    }

    /// Levels with these numbers of types. Both are named by their indices.
    pub fn numbered(sizes: &[usize]) -> Result<Self> {
        Error::check_size("levels", sizes.len(), MAX_LEVELS)?;
        let types = sizes.iter().fold(0, |sum: usize, &size| sum.saturating_add(size));
        Error::check_size("types", types, MAX_CELLS)?;
        let level = |(index, &size): (usize, &usize)| Level::new(index.to_string(), 0..size);
        Self::new(sizes.iter().enumerate().map(level).collect::<Vec<_>>())
    }

    /// The number of types at each level.
    pub fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    /// The index of the level with this name.
    pub fn index(&self, name: &str) -> Option<usize> {
        self.iter().position(|level| level.name == name)
    }

    /// The number of cells in the joint table. It fails past [`MAX_CELLS`].
    pub fn cells(&self) -> Result<usize> {
        checked_cells(&self.sizes)
    }

    /// The number of cells in a table over some of the levels, each of which must exist and appear once.
    pub fn cells_over(&self, levels: &[usize]) -> Result<usize> {
        self.check(levels)?;
        checked_cells(&self.sizes_of(levels))
    }

    /// Fails, and names the levels, unless a table over them has `found` entries.
    pub(crate) fn check_table(&self, what: &str, levels: &[usize], found: usize) -> Result<()> {
        let expected = self.cells_over(levels)?;
        if expected == found {
            return Ok(());
        }
        let factors: Vec<String> = levels
            .iter()
            .map(|&level| format!("{} at level `{}`", self.sizes[level], self[level].name))
            .collect();
        let what = format!("the number of {what} ({})", factors.join(" × "));
        Err(Error::Shape { what, expected, found })
    }

    pub(crate) fn check(&self, levels: &[usize]) -> Result<()> {
        levels.iter().try_for_each(|&level| Error::check_index("the level", level, self.len()))?;
        match first_repeat(levels) {
            Some(&level) => {
                Err(Reason::Duplicate
                    .error(format!("level `{}` is listed twice", self[level].name)))
            }
            None => Ok(()),
        }
    }

    pub(crate) fn all(&self) -> Vec<usize> {
        (0..self.len()).collect()
    }

    pub(crate) fn sizes_of(&self, levels: &[usize]) -> Vec<usize> {
        levels.iter().map(|&level| self.sizes[level]).collect()
    }

    pub(crate) fn names(&self, levels: &[usize]) -> String {
        let names: Vec<String> =
            levels.iter().map(|&level| format!("`{}`", self[level].name)).collect();
        names.join(", ")
    }
}

impl std::ops::Deref for Levels {
    type Target = [Level];

    fn deref(&self) -> &[Level] {
        &self.levels
    }
}

pub(crate) fn checked_cells(sizes: &[usize]) -> Result<usize> {
    let cells = sizes.iter().fold(1, |cells: usize, &size| cells.saturating_mul(size));
    Error::check_size("cells", cells, MAX_CELLS)?;
    Ok(cells)
}

fn first_repeat<T: std::hash::Hash + Eq + Copy>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut seen = HashSet::new();
    items.into_iter().find(|&item| !seen.insert(item))
}
