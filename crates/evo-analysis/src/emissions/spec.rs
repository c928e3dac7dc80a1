//! A family as users type it.

use std::fmt;
use std::str::FromStr;

use evo_fit::FamilyName;
use evo_text::unknown;

/// A family with its trials and its masses. It parses from `poisson`, `binomial(12)`, `gamma+zero` or `beta+zero+mass(1)`.
#[derive(Clone, Debug, PartialEq)]
pub struct FamilySpec {
    /// The family.
    pub name: FamilyName,
    /// A binomial's number of trials.
    pub trials: Option<Trials>,
    /// The values that have a mass of their own.
    pub masses: Vec<f64>,
}

/// Where a binomial's number of trials comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum Trials {
    /// It is the same in every row.
    Fixed(u64),
    /// This column holds it.
    Column(String),
}

impl From<FamilyName> for FamilySpec {
    fn from(name: FamilyName) -> Self {
        Self { name, trials: None, masses: Vec::new() }
    }
}

impl FamilySpec {
    /// Whether `other` has all that this states.
    pub(crate) fn admits(&self, other: &Self) -> bool {
        self.name == other.name
            && self.trials == other.trials
            && self.masses.iter().all(|value| other.masses.contains(value))
    }
}

/// What stands between the brackets of `name(...)`, if the text is that.
pub fn argument_of<'a>(name: &str, text: &'a str) -> Option<&'a str> {
    let (before, rest) = text.trim().split_once('(')?;
    rest.strip_suffix(')').filter(|_| before.trim().eq_ignore_ascii_case(name)).map(str::trim)
}

impl FromStr for FamilySpec {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let value_of = |suffix: &str| match suffix.trim().eq_ignore_ascii_case("zero") {
            true => Some(0.0),
            false => {
                argument_of("mass", suffix)?.parse().ok().filter(|value: &f64| value.is_finite())
            }
        };
        let last_mass = |end: usize| {
            text[..end]
                .rmatch_indices('+')
                .find_map(|(at, _)| Some((at, value_of(&text[at + 1..end])?)))
        };
        let (mut family, mut masses) = (text, Vec::new());
        while let Some((at, value)) = last_mass(family.len()) {
            family = &text[..at];
            masses.push(value + 0.0);
        }
        masses.sort_unstable_by(f64::total_cmp);
        masses.dedup();
        if let Some(trials) = argument_of("binomial", family) {
            let trials = match trials.parse::<f64>() {
                Ok(number) if number >= 1.0 && number.fract() == 0.0 => {
                    Trials::Fixed(number as u64)
                }
                Ok(_) => {
                    return Err(format!(
                        "the {trials} trials of a binomial must be a whole number from 1"
                    ));
                }
                Err(_) => Trials::Column(trials.into()),
            };
            return Ok(Self { name: FamilyName::Binomial, trials: Some(trials), masses });
        }
        let is_meant = |name: &&str| name.eq_ignore_ascii_case(family.trim());
        match FamilyName::ALL.iter().find(|known| known.entry().names.iter().any(is_meant)) {
            Some(FamilyName::Binomial) => {
                Err("a binomial needs its trials, as in binomial(12) or binomial(COL)".into())
            }
            Some(FamilyName::Categorical) if !masses.is_empty() => {
                Err("each symbol of a categorical column has a mass already".into())
            }
            Some(&name) => Ok(Self { name, trials: None, masses }),
            None if family.contains('+') => {
                Err(format!("in `{text}`, write a mass as +zero or +mass(VALUE)"))
            }
            None => {
                Err(unknown("family", family, FamilyName::ALL.iter().map(FamilyName::to_string))
                    .to_string())
            }
        }
    }
}

impl fmt::Display for FamilySpec {
    fn fmt(&self, text: &mut fmt::Formatter) -> fmt::Result {
        write!(text, "{}", self.name)?;
        match &self.trials {
            Some(Trials::Fixed(trials)) => write!(text, "({trials})")?,
            Some(Trials::Column(name)) => write!(text, "({name})")?,
            None => {}
        }
        self.masses.iter().try_for_each(|value| match value {
            0.0 => write!(text, "+zero"),
            _ => write!(text, "+mass({value})"),
        })
    }
}
