//! Parameters by name, and as unconstrained coordinates: what freezing, acceleration and gradients need.

use std::ops::{Range, RangeInclusive};

use evo_core::simd::ln_in_place;
use evo_core::{LogSimplex, Reason, Result, Simplex, StochasticMatrix};

/// The names of the parameters that a fit leaves as they are, such as `means` or `transitions`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Frozen(Vec<String>);

impl Frozen {
    /// Freezes these parameters.
    pub fn new(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self(names.into_iter().map(Into::into).collect())
    }

    /// These, and one more.
    pub(crate) fn and(&self, name: &str) -> Self {
        Self::new(self.0.iter().map(String::as_str).chain([name]))
    }

    /// Whether a parameter is frozen.
    pub fn contains(&self, name: &str) -> bool {
        self.0.iter().any(|frozen| frozen == name)
    }

    /// Fails if `model` has no parameter by one of the names.
    pub fn check(&self, model: &(impl Parameters + Clone)) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let mut known = model.coordinates(&Self::default())?.names;
        known.sort_unstable();
        known.dedup();
        match self.0.iter().find(|name| !known.contains(&name.as_str())) {
            None => Ok(()),
            Some(name) => Err(Reason::UnknownName
                .error(format!("cannot freeze `{name}`: the parameters are {}", known.join(", ")))),
        }
    }
}

/// The free parameters of a model, on scales where any real number is allowed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Coordinates {
    /// A real parameter as it is, and the log of a positive one or of a probability.
    pub values: Vec<f64>,
    /// The parameter that each value belongs to.
    pub names: Vec<&'static str>,
    /// The change in each value that counts as large. It makes distances free of units.
    pub scales: Vec<f64>,
    /// Whether each value is a log.
    pub logs: Vec<bool>,
    /// The values of each simplex, which share one degree of freedom fewer.
    pub simplices: Vec<Range<usize>>,
    /// The values that stand at an end of the range that a fit allows them.
    pub limited: Vec<usize>,
    /// The degrees of freedom: one fewer for each simplex, and none for a probability of 0.
    pub free: usize,
}

impl Coordinates {
    /// Becomes the coordinates of a model, in the memory that it has. The model is visited, and does not change.
    pub(crate) fn read(&mut self, model: &mut impl Parameters, frozen: &Frozen) -> Result<()> {
        /// A search on small data would feel each growth of a list.
        const USUAL: usize = 48;
        fn reset<T>(list: &mut Vec<T>) {
            list.clear();
            list.reserve(USUAL);
        }
        reset(&mut self.values);
        reset(&mut self.names);
        reset(&mut self.scales);
        reset(&mut self.logs);
        self.simplices.clear();
        self.limited.clear();
        self.free = 0;
        model.visit(&mut Visitor { frozen, job: Job::Read(self) })
    }

    fn push(&mut self, name: &'static str, value: f64, scale: f64, is_log: bool) {
        self.values.push(value);
        self.names.push(name);
        self.scales.push(scale);
        self.logs.push(is_log);
        self.free += 1;
    }

    fn push_simplex(&mut self, name: &'static str, simplex: &Simplex) {
        let places = self.values.len()..self.values.len() + simplex.len();
        simplex.iter().for_each(|&p| self.push(name, p, p.sqrt().recip(), true));
        ln_in_place(&mut self.values[places.clone()]);
        self.simplices.push(places);
        self.free -= 1 + simplex.iter().filter(|&&p| p == 0.0).count();
    }
}

/// Anything with named parameters.
#[doc(alias = "traits")]
pub trait Parameters {
    /// Shows each parameter to the visitor, always in the same order. The visitor may change it.
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()>;

    /// The coordinates of the parameters that are not frozen.
    fn coordinates(&self, frozen: &Frozen) -> Result<Coordinates>
    where
        Self: Clone,
    {
        let mut coordinates = Coordinates::default();
        coordinates.read(&mut self.clone(), frozen)?;
        Ok(coordinates)
    }

    /// A copy at other coordinates. It is an error if they give no valid parameters.
    fn with_coordinates(&self, values: &[f64], frozen: &Frozen) -> Result<Self>
    where
        Self: Clone,
    {
        let (mut moved, mut used) = (self.clone(), 0);
        let outcome = moved.visit(&mut Visitor { frozen, job: Job::Write(values, &mut used) });
        outcome.and_then(|()| {
            evo_core::Error::check_shape("the number of coordinates", used, values.len())
        })?;
        Ok(moved)
    }

    /// A copy with this share of every simplex spread evenly. EM cannot leave a probability of 0, and is slow near it.
    fn softened(&self, share: f64, frozen: &Frozen) -> Result<Self>
    where
        Self: Clone,
    {
        let mut softened = self.clone();
        softened.visit(&mut Visitor { frozen, job: Job::Soften(share) })?;
        Ok(softened)
    }
}

/// Reads or changes the parameters that [`Parameters::visit`] shows it.
#[derive(Debug)]
pub struct Visitor<'a> {
    frozen: &'a Frozen,
    job: Job<'a>,
}

#[derive(Debug)]
enum Job<'a> {
    Read(&'a mut Coordinates),
    Write(&'a [f64], &'a mut usize),
    Soften(f64),
}

impl Visitor<'_> {
    /// Whether it replaces this real or positive parameter, so that what is derived from it must be renewed.
    pub fn changes(&self, name: &str) -> bool {
        matches!(self.job, Job::Write(..)) && !self.frozen.contains(name)
    }

    /// Visits a number of any sign. `scale` is a change in it that counts as large, in its own units.
    pub fn real(&mut self, name: &'static str, value: &mut f64, scale: f64) -> Result<()> {
        if let Some(new) = self.exchange(name, *value, scale, false) {
            *value = new;
            evo_core::Error::check_finite(name, &[new])?;
        }
        Ok(())
    }

    /// Visits a number that cannot be negative.
    pub fn positive(&mut self, name: &'static str, value: &mut f64) -> Result<()> {
        let old = value.ln();
        if let Some(log) = self.exchange(name, old, 1.0, true).filter(|&log| log != old) {
            *value = log.exp();
            evo_core::Error::check_positive(name, &[*value])?;
        }
        Ok(())
    }

    /// Visits a positive number that a fit keeps within a range. A jump past it would be undone, at a loss.
    pub fn positive_within(
        &mut self,
        name: &'static str,
        value: &mut f64,
        range: RangeInclusive<f64>,
    ) -> Result<()> {
        /// An end that depends on other parameters moves a little after the value was set.
        const SLACK: f64 = 1.01;
        let ((lowest, highest), old) = (range.into_inner(), *value);
        if let Job::Read(coordinates) = &mut self.job
            && !self.frozen.contains(name)
            && !(lowest * SLACK..highest / SLACK).contains(&old)
        {
            coordinates.limited.push(coordinates.values.len());
        }
        self.positive(name, value)?;
        *value = value.clamp(lowest.min(old), highest.max(old));
        Ok(())
    }

    /// Visits one probability, as the simplex of it and its complement.
    pub fn probability(&mut self, name: &'static str, value: &mut f64) -> Result<()> {
        let mut both = Simplex::new([*value, 1.0 - *value])?;
        self.simplex(name, &mut both)?;
        *value = both[0];
        Ok(())
    }

    /// Visits probabilities that sum to 1.
    pub fn simplex(&mut self, name: &'static str, simplex: &mut Simplex) -> Result<()> {
        if let Some(new) = self.exchange_simplex(name, simplex)? {
            *simplex = new;
        }
        Ok(())
    }

    /// Visits each row of a matrix as a simplex.
    pub fn stochastic(&mut self, name: &'static str, matrix: &mut StochasticMatrix) -> Result<()> {
        let mut rows = Vec::new();
        for row in matrix.rows() {
            rows.extend(self.exchange_simplex(name, row)?);
        }
        if !rows.is_empty() {
            *matrix = StochasticMatrix::from_simplices(rows)?;
        }
        Ok(())
    }

    /// Records a simplex, or returns the one that replaces it.
    fn exchange_simplex(&mut self, name: &'static str, old: &Simplex) -> Result<Option<Simplex>> {
        Ok(match &mut self.job {
            _ if self.frozen.contains(name) => None,
            Job::Read(coordinates) => {
                coordinates.push_simplex(name, old);
                None
            }
            Job::Write(values, used) => {
                **used += old.len();
                let logs = values.get(**used - old.len()..**used);
                logs.map(LogSimplex::from_log_weights).transpose()?.map(|logs| logs.to_simplex())
            }
            &mut Job::Soften(share) => {
                let softened = old.iter().map(|p| (1.0 - share) * p + share / old.len() as f64);
                Some(Simplex::from_weights(Vec::from_iter(softened))?)
            }
        })
    }

    /// Records a coordinate, or returns the one that replaces it.
    fn exchange(
        &mut self,
        name: &'static str,
        value: f64,
        scale: f64,
        is_log: bool,
    ) -> Option<f64> {
        match &mut self.job {
            _ if self.frozen.contains(name) => {}
            Job::Read(coordinates) => coordinates.push(name, value, scale, is_log),
            Job::Write(values, used) => {
                **used += 1;
                return Some(values.get(**used - 1).copied().unwrap_or(value));
            }
            Job::Soften(_) => {}
        }
        None
    }
}
