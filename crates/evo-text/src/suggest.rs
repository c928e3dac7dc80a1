//! The error for a name that is not among the known ones.

use crate::error::Error;
use crate::escape::shortened;

const MOST_LISTED: usize = 20;

/// "there is no column `wieght`; did you mean `weight`?", or else a list of the known names.
pub fn unknown(what: &str, name: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> Error {
    let known: Vec<_> = known.into_iter().collect();
    let known: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
    let start = |name: &str| name.to_lowercase().chars().take(100).collect::<String>();
    let wanted = start(name);
    let likeness = |other: &str| strsim::jaro_winkler(&wanted, &start(other));
    let nearest = known.iter().map(|other| (likeness(other), other)).rev();
    let advice = match nearest.max_by(|a, b| a.0.total_cmp(&b.0)) {
        None => String::new(),
        Some((likeness, other)) if likeness > 0.75 => format!("; did you mean `{other}`?"),
        Some(_) if known.len() > MOST_LISTED => {
            format!("; choose from {}, …", known[..MOST_LISTED].join(", "))
        }
        Some(_) => format!("; choose from {}", known.join(", ")),
    };
    crate::error!(Unknown, "there is no {what} `{}`{advice}", shortened(name))
}
