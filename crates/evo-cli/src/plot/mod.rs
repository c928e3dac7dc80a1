//! Figures as plain data, and their rendering. A figure holds all its points; rendering thins them.

mod figure;
mod svg;

pub use figure::{Axis, Colour, Figure, Frame, Layer, Mark, Panel, Point, Scale, Tile, ternary};
pub use svg::svg;
