//! What a figure shows, apart from how it is drawn.
#![allow(missing_docs, reason = "plain data, documented where a name does not say it all")]

use super::Graph;

/// `[x, y]`, in the units of the axes. NaN leaves a gap.
pub type Point = [f64; 2];

#[derive(Clone)]
pub struct Figure {
    pub title: String,
    /// What to see in the figure, in a sentence.
    pub caption: String,
    pub panels: Vec<Panel>,
    /// How many panels stand side by side.
    pub columns: usize,
    /// The name of each type, for one legend in which [`Colour::Type`] means the same in every panel.
    pub types: Vec<String>,
    /// Whether the last of the types stands for all that have no name here. It is grey.
    pub has_others: bool,
    /// A graphical model, drawn with its dictionary beside the panels.
    pub model: Option<&'static Graph>,
}

impl Figure {
    /// Panels one above the other.
    pub fn new(title: impl Into<String>, panels: impl IntoIterator<Item = Panel>) -> Self {
        let (title, panels) = (title.into(), panels.into_iter().collect());
        let (caption, types) = (String::new(), Vec::new());
        Self { title, caption, panels, columns: 1, types, has_others: false, model: None }
    }

    pub fn caption(self, caption: impl Into<String>) -> Self {
        Self { caption: caption.into(), ..self }
    }

    pub fn columns(self, columns: usize) -> Self {
        Self { columns, ..self }
    }

    pub fn types(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { types: names.into_iter().map(Into::into).collect(), ..self }
    }

    pub fn and_all_others(mut self) -> Self {
        self.types.push("all others".into());
        Self { has_others: true, ..self }
    }

    pub fn beside(self, model: &'static Graph) -> Self {
        Self { model: Some(model), ..self }
    }
}

#[derive(Clone)]
pub struct Panel {
    pub title: String,
    pub frame: Frame,
    pub layers: Vec<Layer>,
}

#[derive(Clone)]
pub enum Frame {
    Axes {
        x: Axis,
        y: Axis,
    },
    /// A simplex with these names at its corners. Its points come from [`ternary`].
    Ternary([String; 3]),
    /// No axes, for tiles and diagrams.
    Bare,
}

impl Panel {
    pub fn new(x: Axis, y: Axis) -> Self {
        Self::in_frame(Frame::Axes { x, y })
    }

    pub fn over_generations(y: Axis) -> Self {
        Self::new(Axis::new("generation", Scale::Whole), y)
    }

    pub fn in_frame(frame: Frame) -> Self {
        Self { title: String::new(), frame, layers: Vec::new() }
    }

    pub fn titled(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    pub fn layer(self, layer: impl Into<Layer>) -> Self {
        self.layers([layer])
    }

    pub fn layers(mut self, layers: impl IntoIterator<Item = impl Into<Layer>>) -> Self {
        self.layers.extend(layers.into_iter().map(Into::into));
        self
    }
}

/// Where three frequencies lie in a ternary panel: the first corner is left, the last on top.
pub fn ternary(frequencies: [f64; 3]) -> Point {
    [frequencies[1] + frequencies[2] / 2.0, frequencies[2] * 0.75f64.sqrt()]
}

#[derive(Clone)]
pub struct Axis {
    /// The quantity, with its unit.
    pub title: String,
    pub scale: Scale,
    /// By default, the range of the data.
    pub range: Option<[f64; 2]>,
}

#[derive(Clone, PartialEq)]
pub enum Scale {
    Linear,
    /// Linear, with ticks only at whole numbers.
    Whole,
    Log,
    /// Shares from 0 to 1, labelled as percentages.
    Percent,
    /// Days since 1970.
    Dates,
    /// A name at each of 0, 1, 2 and so on. On a vertical axis the first is on top.
    Categories(Vec<String>),
}

impl Axis {
    pub fn new(title: impl Into<String>, scale: Scale) -> Self {
        Self { title: title.into(), scale, range: None }
    }

    pub fn linear(title: impl Into<String>) -> Self {
        Self::new(title, Scale::Linear)
    }

    pub fn range(self, low: f64, high: f64) -> Self {
        Self { range: Some([low, high]), ..self }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Colour {
    /// The colour of a type, state or component.
    Type(usize),
    Ink,
    Muted,
}

#[derive(Clone)]
pub struct Layer {
    pub mark: Mark,
    pub colour: Colour,
    /// An entry in the panel's legend, beyond the figure's types.
    pub label: Option<String>,
}

#[derive(Clone)]
pub enum Mark {
    Line(Vec<Point>),
    Dashed(Vec<Point>),
    Points(Vec<Point>),
    /// Hollow points, such as unstable rest points.
    Rings(Vec<Point>),
    /// Points, each in the colour of its type.
    TypedPoints {
        points: Vec<Point>,
        types: Vec<usize>,
    },
    /// `[x, low, high]` along x.
    Band(Vec<[f64; 3]>),
    /// Stacked areas: `shares[type][i]` at `x[i]`, each in the colour of its type.
    Stack {
        x: Vec<f64>,
        shares: Vec<Vec<f64>>,
    },
    /// Upright bars from 0 to each point.
    Bars {
        tops: Vec<Point>,
        width: f64,
    },
    /// The density of these values, in bins that the renderer chooses.
    Histogram(Vec<f64>),
    /// `[low, estimate, high]` along x, at y = 0, 1, 2 and so on. An end may be infinite.
    Intervals(Vec<[f64; 3]>),
    /// A Gaussian's contour at two standard deviations, shaded by a weight from 0 to 1.
    Ellipse {
        mean: Point,
        covariance: [[f64; 2]; 2],
        weight: f64,
    },
    /// `[from, to]`.
    Arrows(Vec<[Point; 2]>),
    /// A line across the panel at this x.
    Vertical(f64),
    /// A line across the panel at this y.
    Horizontal(f64),
    Text {
        at: Point,
        text: String,
    },
    /// Nested rectangles that fill the panel, with areas in proportion to their weights.
    Tiles(Vec<Tile>),
    /// A heat map that fills the panel, with a key to its shades.
    Heat(Heat),
}

/// Values on a grid whose places rise along each axis. What is not finite is left blank.
#[derive(Clone)]
pub struct Heat {
    pub x: Vec<f64>,
    pub y: Vec<f64>,
    /// A row for each y, with a value for each x.
    pub rows: Vec<Vec<f64>>,
}

#[derive(Clone)]
pub struct Tile {
    pub label: String,
    pub weight: f64,
    pub colour: Colour,
    pub parts: Vec<Tile>,
}

impl Mark {
    pub fn coloured(self, colour: Colour) -> Layer {
        Layer { mark: self, colour, label: None }
    }

    pub fn of_type(self, index: usize) -> Layer {
        self.coloured(Colour::Type(index))
    }
}

impl From<Mark> for Layer {
    fn from(mark: Mark) -> Self {
        mark.coloured(Colour::Ink)
    }
}

impl Layer {
    pub fn labelled(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..self }
    }
}
