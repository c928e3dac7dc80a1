//! Replicator dynamics, games, finite populations, and fitness estimated from counts.

pub mod counts;
