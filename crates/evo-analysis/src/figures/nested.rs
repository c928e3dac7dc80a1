//! Nested populations as tiles.

use evo_mls::{JointPopulation, Level};
use evo_report::plot::{Colour, Figure, Frame, Mark, Panel, Tile};
use evo_text::Result;

/// A panel of tiles for each population. They all have the same levels.
pub fn nested<'a>(
    title: &str,
    populations: impl IntoIterator<Item = (String, &'a JointPopulation)>,
) -> Result<Figure> {
    let (mut panels, mut types) = (Vec::new(), Vec::new());
    for (title, population) in populations {
        let tiles = Mark::Tiles(tiles(population.levels(), &population.joint()?));
        panels.push(Panel::in_frame(Frame::Bare).titled(title).layer(tiles));
        types = population.levels().last().map(|level| level.types.clone()).unwrap_or_default();
    }
    let columns = panels.len().min(2);
    let caption = "Each frame is a collective, and each colour a type of individual. Area is abundance, which is probability.";
    Ok(Figure::new(title, panels).columns(columns).types(types).caption(caption))
}

fn tiles(levels: &[Level], cells: &[f64]) -> Vec<Tile> {
    let Some((level, inner)) = levels.split_first() else { return Vec::new() };
    let tile = |(index, (name, cells)): (usize, (&String, &[f64]))| Tile {
        label: name.clone(),
        weight: cells.iter().sum(),
        colour: if inner.is_empty() { Colour::Type(index) } else { Colour::Muted },
        parts: tiles(inner, cells),
    };
    level
        .types
        .iter()
        .zip(cells.chunks(cells.len() / level.types.len()))
        .enumerate()
        .map(tile)
        .collect()
}
