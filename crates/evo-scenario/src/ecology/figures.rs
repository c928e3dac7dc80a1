//! The pictures of an ecology scenario.

use evo_report::plot::{Axis, Figure, Mark, Panel, Scale};
use evo_text::Result;

use super::run::{Record, Run};
use crate::charts::{Course, Moment, graphs};

const TITLE: &str = "Species share out their resources";

pub fn niches(run: &Run) -> Result<Figure> {
    let moment = |place: usize| {
        let Record { generation, mixture, .. } = &run.records[place];
        Ok(Moment {
            generation: *generation,
            species: mixture.family().clone(),
            abundances: mixture.weights().to_vec(),
        })
    };
    let course = Course {
        variables: &run.variables,
        data: &run.resources,
        kept: run.records.len(),
        moment: &moment,
    };
    let figure = match course.snapshots(TITLE)? {
        Some(figure) => figure.beside(&graphs::ECOLOGY).caption("Each ellipse is a niche, shaded by its abundance. The points are the resources."),
        None => Figure::new(TITLE, course.centres()?.into_iter().chain([abundances(run)]))
            .caption("Read as inference, the niches are a mixture's components, and the abundances its weights."),
    };
    Ok(figure.types(&run.names))
}

pub fn course(run: &Run) -> Figure {
    let climb = run.records.iter().map(|record| [record.generation as f64, record.log_utilization]);
    let climb =
        Panel::over_generations(Axis::linear("log utilization")).layer(Mark::Line(climb.collect()));
    Figure::new("Abundances, and the use of resources", [abundances(run), climb])
        .types(&run.names)
        .caption("Log utilization is the mean log likelihood of the mixture. It never falls.")
}

fn abundances(run: &Run) -> Panel {
    let x: Vec<f64> = run.records.iter().map(|record| record.generation as f64).collect();
    let share = |row: usize, species: usize| run.records[row].mixture.weights()[species];
    Panel::over_generations(Axis::new("abundance", Scale::Percent)).layer(Mark::stack(
        &x,
        run.names.len(),
        share,
    ))
}
