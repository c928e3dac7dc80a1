//! A plain rendering: each panel's lines and points in a box.

use super::{Colour, Figure, Mark, Panel, Point};
use crate::output::markup;

const PALETTE: [&str; 6] = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"];

pub fn svg(figure: &Figure) -> String {
    let height = 40 + 260 * figure.panels.len();
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 720 {height}\">\
         <text x=\"20\" y=\"24\">{}</text>\n",
        markup(&figure.title)
    );
    for (index, panel) in figure.panels.iter().enumerate() {
        svg +=
            &format!("<g transform=\"translate(20 {})\">{}</g>\n", 40 + 260 * index, draw(panel));
    }
    svg + "</svg>\n"
}

fn draw(panel: &Panel) -> String {
    let traces: Vec<(Colour, Vec<Point>)> =
        panel.layers.iter().flat_map(|layer| traces(&layer.mark, layer.colour)).collect();
    let is_finite = |point: &&Point| point.iter().all(|value| value.is_finite());
    let [x, y] = [0, 1].map(|axis| {
        let values = traces.iter().flat_map(|trace| &trace.1).filter(is_finite).map(|p| p[axis]);
        let low = values.clone().fold(f64::INFINITY, f64::min);
        let span = (values.fold(low, f64::max) - low).max(f64::MIN_POSITIVE);
        move |value: f64| (value - low) / span
    });
    let mut svg = "<rect width=\"680\" height=\"240\" fill=\"none\" stroke=\"#999\"/>".to_owned();
    for (colour, points) in &traces {
        let place = |p: &Point| format!("{:.1},{:.1} ", 680.0 * x(p[0]), 240.0 * (1.0 - y(p[1])));
        let kept = points.iter().step_by(points.len() / 2000 + 1).filter(is_finite);
        let path: String = kept.map(place).collect();
        let stroke = if let Colour::Type(index) = colour { PALETTE[index % 6] } else { "#444" };
        svg += &format!("<polyline points=\"{path}\" fill=\"none\" stroke=\"{stroke}\"/>");
    }
    svg
}

fn traces(mark: &Mark, colour: Colour) -> Vec<(Colour, Vec<Point>)> {
    match mark {
        Mark::Line(points)
        | Mark::Dashed(points)
        | Mark::Points(points)
        | Mark::TypedPoints { points, .. } => vec![(colour, points.clone())],
        Mark::Stack { x, shares } => {
            let line = |share: &Vec<f64>| x.iter().zip(share).map(|(&x, &y)| [x, y]).collect();
            (0..).map(Colour::Type).zip(shares.iter().map(line)).collect()
        }
        _ => Vec::new(),
    }
}
