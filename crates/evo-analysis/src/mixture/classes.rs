//! The checks of a latent class model, whose margins always fit.

use evo_fit::{ClassCheck, Family, Observations};
use evo_report::plot::{Axis, Colour, Figure, Mark, Panel, Scale};
use evo_report::{Listing, Report};
use evo_text::{Monitor, Result, readable};
use serde_json::{Value, json};

use super::{MixtureModel, NOUN};

/// Under local independence a pair's χ² for each degree of freedom is seldom above this.
const LARGE_RESIDUAL: f64 = 3.84;

/// A note needs far more, since there are many pairs.
const CLEAR_RESIDUAL: f64 = 15.0;

const MOST_PAIRS: usize = 10;
const MOST_PROFILED: usize = 40;

pub struct Classes {
    check: ClassCheck,
    /// The names of the worst pairs.
    pairs: Vec<[String; 2]>,
}

impl Classes {
    /// There is nothing to check unless all columns are symbols without predictors, and there are several.
    pub fn new(
        model: &MixtureModel,
        data: &Observations,
        parameters: usize,
        monitor: &Monitor,
    ) -> Result<Option<Self>> {
        let MixtureModel { mixture, variables, .. } = model;
        if variables.len() < 2 || variables.iter().any(|fitted| fitted.is_number()) {
            return Ok(None);
        }
        // The coefficients of the weights do not show in a table of answers.
        let unseen = mixture
            .coefficients()
            .map_or(0, |all| all.predictors().len() * (mixture.weights().len() - 1));
        let Ok(check) = ClassCheck::new(
            mixture.family(),
            &model.mean_weights(data)?,
            data,
            parameters.saturating_sub(unseen),
        ) else {
            return Ok(None);
        };
        let names =
            |(columns, _): &([usize; 2], f64)| columns.map(|column| variables[column].name.clone());
        let pairs: Vec<_> = check.pairs.iter().map(names).collect();
        if check.pairs[0].1 > CLEAR_RESIDUAL {
            let [a, b] = &pairs[0];
            monitor.note(format!("`{a}` and `{b}` are more closely tied than the classes explain; try more {NOUN}s, or leave one out"));
        }
        Ok(Some(Self { check, pairs }))
    }

    /// The key `fit.classes`.
    pub fn record(&self) -> Value {
        let ClassCheck { g_squared, degrees_of_freedom, p_value, pairs } = &self.check;
        let pairs = self
            .pairs
            .iter()
            .zip(pairs)
            .map(|(names, (_, residual))| json!({ "columns": names, "residual": residual }));
        json!({ "g_squared": g_squared, "degrees_of_freedom": degrees_of_freedom, "p_value": p_value, "pairs": Vec::from_iter(pairs) })
    }

    pub fn describe<'a>(&'a self, report: Report<'a>) -> Report<'a> {
        let ClassCheck { g_squared, degrees_of_freedom, p_value, pairs } = &self.check;
        let verdict = match p_value {
            Some(p) => format!("p = {}", readable(*p)),
            None if *degrees_of_freedom > 0.0 => "with too few rows for a p-value".into(),
            None => "which leaves nothing to test".into(),
        };
        let listing = Listing::new(
            ["column", "and", "residual"],
            pairs.len().min(MOST_PAIRS),
            |index, row| {
                row.text(&self.pairs[index][0])
                    .text(&self.pairs[index][1])
                    .fixed(pairs[index].1, 2);
            },
        );
        report
            .say(format!(
                "G² is {g_squared:.2} on {} degrees of freedom, {verdict}.",
                readable(*degrees_of_freedom)
            ))
            .table(listing.titled(
                "The largest pairwise residuals (χ² for each degree of freedom; above 4 is large)",
            ))
            .figure(|| Ok(self.figure()))
    }

    fn figure(&self) -> Figure {
        let names = self.pairs.iter().take(MOST_PAIRS).map(|[a, b]| format!("{a}, {b}")).collect();
        let worst = self.check.pairs.iter().take(MOST_PAIRS).zip(0u32..);
        let points = worst.map(|((_, residual), at)| [*residual, at.into()]).collect();
        let panel = Panel::new(
            Axis::linear("χ² for each degree of freedom"),
            Axis::new("", Scale::Categories(names)),
        )
        .layer(Mark::Points(points).coloured(Colour::Muted))
        .layer(Mark::Vertical(LARGE_RESIDUAL));
        Figure::new("Check of fit: pairs of answers", [panel])
            .caption("A pair well right of the line is more closely tied than the classes explain.")
    }
}

/// Each class's chance of each answer. Of two answers only the second is shown.
pub fn profiles(model: &MixtureModel) -> Figure {
    let answers = model.variables.iter().enumerate().flat_map(|(column, fitted)| {
        let symbols =
            fitted.symbols.iter().enumerate().skip(usize::from(fitted.symbols.len() == 2));
        symbols.map(move |(place, symbol)| {
            (column, place as f64, format!("{} = {symbol}", fitted.name))
        })
    });
    let answers: Vec<_> = answers.take(MOST_PROFILED).collect();
    let classes = 0..model.mixture.weights().len();
    let profile = |index: usize| {
        let chance = |(&(column, symbol, _), at): (&(usize, f64, String), u32)| {
            [model.mixture.family().probability(index, column, symbol), at.into()]
        };
        let points: Vec<_> = answers.iter().zip(0..).map(chance).collect();
        [Mark::Line(points.clone()), Mark::Points(points)].map(|mark| mark.of_type(index))
    };
    let names = Scale::Categories(answers.iter().map(|(.., name)| name.clone()).collect());
    let panel = Panel::new(
        Axis::new("chance of the answer", Scale::Percent).range(0.0, 1.0),
        Axis::new("", names),
    );
    Figure::new("The profiles of the classes", [panel.layers(classes.clone().flat_map(profile))])
        .caption("Each line joins one class's chances of giving these answers.")
        .types(classes.map(|index| format!("{NOUN} {index}")))
}
