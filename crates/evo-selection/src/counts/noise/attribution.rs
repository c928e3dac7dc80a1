//! Which sources of noise the residuals call for, and what to assume where the design cannot tell.

use super::reml::Reml;
use super::residuals::Residuals;
use super::{Bottleneck, BySource, DRIFT, GROWTH, Growth, Noise, SAMPLING, SCATTER, Sandwich};
use crate::counts::newton::Class;
use crate::counts::table::Counts;
use crate::counts::zero::median;

/// The deviance by which a source must improve the fit, as in Akaike's criterion.
///
/// Few residuals cannot rule out growth, or drift in a lone series, and to miss them overstates certainty. So with fewer
/// degrees of freedom than `AMPLE_FREEDOM`, proportionally less will do for those.
const CLEAR_GAIN: f64 = 2.0;
const AMPLE_FREEDOM: f64 = 100.0;

/// A source with this many degrees of freedom of its own is kept without a fit that lacks it.
const PLAIN_TO_SEE: f64 = 50.0;

/// Drift that one series only just shows has about one degree of freedom, which would triple its interval for no gain in coverage.
const FREEDOM_OF_DRIFT: f64 = 4.0;

/// With this many types, drift can be told from a change of fitness, and the scatter of the rates is a usable limit on the noise.
pub(in crate::counts) const MANY_TYPES: usize = 20;

/// The median of χ² with one degree of freedom.
pub(in crate::counts) const MEDIAN_SQUARE: f64 = 0.4549;

/// What the design of an experiment cannot show about its noise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
pub enum BlindSpot {
    /// The fit leaves no residuals, so the intervals allow for sampling alone.
    AllNoise,
    /// The same in a library of many types. The intervals take the scatter of the typical rates for noise.
    Residuals,
    /// Drift cannot be told from the noise of reading, so there is no estimate of the bottleneck.
    Bottleneck,
    /// As with `Bottleneck`, and the intervals depend on which it is. They are the widest that the rates' own scatter allows.
    KindOfNoise,
    /// In several regions, a few types depart from a constant fitness in ways that last, which may be drift, or fitness that differs between
    /// times or regions. The intervals of the constant rates are those of an average over these times and regions.
    LastingNoise,
}

/// What the residuals show.
pub(in crate::counts) struct Measured {
    /// The noise in a constant rate.
    pub noise: Noise,
    /// The noise with all that lasts told apart, so that its dispersion is what is gone by the next sample.
    pub passing: Noise,
    pub blind_spot: Option<BlindSpot>,
}

/// The noise of a class of these counts. `sandwiches` are those of its members.
pub(in crate::counts) fn measure(
    class: &Class,
    sandwiches: &[Sandwich],
    counts: &Counts,
) -> Measured {
    const PASSING: &[usize] = &[SAMPLING, GROWTH];
    let residuals = Residuals::of(class, counts.shared_start);
    let freedom = residuals.degrees_of_freedom();
    let alone = |noise, blind_spot| Measured { noise, passing: noise, blind_spot };
    if freedom < 0.5 {
        return alone(Noise::MULTINOMIAL, Some(BlindSpot::AllNoise));
    }
    let pearson = residuals.deviance(&BySource::x()).squares / freedom;
    let plain = Noise { pearson, degrees_of_freedom: freedom.max(1.0), ..Noise::MULTINOMIAL };
    let is_library = residuals.rates() >= MANY_TYPES;
    let is_lone = !is_library && !residuals.has_replicates();
    let fit = |sources: &[usize]| prune(&residuals, sources, pearson, is_lone);
    let noise = |fit: Reml| as_noise(&fit, plain, class, sandwiches);
    let between = |narrow: &[usize], wide: &[usize]| {
        let widest = widest_allowed([fit(narrow), fit(wide)], class, sandwiches);
        alone(noise(widest), Some(BlindSpot::KindOfNoise))
    };
    match (residuals.longest(), residuals.has_replicates()) {
        (2, _) if is_library && counts.shared_start.is_some() => {
            between(&[DRIFT, SCATTER], PASSING)
        }
        (3, false) if is_library => between(PASSING, &[GROWTH, DRIFT]),
        (2, _) | (3, false) => alone(noise(fit(PASSING)), Some(BlindSpot::Bottleneck)),
        (_, has_groups) => {
            let sources = [SAMPLING, GROWTH, DRIFT, SCATTER];
            let all = noise(fit(&sources[..if has_groups { 4 } else { 3 }]));
            let lasts = all.bottleneck.is_some() || all.scatter.is_some();
            if !lasts || is_library || (has_groups && counts.are_replicates) {
                return alone(all, None);
            }
            if !has_groups {
                let degrees_of_freedom =
                    all.degrees_of_freedom.max(FREEDOM_OF_DRIFT).min(plain.degrees_of_freedom);
                return Measured {
                    noise: Noise { degrees_of_freedom, ..all },
                    passing: all,
                    blind_spot: None,
                };
            }
            Measured {
                noise: noise(fit(PASSING)),
                passing: all,
                blind_spot: Some(BlindSpot::LastingNoise),
            }
        }
    }
}

/// `plain` is the noise of one factor alone.
fn as_noise(fit: &Reml, plain: Noise, class: &Class, sandwiches: &[Sandwich]) -> Noise {
    if fit.variances.rows(GROWTH, 3).max() == 0.0 {
        return plain;
    }
    let shares = sandwiches.iter().map(Sandwich::unit_effects);
    let typical: BySource = shares.map(|effects| effects / effects.dot(&fit.variances)).sum();
    let degrees_of_freedom =
        fit.degrees_of_freedom(&typical).min(plain.degrees_of_freedom).max(1.0);
    let found = |source: usize| Some(fit.variances[source]).filter(|&variance| variance > 0.0);
    let (base, every) = (fit.variances[SAMPLING], usual_interval(class));
    Noise {
        pearson: if found(GROWTH).is_some() { plain.dispersion() } else { base },
        degrees_of_freedom,
        growth: found(GROWTH).map(|coefficient| Growth {
            base,
            coefficient,
            exponent: 1.0,
            degrees_of_freedom,
        }),
        bottleneck: found(DRIFT).map(|drift| Bottleneck { size: (drift * every).recip(), every }),
        scatter: found(SCATTER).map(f64::sqrt),
    }
}

/// Fits these sources, and drops one after another while the least needed gains too little.
fn prune(residuals: &Residuals, sources: &[usize], pearson: f64, is_lone: bool) -> Reml {
    let needed = |source: usize| match source == GROWTH || (source == DRIFT && is_lone) {
        true => CLEAR_GAIN * (residuals.degrees_of_freedom() / AMPLE_FREEDOM).min(1.0),
        false => CLEAR_GAIN,
    };
    let mut fit = Reml::fit(residuals, sources, &(BySource::x() * pearson));
    loop {
        let variances = fit.variances;
        fit.sources.retain(|&source| variances[source] > 0.0);
        let is_doubtful = |&&source: &&usize| {
            source != SAMPLING && fit.degrees_of_freedom(&BySource::ith(source, 1.0)) < PLAIN_TO_SEE
        };
        let without = |&source: &usize| {
            let others: Vec<usize> =
                fit.sources.iter().copied().filter(|&other| other != source).collect();
            let smaller = Reml::fit(residuals, &others, &fit.variances);
            (smaller.deviance - fit.deviance - needed(source), smaller)
        };
        let trials = fit.sources.iter().filter(is_doubtful).map(without);
        match trials.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((surplus, smaller)) if surplus < 0.0 => fit = smaller,
            _ => return fit,
        }
    }
}

/// Between two accounts that fit the residuals alike, the one nearest to the wider that is no wider than the scatter
/// of the rates themselves, which holds all the noise and selection too.
fn widest_allowed([narrow, wide]: [Reml; 2], class: &Class, sandwiches: &[Sandwich]) -> Reml {
    let middle = median(class.rates.iter().copied());
    let usual = median(sandwiches.iter().map(|sandwich| sandwich.information));
    let well_measured =
        sandwiches.iter().zip(&class.rates).filter(|(sandwich, _)| sandwich.information >= usual);
    // Each type's rate is within the median error from some point of the way on, so half are from the median of those.
    let crossing = |(sandwich, rate): (&Sandwich, &f64)| {
        let [from, to] = [&narrow, &wide].map(|fit| sandwich.unit_effects().dot(&fit.variances));
        let needed = (rate - middle).powi(2) * sandwich.information / MEDIAN_SQUARE;
        (needed - from) / (to - from).max(f64::MIN_POSITIVE)
    };
    let way = median(well_measured.map(crossing)).clamp(0.0, 1.0);
    let variances = narrow.variances.lerp(&wide.variances, way);
    let mut nearer = if way < 0.5 { narrow } else { wide };
    nearer.variances = variances;
    nearer
}

fn usual_interval(class: &Class) -> f64 {
    median(class.paths.iter().flat_map(|path| path.times.windows(2)).map(|pair| pair[1] - pair[0]))
}
