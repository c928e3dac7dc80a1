//! Figures as plain data, and their drawing. A figure holds all its points; drawing thins them.

mod axes;
mod calendar;
mod extent;
mod figure;
mod graph;
mod grid;
mod heat;
mod histogram;
mod legend;
mod marks;
mod palette;
mod pen;
mod ruler;
mod scene;
mod spans;
mod stack;
mod svg;
mod text;
mod thin;
mod ticks;
mod tiles;

pub use figure::{
    Axis, Colour, Figure, Frame, Heat, Layer, Mark, Panel, Point, Scale, Tile, ternary,
};
pub use graph::{Graph, Node, Role};
pub use palette::COLOURS;
pub(crate) use svg::Drawing;
