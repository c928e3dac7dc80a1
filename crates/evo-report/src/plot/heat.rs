//! Values on a grid as shades, and the bar that explains them.

use evo_text::brief;
use maud::{Markup, html};

use super::pen::{Area, Path};
use super::ruler::{Plane, Ruler};
use super::scene::Scene;
use super::text::{Anchor, SMALL};
use super::{Heat, Mark};

const SHADES: usize = 24;

/// From pale yellow through green to dark blue. Each is darker than the last, whatever the reader's sight.
const RAMP: [[f64; 3]; 4] =
    [[250.0, 244.0, 190.0], [120.0, 198.0, 160.0], [36.0, 128.0, 176.0], [28.0, 36.0, 100.0]];

fn colour(shade: usize) -> String {
    let place = shade as f64 / (SHADES - 1) as f64 * (RAMP.len() - 1) as f64;
    let stop = (place as usize).min(RAMP.len() - 2);
    let [red, green, blue] = [0, 1, 2].map(|channel| {
        let (from, to) = (RAMP[stop][channel], RAMP[stop + 1][channel]);
        (from + (to - from) * (place - stop as f64)) as u8
    });
    format!("#{red:02x}{green:02x}{blue:02x}")
}

impl Heat {
    /// The least and greatest finite values.
    fn range(&self) -> Option<[f64; 2]> {
        let finite = self.rows.iter().flatten().filter(|value| value.is_finite());
        finite.map(|&value| [value; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }

    /// Draws about `most` points. Neighbours of one shade make one rectangle.
    pub(super) fn draw(&self, plane: &Plane, most: usize) -> Markup {
        let Some([low, high]) = self.range() else { return html! {} };
        let shade = |value: &f64| {
            let share = if high > low { (value - low) / (high - low) } else { 0.5 };
            value.is_finite().then(|| ((share * SHADES as f64) as usize).min(SHADES - 1))
        };
        let per_side = most.isqrt().max(64);
        let across = cells(&self.x, &plane.x, per_side);
        let mut paths: Vec<Vec<Path>> = (0..SHADES).map(|_| Vec::new()).collect();
        for (row, [bottom, top]) in cells(&self.y, &plane.y, per_side) {
            let shade_at = |column: usize| shade(self.rows.get(row)?.get(column)?);
            for run in across.chunk_by(|a, b| shade_at(a.0) == shade_at(b.0)) {
                let (left, right) = (run[0].1[0], run[run.len() - 1].1[1]);
                if let Some(shade) = shade_at(run[0].0) {
                    let corners = [[left, top], [right, top], [right, bottom], [left, bottom]];
                    paths[shade].push(Path::polygon(corners));
                }
            }
        }
        html! {
            g shape-rendering="crispEdges" {
                @for (shade, paths) in paths.into_iter().enumerate().filter(|(_, paths)| !paths.is_empty()) {
                    (paths.into_iter().collect::<Path>().fill(&colour(shade)))
                }
            }
        }
    }
}

/// At most `most` of the places, each by its index, with the pixels halfway to its neighbours.
fn cells(places: &[f64], ruler: &Ruler, most: usize) -> Vec<(usize, [f64; 2])> {
    let kept: Vec<usize> = (0..places.len()).step_by(places.len().div_ceil(most).max(1)).collect();
    let pixel = |rank: usize| ruler.place(places[kept[rank]]);
    let cell = |rank: usize| {
        let before =
            if rank == 0 { ruler.pixels[0] } else { pixel(rank - 1).midpoint(pixel(rank)) };
        let is_last = rank + 1 == kept.len();
        let after = if is_last { ruler.pixels[1] } else { pixel(rank).midpoint(pixel(rank + 1)) };
        (kept[rank], [before, after])
    };
    (0..kept.len()).map(cell).collect()
}

/// The shades of a scene's heat map between its least and greatest values, from `left`, and the height of that.
pub fn key(scene: &Scene, left: f64, width: f64) -> (Markup, f64) {
    const HEIGHT: f64 = 18.0;
    let mut ranges = scene.panel.layers.iter().filter_map(|layer| match &layer.mark {
        Mark::Heat(heat) => heat.range(),
        _ => None,
    });
    let Some([low, high]) = ranges.next().map(|ends| ends.map(brief)) else {
        return (html! {}, 0.0);
    };
    let start = left + SMALL.width(&low) + 5.0;
    let length = (left + width - start - SMALL.width(&high) - 5.0).clamp(24.0, 168.0);
    let step = length / SHADES as f64;
    let patch =
        |shade: usize| Area { x: start + step * shade as f64, y: 4.0, width: step, height: 10.0 };
    let key = html! {
        (SMALL.write(&low, [left, HEIGHT / 2.0], Anchor::Start))
        g shape-rendering="crispEdges" {
            @for shade in 0..SHADES { (patch(shade).outline().fill(&colour(shade))) }
        }
        (SMALL.write(&high, [start + length + 5.0, HEIGHT / 2.0], Anchor::Start))
    };
    (key, HEIGHT)
}
