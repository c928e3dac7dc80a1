//! The tests of evo-fit, in one binary. The driver needs a model, so evo-ecology's mixtures test it.

mod checks;
mod families;
mod marginals;
mod parameters;
mod spikes;
