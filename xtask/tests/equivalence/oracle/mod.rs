//! Textbook algorithms that share no code with the crates that they check.

pub mod adapt;
pub mod community;
pub mod counts;
pub mod course;
pub mod dynamics;
pub mod field;
pub mod hmm;
pub mod loci;
pub mod multilevel;
pub mod mutation;
pub mod regression;
