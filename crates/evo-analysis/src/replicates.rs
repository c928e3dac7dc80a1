//! Which replicate each column belongs to, where the options give the columns' times.

use evo_text::{Result, count, ensure, option};
use itertools::Itertools;

/// Replicates that stand side by side.
#[derive(Default)]
pub struct Replicates {
    /// There are none for a single series that the user did not name.
    pub names: Vec<String>,
    /// `None` for a start that all share.
    pub of_columns: Vec<Option<usize>>,
}

impl Replicates {
    /// The first column of a time belongs to the first replicate, and so on, unless the groups are given. A start that stands once is shared.
    pub fn new(times: &[f64], groups: &[String], ago: bool) -> Result<Self> {
        ensure!(
            groups.is_empty() || groups.len() == times.len(),
            Usage,
            "{} gives {}, but {} gives {}",
            option("groups"),
            count(groups.len(), "name"),
            option("times"),
            count(times.len(), "time")
        );
        let occurrence =
            |column: usize| times[..=column].iter().filter(|&&time| time == times[column]).count();
        let name = |column: usize| {
            groups
                .get(column)
                .map_or_else(|| occurrence(column).to_string(), |name| name.trim().into())
        };
        let labels: Vec<String> = (0..times.len()).map(name).collect();
        let first = times.iter().copied().reduce(if ago { f64::max } else { f64::min });
        let start = times.iter().positions(|&time| Some(time) == first).exactly_one().ok();
        let shared = start.filter(|_| !labels.iter().all_equal());
        let owned = |column: usize| (Some(column) != shared).then(|| &labels[column]);
        let mut names: Vec<String> = (0..times.len()).filter_map(owned).unique().cloned().collect();
        let code =
            |column| owned(column).and_then(|label| names.iter().position(|name| name == label));
        let of_columns = (0..times.len()).map(code).collect();
        if groups.is_empty() && names.len() == 1 {
            names.clear();
        }
        Ok(Self { names, of_columns })
    }
}
