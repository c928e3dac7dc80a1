use anyhow::Result;

use super::Equivalence;

pub fn equivalences() -> Result<Vec<Equivalence>> {
    Ok(Vec::new())
}
