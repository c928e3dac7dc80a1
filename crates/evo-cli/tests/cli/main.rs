//! The `evo` command, run as a user runs it.

mod adaptation;
mod compare;
mod counts;
mod ecology;
mod files;
mod hierarchy;
mod latent;
mod limits;
mod loci;
mod multilevel;
mod mutation;
mod pictures;
mod population;
mod price;
mod support;
mod sweeps;
