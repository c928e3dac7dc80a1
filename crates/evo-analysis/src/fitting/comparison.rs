//! The sizes that a fit tried, side by side.

use evo_fit::Stop;
use evo_report::plot::{Axis, Colour, Figure, Mark, Panel, Point, Scale};
use evo_report::{Listing, Report};
use evo_text::{Monitor, count, option};

/// A model has one size, or an outer one and an inner one.
pub struct Comparison {
    /// What each size counts, outermost first.
    pub nouns: Vec<&'static str>,
    pub criteria: Vec<&'static str>,
    pub candidates: Vec<Candidate>,
    pub chosen: usize,
}

pub struct Candidate {
    pub sizes: Vec<usize>,
    pub log_likelihood: f64,
    pub parameters: usize,
    pub criteria: Vec<f64>,
    pub stop: Stop,
    pub has_spike: bool,
    pub overparameterized: bool,
    pub unused: usize,
}

impl Candidate {
    fn remark(&self) -> String {
        match self.stop {
            _ if self.has_spike => "has a spike".into(),
            _ if self.overparameterized => "not identified".into(),
            Stop::Converged if self.unused == 0 => String::new(),
            Stop::Converged => format!("{} unused", self.unused),
            stop => stop.to_string(),
        }
    }
}

impl Comparison {
    pub fn note_sizes_at_the_edge(&self, monitor: &Monitor) {
        for (place, noun) in self.nouns.iter().enumerate() {
            let won = self.candidates[self.chosen].sizes[place];
            let mut sizes = self.candidates.iter().map(|tried| tried.sizes[place]);
            if sizes.clone().all(|size| size <= won) && sizes.any(|size| size < won) {
                monitor.note(format!(
                    "the largest size tried won; more {} may be better still",
                    option(&format!("{noun}s"))
                ));
            }
        }
    }

    /// Adds the table and the figure, if there was a choice.
    pub fn describe<'a>(&'a self, report: Report<'a>) -> Report<'a> {
        if self.candidates.len() == 1 {
            return report;
        }
        report.table(self.listing("Sizes compared")).figure(|| Ok(self.figure()))
    }

    pub fn listing(&self, title: &str) -> Listing<'_> {
        let others = [&["log likelihood", "parameters"], &self.criteria[..], &[""]].concat();
        let header = self
            .nouns
            .iter()
            .map(|noun| format!("{noun}s"))
            .chain(others.into_iter().map(String::from));
        let listing = Listing::new(header, self.candidates.len(), |index, row| {
            let tried = &self.candidates[index];
            let row = tried.sizes.iter().fold(row, |row, &size| row.integer(size));
            row.fixed(tried.log_likelihood, 2).integer(tried.parameters);
            let row = tried.criteria.iter().fold(row, |row, &criterion| row.fixed(criterion, 2));
            row.text(if index == self.chosen { "chosen".into() } else { tried.remark() });
        });
        let listing = if self.nouns.len() > 1 { listing.in_full() } else { listing };
        listing.titled(format!("{title} (the lowest BIC without a spike wins)"))
    }

    fn figure(&self) -> Figure {
        const TITLE: &str = "BIC against size";
        let bic = self.criteria.iter().position(|&name| name == "BIC").unwrap_or_default();
        let curve = |row: &[Candidate]| {
            let sound = row.iter().filter(|tried| !tried.has_spike && !tried.overparameterized);
            let points: Vec<Point> = sound
                .map(|tried| [tried.sizes[self.nouns.len() - 1] as f64, tried.criteria[bic]])
                .collect();
            [Mark::Line(points.clone()), Mark::Points(points)]
        };
        let panel = |sizes: &str| Panel::new(Axis::new(sizes, Scale::Whole), Axis::linear("BIC"));
        if let [noun] = self.nouns[..] {
            let won = self.candidates[self.chosen].sizes[0];
            let panel = panel(&format!("{noun}s"))
                .layers(curve(&self.candidates))
                .layer(Mark::Vertical(won as f64).coloured(Colour::Muted));
            return Figure::new(TITLE, [panel]).caption(format!(
                "Lower is better, and {} won. Fits with a spike are left out.",
                count(won, noun)
            ));
        }
        let rows = || self.candidates.chunk_by(|a, b| a.sizes[0] == b.sizes[0]);
        let layers =
            rows().enumerate().flat_map(|(index, row)| curve(row).map(|mark| mark.of_type(index)));
        Figure::new(TITLE, [panel("types of individual").layers(layers)])
            .types(rows().map(|row| count(row[0].sizes[0], self.nouns[0])))
            .caption("Lower is better. Fits with a spike are left out.")
    }
}
