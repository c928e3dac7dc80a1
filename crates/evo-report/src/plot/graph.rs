//! A graphical model, with its dictionary in both vocabularies.

use maud::{Markup, html};

use super::Point;
use super::pen::{Area, FAINT, INK, MUTED, PAPER, Path, tenths};
use super::text::{Anchor, Font, HEADING, LABEL, SMALL};

/// The width of a model that stands beside panels.
pub const WIDTH: f64 = 262.0;
const GRAPH_HEIGHT: f64 = 168.0;
const RADIUS: f64 = 20.0;

/// How a node is drawn.
#[derive(Clone, Copy, PartialEq)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Role {
    Hidden,
    Observed,
    Parameter,
}

/// A symbol, its subscript, its role, and its place from the top centre of the graph.
pub struct Node(pub &'static str, pub &'static str, pub Role, pub Point);

/// A graphical model that is also a kind of evolution.
pub struct Graph {
    /// Its variables.
    pub nodes: &'static [Node],
    /// From one node to another.
    pub edges: &'static [[usize; 2]],
    /// The left, top, width and height of what is repeated, and how often.
    pub plate: Option<([f64; 4], &'static str)>,
    /// A symbol, with its meaning in evolution and in inference.
    pub dictionary: &'static [[&'static str; 3]],
}

impl Graph {
    /// The graph above its dictionary, and their height.
    pub(super) fn draw(&self, width: f64) -> (Markup, f64) {
        let (dictionary, bottom) = self.dictionary(width);
        let model = html! {
            g transform={"translate("(width / 2.0)" 0)"} { (self.diagram()) }
            (dictionary)
        };
        (model, bottom + 8.0)
    }

    fn diagram(&self) -> Markup {
        let arrow = |ends: &[usize; 2]| {
            let [from, to] = ends.map(|end| &self.nodes[end]);
            Path::arrow(from.rim(to.3), to.rim(from.3), 8.0)
        };
        html! {
            @if let Some(([x, y, width, height], count)) = self.plate {
                @let plate = Area { x, y, width, height };
                (plate.outline().stroke(MUTED, 1.0))
                (symbol(count, "", [plate.right() - 11.0, plate.bottom() - 11.0], 13.0))
            }
            (self.edges.iter().map(arrow).collect::<Path>().stroke(INK, 1.4))
            @for node in self.nodes { (node.draw()) }
        }
    }

    fn dictionary(&self, width: f64) -> (Markup, f64) {
        const SYMBOLS: f64 = 66.0;
        let room = (width - SYMBOLS) / 2.0;
        let mut top = GRAPH_HEIGHT;
        let mut row = |[sign, evolution, inference]: [&str; 3], font: Font, rule: &str| {
            let words = [evolution, inference].map(|words| font.wrap(words, room - 2.0, 2));
            let (first, height) = (top + 4.0, font.height(&words[0]).max(font.height(&words[1])));
            top += height + 8.0;
            html! {
                g font-style="italic" { (SMALL.write(sign, [0.0, first + 8.0], Anchor::Start)) }
                (font.write_lines(&words[0], [SYMBOLS, first], Anchor::Start))
                (font.write_lines(&words[1], [SYMBOLS + room, first], Anchor::Start))
                (Path::line([[0.0, top], [width, top]]).stroke(rule, 1.0))
            }
        };
        let table = html! {
            (row(["", "Evolution", "Inference"], HEADING, MUTED))
            @for &entry in self.dictionary { (row(entry, LABEL, FAINT)) }
        };
        (table, top)
    }
}

impl Node {
    fn draw(&self) -> Markup {
        let &Self(letter, subscript, role, [x, y]) = self;
        html! {
            @if role == Role::Parameter {
                (Path::dots([[x, y]]).stroke(INK, 9.0))
                (symbol(letter, subscript, [x, y - 18.0], 18.0))
            } @else {
                @let fill = if role == Role::Observed { FAINT } else { PAPER };
                circle cx=(x) cy=(y) r=(RADIUS) fill=(fill) stroke=(INK) stroke-width="1.4" {}
                (symbol(letter, subscript, [x, y], 18.0))
            }
        }
    }

    /// Where an edge towards a point leaves the node.
    fn rim(&self, [to_x, to_y]: Point) -> Point {
        let [x, y] = self.3;
        let clearance = if self.2 == Role::Parameter { 8.0 } else { RADIUS + 3.0 };
        let along = clearance / (to_x - x).hypot(to_y - y);
        [x + along * (to_x - x), y + along * (to_y - y)]
    }
}

fn symbol(letter: &str, subscript: &str, [x, y]: Point, size: f64) -> Markup {
    html! {
        text x=(x) y=(tenths(y + 0.28 * size)) font-size=(size) fill=(INK) text-anchor="middle"
            font-family="'Times New Roman', 'Liberation Serif', serif" font-style="italic" {
            (letter) tspan dy="4" font-size="11" { (subscript) }
        }
    }
}
