//! The log likelihood of a table.

use evo_report::{Listing, Report};
use evo_text::{Result, readable};
use serde::Serialize;

use crate::figures::Pictures;
use crate::outcome::Describe;

/// The log likelihood of a table under a model.
#[derive(Serialize)]
pub struct Score<'a> {
    /// Of the whole table.
    pub log_likelihood: f64,
    /// Of each sequence or group.
    pub sequences: Vec<SequenceScore>,
    /// What was scored, and how many observations that is. Counts have neither.
    #[serde(skip)]
    subject: Option<(String, f64)>,
    #[serde(skip)]
    pictures: Pictures<'a>,
}

/// One sequence's or group's part of a [`Score`].
#[derive(Serialize)]
#[allow(missing_docs, reason = "the names say it all")]
pub struct SequenceScore {
    pub name: String,
    pub log_likelihood: f64,
}

impl<'a> Score<'a> {
    pub(crate) fn new(
        names: Vec<String>,
        logs: &[f64],
        subject: Option<(String, f64)>,
        pictures: Pictures<'a>,
    ) -> Self {
        let score = |(name, &log_likelihood)| SequenceScore { name, log_likelihood };
        let sequences = names.into_iter().zip(logs).map(score).collect();
        Self { log_likelihood: logs.iter().sum(), sequences, subject, pictures }
    }
}

impl Describe for Score<'_> {
    fn report(&self) -> Result<Report<'_>> {
        let total = readable(self.log_likelihood);
        let (report, part) = match &self.subject {
            Some((read, observations)) => {
                let mean = readable(self.log_likelihood / observations);
                let result = format!("Log likelihood {total}, or {mean} for each observation.");
                (Report::new("The likelihood of the data").say(read).say(result), "sequence")
            }
            None => (Report::new("Score").say(format!("The log likelihood is {total}.")), "group"),
        };
        let listing = Listing::new([part, "log_likelihood"], self.sequences.len(), |index, row| {
            row.text(&self.sequences[index].name).number(self.sequences[index].log_likelihood);
        });
        let report = self.pictures.add_to(report.json(self));
        Ok(if self.sequences.len() > 1 { report.table(listing) } else { report.csv(listing) })
    }
}
