//! The pictures of an adaptation scenario.

use evo_adapt::Response;
use evo_report::plot::{Axis, Colour, Figure, Mark, Panel, Point, Scale};
use evo_text::Result;

use super::fitness::Niche;
use super::run::{Record, Run};
use crate::charts::{Course, Moment, graphs, snapshot_places};

pub fn course(run: &Run) -> Result<Figure> {
    match run.fitness.niche() {
        Some(niche) => of_niche(run, niche),
        None => Ok(of_peaks(run)),
    }
}

fn over_time(run: &Run, value: impl Fn(&Record) -> f64) -> Vec<Point> {
    run.records.iter().map(|record| [record.generation as f64, value(record)]).collect()
}

fn climb(run: &Run) -> Panel {
    Panel::over_generations(Axis::linear("log fitness"))
        .layer(Mark::Line(over_time(run, |record| record.log_fitness)))
}

/// The niche at one record of a run.
pub fn moment(run: &Run, niche: &Niche, place: usize) -> Result<Moment> {
    let Record { generation, ref traits, .. } = run.records[place];
    Ok(Moment { generation, species: niche.with_traits(traits)?.family, abundances: vec![1.0] })
}

fn of_niche(run: &Run, niche: &Niche) -> Result<Figure> {
    const TITLE: &str = "A niche adapts to its environment";
    let course = Course {
        variables: &niche.emissions.variables,
        data: &niche.data,
        kept: run.records.len(),
        moment: &|place| moment(run, niche, place),
    };
    Ok(match course.snapshots(TITLE)? {
        Some(figure) => figure
            .beside(&graphs::ADAPTATION)
            .caption("The ellipse is the fitness function, and the points are the environment."),
        None => Figure::new(TITLE, course.centres()?.into_iter().chain([climb(run)]))
            .caption("Read as inference, log fitness is the mean log likelihood."),
    })
}

fn of_peaks(run: &Run) -> Figure {
    let mut traits = Panel::over_generations(Axis::linear("mean trait"));
    let has_one_peak = run.last().optima.len() == 1;
    for index in 0..run.names.len() {
        let optimum =
            has_one_peak.then(|| Mark::Dashed(over_time(run, |record| record.optima[0][index])));
        let mean = Mark::Line(over_time(run, |record| record.traits[index]));
        traits = traits.layers(optimum.into_iter().chain([mean]).map(|mark| mark.of_type(index)));
    }
    let caption = if has_one_peak {
        "Dashed lines are the optimum."
    } else {
        "The population climbs the nearest peak."
    };
    let panels = path(run).into_iter().chain([traits, climb(run)]);
    Figure::new("Mean traits climb the landscape", panels).types(&run.names).caption(caption)
}

/// The path through the first two traits, with G at six times, where G evolves.
fn path(run: &Run) -> Option<Panel> {
    let [x, y, ..] = &run.names[..] else { return None };
    let point = |traits: &Vec<f64>| [traits[0], traits[1]];
    let ellipse = |place: usize| {
        let record = &run.records[place];
        let covariance =
            record.covariance.as_ref().map(|g| [0, 1].map(|i| [0, 1].map(|j| g[(i, j)])))?;
        Some(
            Mark::Ellipse { mean: point(&record.traits), covariance, weight: 0.3 }
                .coloured(Colour::Muted),
        )
    };
    let ellipses: Vec<_> =
        snapshot_places(run.records.len()).into_iter().map(ellipse).collect::<Option<_>>()?;
    let panel = Panel::new(Axis::linear(x), Axis::linear(y))
        .titled("The path of the mean, with G at six times");
    let panel = panel
        .layers(ellipses)
        .layer(Mark::Line(run.records.iter().map(|record| point(&record.traits)).collect()));
    Some(panel.layer(Mark::Rings(run.last().optima.iter().map(point).collect())))
}

pub fn shrinking(clouds: &[(f64, Response)]) -> Figure {
    let errors: Vec<Point> =
        clouds.iter().map(|(width, response)| [*width, response.relative_error]).collect();
    let panel = Panel::new(
        Axis::new("relative width of the cloud", Scale::Log),
        Axis::new("relative error", Scale::Log),
    );
    Figure::new(
        "G × gradient against real mutants",
        [panel.layers([Mark::Line(errors.clone()), Mark::Points(errors)])],
    )
    .caption("The narrower the cloud, the nearer its change is to the prediction.")
}
