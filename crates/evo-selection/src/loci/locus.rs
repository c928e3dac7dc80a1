//! One locus's rate, interval and test.

use std::collections::BTreeMap;

use super::curve::{Curve, Polynomial, Profile};
use super::likelihood::Likelihood;
use super::tier::Reach;

/// What the samples say of one locus. All is `None` if it never varies, or is never seen at two times.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Locus {
    /// Half the log fitness of the allele's homozygote, per unit of time. `None` if ever stronger selection fits as well.
    pub rate: Option<f64>,
    /// The 95% profile interval. `None` is no bound.
    pub interval: [Option<f64>; 2],
    /// The heterozygote's log fitness, as a share of the homozygote's.
    pub dominance: Option<f64>,
    /// Twice the gain in log likelihood over no selection.
    pub likelihood_ratio: Option<f64>,
    /// By χ² with one degree of freedom, or with as many as neutral loci show if the dominance is fitted.
    pub p_value: Option<f64>,
    /// The lowest false discovery rate at which the locus is a finding.
    pub q_value: Option<f64>,
}

/// With rates per generation, and no p-value. `dominance` is `None` if it is to be fitted.
pub(super) fn fit(likelihood: &mut Likelihood, dominance: Option<f64>) -> Option<Locus> {
    /// From this gain on, many small surprises may have added up to put the neutral path in the tails.
    const LARGE_GAIN: f64 = 10.0;
    let (profile, mut neutral, fitted) = match dominance {
        Some(_) => along_rates(likelihood)?,
        None => with_free_heterozygote(likelihood)?,
    };
    let Profile { peak: (rate, highest), interval, is_unbounded, .. } = profile;
    if highest - neutral > LARGE_GAIN {
        neutral = likelihood.reaching([0, 0], Reach::Far);
    }
    let gain = if neutral.is_finite() { (highest - neutral).max(0.0) } else { Reach::Far.into() };
    Some(Locus {
        rate: (!is_unbounded).then_some(rate),
        interval,
        dominance: dominance.or(fitted.filter(|fitted| fitted.is_finite() && !is_unbounded)),
        likelihood_ratio: Some(2.0 * gain),
        ..Locus::default()
    })
}

/// The profile of the rate, the log likelihood with no selection, and the fitted dominance.
type Findings = (Profile, f64, Option<f64>);

fn along_rates(likelihood: &mut Likelihood) -> Option<Findings> {
    let nodes = likelihood.tier.nodes;
    let measure = |node| (nodes.lattice.at(node), likelihood.at([node, 0]));
    let mut curve = Curve::new(nodes.ends(), measure);
    Some((curve.profile(0)?, curve.height(0), None))
}

/// The heterozygote's excess is searched, not the dominance, which is infinite where the homozygotes are equal.
fn with_free_heterozygote(likelihood: &mut Likelihood) -> Option<Findings> {
    let nodes = likelihood.tier.nodes;
    let lattice = nodes.lattice;
    let neutral = likelihood.at([0, 0]);
    // For each node of the rate, the best node of the excess and the best excess.
    let mut ridge: BTreeMap<i32, (i32, f64)> = BTreeMap::new();
    let measure = |rate: i32| {
        let nearest = ridge.iter().min_by_key(|(known, _)| known.abs_diff(rate));
        let measure = |excess| (lattice.at(excess), likelihood.at([rate, excess]));
        let mut curve = Curve::new(nodes.excesses(rate), measure);
        let summit = curve.climb(nearest.map_or(0, |(_, &(summit, _))| summit));
        let (excess, height) = curve.peak(summit);
        ridge.insert(rate, (summit, excess));
        (lattice.at(rate), height)
    };
    let profile = Curve::new(nodes.ends(), measure).profile(0)?;
    let near = ridge.range(profile.summit - 1..=profile.summit + 1);
    let excesses =
        Polynomial::through(near.map(|(&rate, &(_, excess))| (lattice.at(rate), excess)));
    let (rate, _) = profile.peak;
    Some((profile, neutral, Some(0.5 + excesses.at(rate).0 / (2.0 * rate))))
}
