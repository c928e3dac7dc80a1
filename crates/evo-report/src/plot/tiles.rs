//! Nested populations as a mosaic: a unit's area is its abundance, and its parts its composition.

use maud::{Markup, html};

use super::Tile;
use super::palette::{OTHER, Palette};
use super::pen::{Area, INK, PAPER, faded};
use super::text::{Anchor, Font, SMALL};

const LABEL_HEIGHT: f64 = 16.0;

/// Draws with about `budget` points. Neighbours too small to be seen are merged in grey.
pub fn draw(tiles: &[Tile], area: Area, palette: &Palette, budget: usize) -> Markup {
    let least_area = area.width * area.height / (budget as f64 / 16.0);
    let mosaic = Mosaic { palette, least_area };
    let is_nested = tiles.iter().any(|tile| !tile.parts.is_empty());
    let band = if is_nested { LABEL_HEIGHT } else { 0.0 };
    let area = Area { y: area.y + band, height: area.height - band, ..area };
    html! {
        @for (tile, part) in mosaic.divide(tiles, area, true) {
            @if let Some(tile) = tile.filter(|tile| !tile.parts.is_empty()) {
                (label(&tile.label, Area { y: part.y - band, height: band, ..part }, INK))
            }
            (mosaic.tile(tile, part, 0, ""))
        }
    }
}

struct Mosaic<'a> {
    palette: &'a Palette,
    least_area: f64,
}

impl Mosaic<'_> {
    fn divide<'t>(
        &self,
        tiles: &'t [Tile],
        area: Area,
        across: bool,
    ) -> Vec<(Option<&'t Tile>, Area)> {
        let tiles = tiles.iter().filter(|tile| tile.weight > 0.0 && tile.weight.is_finite());
        let total: f64 = tiles.clone().map(|tile| tile.weight).sum();
        let mut shares: Vec<(Option<&Tile>, f64)> = Vec::new();
        for tile in tiles {
            let share = tile.weight / total;
            let is_seen = share * area.width * area.height >= self.least_area;
            match shares.last_mut() {
                Some((None, merged)) if !is_seen => *merged += share,
                _ => shares.push((is_seen.then_some(tile), share)),
            }
        }
        let mut before = 0.0;
        let place = |(tile, share): (Option<&'t Tile>, f64)| {
            let part = match across {
                true => Area { x: area.x + before * area.width, width: share * area.width, ..area },
                false => {
                    Area { y: area.y + before * area.height, height: share * area.height, ..area }
                }
            };
            before += share;
            (tile, part)
        };
        shares.into_iter().map(place).collect()
    }

    /// `within` names the units between the outermost and this one. Borders and labels are drawn
    /// over the tiles, so that they take no area from small ones.
    fn tile(&self, tile: Option<&Tile>, area: Area, depth: usize, within: &str) -> Markup {
        let outline = area.outline();
        let Some(tile) = tile else { return outline.fill(OTHER) };
        let colour = self.palette.of(tile.colour);
        let name = format!("{within}{}", tile.label);
        let within = if depth == 0 { String::new() } else { format!("{name}, ") };
        let border = (4.0 / (1 + 2 * depth) as f64).min(area.width.min(area.height) / 4.0);
        html! {
            @if tile.parts.is_empty() {
                (faded(0.88, outline.fill(colour)))
                (label(&name, area, if is_dark(colour) { PAPER } else { INK }))
            }
            @for (part, area) in self.divide(&tile.parts, area, depth % 2 == 1) {
                (self.tile(part, area, depth + 1, &within))
            }
            (outline.stroke(PAPER, border))
        }
    }
}

fn label(text: &str, area: Area, colour: &'static str) -> Markup {
    let (font, room) = (Font { colour, ..SMALL }, area.width - 6.0);
    html! {
        @if area.height >= LABEL_HEIGHT && room >= font.width(text).min(70.0) {
            (font.write(&font.fit(text, room), area.centre(), Anchor::Middle))
        }
    }
}

fn is_dark(colour: &str) -> bool {
    let [_, red, green, blue] = u32::from_str_radix(&colour[1..], 16).unwrap_or(0).to_be_bytes();
    0.3 * f64::from(red) + 0.59 * f64::from(green) + 0.11 * f64::from(blue) < 125.0
}
