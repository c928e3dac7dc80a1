//! The embedded data, and the correspondences that run on them.

mod nile;
mod penguins;

use crate::area::{Area, Demo, Example};

const NILE: Example = Example {
    file: "nile.csv",
    about: "The Nile's yearly flow, for `evo fit hmm` (public domain; Cobb 1978)",
    text: include_str!("../../../data/nile.csv"),
};

const PENGUINS: Example = Example {
    file: "penguins.csv",
    about: "Palmer penguins, for `evo fit mixture` (CC0; Gorman, Palmer Station LTER; Horst, Hill)",
    text: include_str!("../../../data/penguins.csv"),
};

pub const AREA: Area = Area {
    examples: &[NILE, PENGUINS],
    demos: &[
        Demo { topic: "hmm", title: "Mutation makes a hidden Markov model", run: nile::run },
        Demo { topic: "mixture", title: "Competition is EM in a mixture", run: penguins::run },
    ],
    ..Area::EMPTY
};
