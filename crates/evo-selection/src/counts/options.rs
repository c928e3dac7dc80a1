//! How to fit.

/// How to fit.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// The type whose rate is 0. By default it is the most counted of those that can be compared with others, or the
    /// median type where none holds 5% of the counts.
    pub reference: Option<String>,
    /// Controls, whose median rate is 0, in place of a reference.
    pub neutral: Vec<String>,
    /// The name of each type's set, such as the gene of a guide, or nothing. A type with an empty name is in no set.
    pub sets: Vec<String>,
    /// The length of a generation, in the unit of the times.
    pub generation_time: f64,
    /// Whether the intervals allow for counts that vary more than sampling explains.
    pub dispersion: Dispersion,
    /// Gives each group its own rates, partially pooled towards the common ones.
    pub group_rates: bool,
    /// Adds drift, in a Wright-Fisher population of this many gene copies. It takes two types, and no dispersion.
    pub population_size: Option<u64>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            reference: None,
            neutral: Vec::new(),
            sets: Vec::new(),
            generation_time: 1.0,
            dispersion: Dispersion::Auto,
            group_rates: false,
            population_size: None,
        }
    }
}

/// How much the counts are taken to vary.
#[doc(alias("overdispersion", "quasi-likelihood"))]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dispersion {
    /// As much as the residuals show, and at least as much as multinomial samples. Counts with a wrong date are set aside.
    #[default]
    Auto,
    /// As much as multinomial samples.
    None,
}
