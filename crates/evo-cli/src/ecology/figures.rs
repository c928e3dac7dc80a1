//! The pictures of an ecology scenario.

use anyhow::Result;

use super::run::{Record, Run};
use crate::adaptation::niches::{Course, Moment, generation_axis};
use crate::plot::{Axis, Figure, Mark, Model, Panel, Scale};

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
        Some(figure) => figure.beside(Model::Ecology).caption("Each ellipse is a niche, shaded by its abundance. The points are the resources."),
        None => Figure::new(TITLE, course.centres()?.into_iter().chain([abundances(run)]))
            .caption("Read as inference, the niches are a mixture's components, and the abundances its weights."),
    };
    Ok(figure.types(&run.names))
}

pub fn course(run: &Run) -> Figure {
    let climb = run.records.iter().map(|record| [record.generation as f64, record.log_utilization]);
    let climb = Panel::new(generation_axis(), Axis::linear("log utilization"))
        .layer(Mark::Line(climb.collect()));
    Figure::new("Abundances, and the use of resources", [abundances(run), climb])
        .types(&run.names)
        .caption("Log utilization is the mean log likelihood of the mixture. It never falls.")
}

fn abundances(run: &Run) -> Panel {
    let x = run.records.iter().map(|record| record.generation as f64).collect();
    let of_species =
        |index: usize| run.records.iter().map(|record| record.mixture.weights()[index]).collect();
    let shares = (0..run.names.len()).map(of_species).collect();
    Panel::new(generation_axis(), Axis::new("abundance", Scale::Percent))
        .layer(Mark::Stack { x, shares })
}
