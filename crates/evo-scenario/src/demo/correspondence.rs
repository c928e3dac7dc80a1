//! What each demo finds.

use evo_analysis::Describe;
use evo_report::Report;
use evo_report::plot::Figure;
use evo_text::Result;

/// One computation, run in both vocabularies.
pub struct Correspondence {
    /// The result as a biologist reads it, in one line.
    pub evolution: String,
    /// The result as a statistician reads it, in one line.
    pub inference: String,
    /// The largest measured difference between the two.
    pub difference: f64,
    /// What `evo demo TOPIC` shows, with its figures.
    pub walk_through: Report<'static>,
}

/// The widest gap between two readings. It is NaN if any is, so that a failed run cannot pass for agreement.
pub fn largest_difference<'a>(
    evolution: impl IntoIterator<Item = &'a f64>,
    inference: impl IntoIterator<Item = &'a f64>,
) -> f64 {
    let gaps = evolution.into_iter().zip(inference).map(|(a, b)| (a - b).abs());
    gaps.max_by(f64::total_cmp).unwrap_or(f64::NAN)
}

/// The picture that stands for a result.
pub fn picture(result: &(impl Describe + ?Sized)) -> Result<Figure> {
    Ok(result.report()?.figures(1)?.pop().ok_or("the result has no picture")?)
}
