//! Mechanisms of mutation, quasispecies, changing environments and the Kalman filter.

mod changing;
mod constant;
mod gaussian;

use anyhow::Result;

use super::Bench;

pub fn run(bench: &mut Bench) -> Result<()> {
    constant::run(bench)?;
    changing::run(bench)?;
    gaussian::run(bench)
}
