//! The shapes of covariance, and the families, among which BIC chose.

use evo_fit::{BuiltIn, Fit, Model, Product, SizeChoice};
use evo_report::plot::{Axis, Colour, Figure, Mark, Panel, Point, Scale};
use evo_report::{Listing, Report};
use evo_text::count;
use itertools::Itertools;
use serde::Serialize;

/// Every family that was compared. It is empty if there was only one.
#[derive(Serialize)]
#[serde(transparent)]
pub struct Alternatives {
    all: Vec<Alternative>,
    #[serde(skip)]
    chosen: usize,
}

#[derive(Serialize)]
struct Alternative {
    /// What sets it apart, such as `tied-diag` or `poisson`.
    name: String,
    /// Its fits that could win.
    sizes: Vec<Sized>,
}

#[derive(Serialize)]
struct Sized {
    size: usize,
    log_likelihood: f64,
    parameters: usize,
    bic: f64,
}

/// The shape of the first measurements, or nothing, and the family of each column.
fn features(family: &Product) -> Vec<String> {
    let blocks = family.built_in().unwrap_or_default();
    let shape = blocks.iter().map(BuiltIn::plain).find_map(BuiltIn::underlying_gaussian);
    let shape = shape.map(|gaussian| gaussian.shape().to_string()).unwrap_or_default();
    let names = |block: &BuiltIn| vec![block.name().to_string(); block.family().columns()];
    [shape].into_iter().chain(blocks.iter().flat_map(names)).collect()
}

impl Alternatives {
    pub fn new<M: Model<Family = Product>>(choice: &SizeChoice<M>) -> Self {
        let families = choice.families().iter().filter(|fits| !fits.is_empty());
        let features: Vec<_> =
            families.clone().map(|fits| features(fits[0].model.family())).collect();
        let differs = |&place: &usize| !features.iter().map(|own| &own[place]).all_equal();
        let sized = |fit: &Fit<M>| {
            let Fit { log_likelihood, parameters, .. } = *fit;
            Sized { size: fit.sizes.len(), log_likelihood, parameters, bic: fit.bic() }
        };
        let alternative = |(fits, own): (&Vec<Fit<M>>, &Vec<String>)| Alternative {
            name: (0..own.len())
                .filter(differs)
                .map(|place| &own[place])
                .filter(|name| !name.is_empty())
                .unique()
                .join(", "),
            sizes: fits.iter().filter(|fit| fit.can_win()).map(sized).collect(),
        };
        let all = families.zip(&features).map(alternative).filter(|_| features.len() > 1).collect();
        let earlier = &choice.families()[..choice.chosen_family()];
        Self { all, chosen: earlier.iter().filter(|fits| !fits.is_empty()).count() }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// The name of the winner, if there was a choice.
    pub fn winner(&self) -> Option<&str> {
        self.all.get(self.chosen).map(|winner| &*winner.name)
    }

    /// Adds the best size of each.
    pub fn describe<'a>(&'a self, noun: &str, report: Report<'a>) -> Report<'a> {
        if self.is_empty() {
            return report;
        }
        let header = ["model", &format!("best number of {noun}s"), "BIC", ""].map(String::from);
        let listing = Listing::new(header, self.all.len(), |index, row| {
            let Alternative { name, sizes } = &self.all[index];
            let remark = if index == self.chosen { "chosen" } else { "" };
            match sizes.iter().min_by(|a, b| a.bic.total_cmp(&b.bic)) {
                Some(best) => row.text(name).integer(best.size).fixed(best.bic, 2).text(remark),
                None => row.text(name).text("").text("").text("has a spike"),
            };
        });
        report.table(listing.titled("Models compared"))
    }

    pub fn figure(&self, noun: &str, won: usize) -> Figure {
        let curve = |(index, alternative): (usize, &Alternative)| {
            let points: Vec<Point> =
                alternative.sizes.iter().map(|fit| [fit.size as f64, fit.bic]).collect();
            [Mark::Line(points.clone()), Mark::Points(points)].map(|mark| mark.of_type(index))
        };
        let panel = Panel::new(Axis::new(format!("{noun}s"), Scale::Whole), Axis::linear("BIC"))
            .layers(self.all.iter().enumerate().flat_map(curve))
            .layer(Mark::Vertical(won as f64).coloured(Colour::Muted));
        Figure::new("BIC against size", [panel])
            .types(self.all.iter().map(|alternative| &*alternative.name))
            .caption(format!(
                "Lower is better, and {} won with {}. Fits with a spike are left out, and a model that fell far behind lacks some sizes.",
                self.winner().unwrap_or_default(),
                count(won, noun)
            ))
    }
}
