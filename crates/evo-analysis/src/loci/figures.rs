//! The Manhattan plot, the quantile plot and the top loci's paths.

use evo_report::Report;
use evo_report::plot::{Axis, Colour, Figure, Layer, Mark, Panel, Point, Scale};
use evo_selection::loci::Locus;
use itertools::Itertools;

use super::results::{LociFit, TopLocus};
use super::summary::FINDING;
use crate::figures::time_axis;

const EVIDENCE: &str = "−log₁₀ p";

pub fn add<'a>(report: Report<'a>, fit: &'a LociFit) -> Report<'a> {
    if fit.top.is_empty() {
        return report;
    }
    report.figure(|| Ok(manhattan(fit))).figure(|| Ok(quantiles(fit))).figure(|| Ok(paths(fit)))
}

fn evidence(locus: &Locus) -> Option<f64> {
    Some(-locus.p_value?.max(f64::MIN_POSITIVE).log10())
}

/// The loci along one axis.
struct Map {
    title: &'static str,
    places: Vec<f64>,
    /// Of each chromosome, if there are several.
    middles: Vec<f64>,
}

impl Map {
    fn new(fit: &LociFit) -> Self {
        const MEGABASE: f64 = 1e6;
        let Some(sites) = fit.sites.iter().map(|site| site.place).collect::<Option<Vec<_>>>()
        else {
            let places = (1..=fit.sites.len()).map(|place| place as f64).collect();
            return Self { title: "locus, in the order of the file", places, middles: Vec::new() };
        };
        let mut lengths = vec![0.0f64; fit.chromosomes.len()];
        for &(chromosome, position) in &sites {
            let length = &mut lengths[chromosome as usize];
            *length = length.max(f64::from(position) / MEGABASE);
        }
        let starts: Vec<f64> = lengths
            .iter()
            .scan(0.0, |end, length| Some(std::mem::replace(end, *end + length)))
            .collect();
        let place = |&(chromosome, position): &(u32, u32)| {
            starts[chromosome as usize] + f64::from(position) / MEGABASE
        };
        let places = sites.iter().map(place).collect();
        if lengths.len() == 1 {
            return Self { title: "position, Mb", places, middles: Vec::new() };
        }
        let middles =
            starts.iter().zip(lengths).map(|(start, length)| start + length / 2.0).collect();
        Self { title: "chromosomes end to end, Mb", places, middles }
    }
}

fn manhattan(fit: &LociFit) -> Figure {
    /// More names than this would overlap.
    const MOST_NAMES: usize = 25;
    /// The axis leaves this much room above the highest point, and the names stand in it.
    const HEADROOM: f64 = 1.15;
    let Map { title, places, middles } = Map::new(fit);
    let point = |(index, locus): (usize, &Locus)| {
        let chromosome =
            fit.sites[index].place.filter(|_| !middles.is_empty()).map_or(0, |place| place.0);
        Some(([places[index], evidence(locus)?], chromosome as usize % 2))
    };
    let (points, types): (Vec<Point>, Vec<usize>) =
        fit.loci.iter().enumerate().filter_map(point).unzip();
    let top = HEADROOM * points.iter().map(|point| point[1]).fold(1.0, f64::max);
    let names = middles.iter().zip(&fit.chromosomes).filter(|_| middles.len() <= MOST_NAMES);
    let name = |(&middle, name): (&f64, &String)| Mark::Text {
        at: [middle, top / HEADROOM.sqrt()],
        text: name.clone(),
    };
    let findings = fit.loci.iter().filter(|locus| locus.q_value.is_some_and(|q| q < FINDING));
    let share = findings.count() as f64 / points.len() as f64;
    let threshold = (share > 0.0).then(|| -(FINDING * share).log10());
    let panel = Panel::new(Axis::linear(title), Axis::linear(EVIDENCE).range(0.0, top))
        .layer(Mark::TypedPoints { points, types })
        .layers(names.map(name))
        .layers(threshold.map(|height| Mark::Horizontal(height).coloured(Colour::Muted)));
    Figure::new("Evidence of selection along the genome", [panel]).caption(match threshold {
        Some(_) => "Loci above the line are selected, at a false discovery rate of 5%. Linked loci rise together.",
        None => "No locus is selected at a false discovery rate of 5%.",
    })
}

fn quantiles(fit: &LociFit) -> Figure {
    let observed = fit.loci.iter().filter_map(evidence).sorted_by(|a, b| b.total_cmp(a));
    let tests = observed.len() as f64;
    let expected = |rank: usize| -((rank as f64 + 0.5) / tests).log10();
    let points = observed.enumerate().map(|(rank, value)| [expected(rank), value]).collect();
    let panel =
        Panel::new(Axis::linear(format!("{EVIDENCE} expected of drift")), Axis::linear(EVIDENCE))
            .layer(Mark::Dashed(vec![[0.0; 2], [expected(0); 2]]).coloured(Colour::Muted))
            .layer(Mark::Points(points).of_type(0));
    Figure::new("The p-values against drift alone", [panel]).caption(
        "Neutral loci follow the line. If even the lowest points leave it, the population size is wrong, or \
         selection drags much of the genome along.",
    )
}

fn paths(fit: &LociFit) -> Figure {
    const MOST_PANELS: usize = 6;
    let samples = fit.design.samples();
    let groups: Vec<usize> =
        samples.iter().filter_map(|sample| sample.group).sorted().dedup().collect();
    let time_title = if fit.options.ago { "time before the present" } else { "time" };
    let panel = |top: &TopLocus| {
        let layers =
            groups.iter().enumerate().flat_map(|(colour, &group)| path(fit, top, group, colour));
        Panel::new(
            time_axis(time_title, fit.labels.scale),
            Axis::new("frequency", Scale::Percent).range(0.0, 1.0),
        )
        .titled(&*fit.sites[top.index].name)
        .layers(layers)
    };
    let names = groups.iter().filter_map(|&group| fit.labels.groups.get(group));
    Figure::new("The top loci", fit.top.iter().take(MOST_PANELS).map(panel))
        .columns(2)
        .types(names)
        .caption("Points are samples. Lines are the population's frequency at the fitted rate, with 95% bands.")
}

fn path(fit: &LociFit, top: &TopLocus, group: usize, colour: usize) -> [Layer; 3] {
    let samples = fit.design.samples().iter().enumerate();
    let own = samples.filter(|(_, sample)| sample.group.is_none_or(|own| own == group));
    let times: Vec<_> =
        own.map(|(at, sample)| (at, sample.time)).sorted_by(|a, b| a.1.total_cmp(&b.1)).collect();
    let known = || times.iter().filter_map(|&(at, time)| Some((time, top.path[at]?)));
    let seen =
        times.iter().map(|&(at, time)| [time, top.readings[at].count / top.readings[at].depth]);
    [
        Mark::Band(known().map(|(time, known)| [time, known.band[0], known.band[1]]).collect()),
        Mark::Line(known().map(|(time, known)| [time, known.mean]).collect()),
        Mark::Points(seen.filter(|point| !point[1].is_nan()).collect()),
    ]
    .map(|mark| mark.of_type(colour))
}
