//! The sentences and the tables.

use evo_report::{Listing, Report};
use evo_selection::loci::{Locus, SizeEstimate};
use evo_table::TimeScale;
use evo_text::{count, option, readable};
use itertools::Itertools;

use super::results::LociFit;

/// The false discovery rate at which loci are counted as findings.
pub const FINDING: f64 = 0.05;

pub fn report(fit: &LociFit) -> Report<'_> {
    let tested = fit.loci.iter().filter(|locus| locus.p_value.is_some()).count();
    let found = fit.loci.iter().filter(|locus| locus.q_value.is_some_and(|q| q < FINDING)).count();
    let untested = fit.loci.len() - tested;
    let unit = match fit.design.generation_time() {
        time if fit.labels.scale != TimeScale::Number => {
            format!("day, with a generation every {} days", readable(time))
        }
        1.0 => "generation".into(),
        time => format!("unit of time; multiply by {} for rates per generation", readable(time)),
    };
    let top = listing(fit, fit.top.len(), |rank| fit.top[rank].index);
    Report::new(format!("Selection and drift at {}", loci(fit.loci.len())))
        .say(&*fit.account)
        .say(design(fit))
        .say(size(fit))
        .say(format!("Selected at a false discovery rate of 5%: {found} of the {} tested.", loci(tested)))
        .say_all((untested > 0).then(|| format!("No estimate: {} with one allele or one time only.", loci(untested))))
        .table(top.titled("The strongest evidence"))
        .say(format!("Rates are per {unit}. The homozygote's log fitness is twice the rate. Intervals are 95%."))
        .say("Linked loci are not independent evidence: a peak of many may have one cause.")
        .say_all((fit.loci.len() > fit.top.len()).then(|| format!("{} lists every locus.", option("format").set_to("csv"))))
        .csv(listing(fit, fit.loci.len(), |index| index))
}

fn loci(number: usize) -> String {
    format!("{number} {}", if number == 1 { "locus" } else { "loci" })
}

fn design(fit: &LociFit) -> String {
    let samples = fit.design.samples();
    let times = samples.iter().map(|sample| sample.time.to_bits()).unique().count();
    let has_founders = samples.iter().any(|sample| sample.group.is_none());
    let start = if has_founders { ", from one shared start," } else { "" };
    let replicates = match fit.design.groups() {
        1 => "One population".into(),
        groups => format!("{groups} replicates{start}"),
    };
    let generations = readable((fit.design.generations() * 10.0).round() / 10.0);
    format!("{replicates} sampled at {} over {generations} generations.", count(times, "time"))
}

fn size(fit: &LociFit) -> String {
    let Some(SizeEstimate { size, interval, loci: used, .. }) = fit.estimate else {
        return format!(
            "Population size: {} gene copies, as given.",
            fit.population_size.unwrap_or_default()
        );
    };
    let range = match interval {
        [Some(lower), Some(upper)] => format!("95%: {lower} to {upper}"),
        [Some(lower), None] => format!("95%: at least {lower}"),
        [None, Some(upper)] => format!("95%: at most {upper}"),
        [None, None] => "95%: any size".into(),
    };
    let size =
        size.map_or("too large to show any drift".into(), |size| format!("{size} gene copies"));
    format!("Population size: {size} ({range}), estimated from {}.", loci(used))
}

fn listing<'a>(
    fit: &'a LociFit,
    rows: usize,
    index: impl Fn(usize) -> usize + Sync + 'a,
) -> Listing<'a> {
    let has_alleles = fit.sites.iter().any(|site| site.allele.is_some());
    let header = ["locus"]
        .into_iter()
        .chain(has_alleles.then_some("allele"))
        .chain(["rate", "lower", "upper"])
        .chain(fit.fits_dominance().then_some("dominance"))
        .chain(["likelihood_ratio", "p_value", "q_value"]);
    Listing::new(header, rows, move |at, row| {
        let site = &fit.sites[index(at)];
        let Locus { rate, interval: [lower, upper], dominance, likelihood_ratio, p_value, q_value } =
            fit.loci[index(at)];
        row.text(&site.name);
        if has_alleles {
            row.text(site.allele.as_deref().unwrap_or_default());
        }
        let dominance = fit.fits_dominance().then_some(dominance);
        for value in [rate, lower, upper].into_iter().chain(dominance).chain([
            likelihood_ratio,
            p_value,
            q_value,
        ]) {
            row.number(value.unwrap_or(f64::NAN));
        }
    })
}

pub fn warnings(fit: &LociFit) -> Vec<String> {
    /// A size that is this many times too large doubles the false findings.
    const VAGUE: f64 = 1.5;
    /// With more loci, a size is vague only where drift is too weak to matter.
    const MANY_LOCI: usize = 1000;
    let mut warnings = Vec::new();
    if let Some(SizeEstimate { size, interval: [Some(lower), _], loci, .. }) = fit.estimate
        && size.is_none_or(|size| size as f64 > VAGUE * lower as f64)
        && loci < MANY_LOCI
    {
        warnings.push(format!(
            "the tests take the estimated population size as known, but it may be as small as {lower}. Give more loci, \
             or {} to be cautious",
            option("population_size").set_to(&lower.to_string())
        ));
    }
    let is_unbounded = |top: &&super::TopLocus| fit.loci[top.index].rate.is_none();
    if let Some(top) = fit.top.iter().find(is_unbounded) {
        warnings.push(format!(
            "`{}` has no finite rate, since ever stronger selection fits it as well; its interval gives a bound",
            fit.sites[top.index].name
        ));
    }
    warnings
}
