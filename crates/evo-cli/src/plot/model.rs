//! The graphical models, each with its dictionary in both vocabularies.

use maud::{Markup, html};

use super::Point;
use super::pen::{Area, FAINT, INK, MUTED, PAPER, Path, tenths};
use super::text::{Anchor, Font, HEADING, LABEL, SMALL};

/// The width of a model that stands beside panels.
pub const WIDTH: f64 = 262.0;
const GRAPH_HEIGHT: f64 = 168.0;
const RADIUS: f64 = 20.0;

/// A graphical model that is also a kind of evolution.
#[derive(Clone, Copy)]
pub enum Model {
    Selection,
    Mutation,
    Adaptation,
    Ecology,
    Multilevel,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Hidden,
    Observed,
    Parameter,
}

/// A symbol, its subscript, its role, and its place from the top centre of the graph.
struct Node(&'static str, &'static str, Role, Point);

struct Graph {
    nodes: &'static [Node],
    edges: &'static [[usize; 2]],
    /// What is repeated, and how often.
    plate: Option<(Area, &'static str)>,
    /// A symbol, with its meaning in evolution and in inference.
    dictionary: &'static [[&'static str; 3]],
}

use Role::{Hidden, Observed, Parameter};

const TYPE: [&str; 3] = ["h", "type", "hypothesis"];
const ENVIRONMENT: [&str; 3] = ["x", "environment", "data"];
const ABUNDANCE: [&str; 3] = ["p(h)", "abundance", "probability"];
const FITNESS: [&str; 3] = ["p(x | h)", "fitness", "likelihood"];
const MEAN_FITNESS: [&str; 3] = ["p(x)", "mean fitness", "evidence"];

const SELECTION: Graph = Graph {
    nodes: &[Node("h", "", Hidden, [0.0, 36.0]), Node("x", "", Observed, [0.0, 122.0])],
    edges: &[[0, 1]],
    plate: None,
    dictionary: &[
        TYPE,
        ENVIRONMENT,
        ABUNDANCE,
        FITNESS,
        MEAN_FITNESS,
        ["step", "selection", "Bayes' rule"],
    ],
};

const MUTATION: Graph = Graph {
    nodes: &[
        Node("h", "t−1", Hidden, [-84.0, 36.0]),
        Node("h", "t", Hidden, [0.0, 36.0]),
        Node("h", "t+1", Hidden, [84.0, 36.0]),
        Node("x", "t−1", Observed, [-84.0, 122.0]),
        Node("x", "t", Observed, [0.0, 122.0]),
        Node("x", "t+1", Observed, [84.0, 122.0]),
    ],
    edges: &[[0, 1], [1, 2], [0, 3], [1, 4], [2, 5]],
    plate: None,
    dictionary: &[
        ["h", "type", "hidden state"],
        ENVIRONMENT,
        ABUNDANCE,
        FITNESS,
        ["p(h′ | h)", "mutation", "transition"],
        ["step", "selection, then mutation", "prediction in an HMM"],
    ],
};

const ADAPTATION: Graph = Graph {
    nodes: &[Node("θ", "", Parameter, [0.0, 44.0]), Node("x", "", Observed, [0.0, 122.0])],
    edges: &[[0, 1]],
    plate: None,
    dictionary: &[
        ["θ", "mean traits", "parameters"],
        ENVIRONMENT,
        ["p(x | θ)", "fitness", "likelihood"],
        ["η", "trait variance", "learning rate"],
        ["step", "adaptation", "gradient ascent"],
    ],
};

const ECOLOGY: Graph = Graph {
    nodes: &[
        Node("π", "", Parameter, [-84.0, 36.0]),
        Node("h", "", Hidden, [0.0, 36.0]),
        Node("x", "", Observed, [0.0, 116.0]),
        Node("θ", "", Parameter, [84.0, 116.0]),
    ],
    edges: &[[0, 1], [1, 2], [3, 2]],
    plate: Some((Area { x: -38.0, y: 6.0, width: 76.0, height: 148.0 }, "m")),
    dictionary: &[
        ["h", "species", "component"],
        ["x", "resource", "data point"],
        ["π", "abundances", "weights"],
        ["θ", "traits", "parameters"],
        ["p(x | h)", "utilization", "density"],
        ["p(h | x)", "resource share", "responsibility"],
        ["step", "competition", "EM"],
    ],
};

const MULTILEVEL: Graph = Graph {
    nodes: &[
        Node("z", "", Hidden, [-50.0, 36.0]),
        Node("h", "", Hidden, [50.0, 36.0]),
        Node("x", "", Observed, [0.0, 122.0]),
    ],
    edges: &[[0, 1], [0, 2], [1, 2]],
    plate: None,
    dictionary: &[
        ["z", "collective", "higher cause"],
        ["h", "individual type", "lower cause"],
        ENVIRONMENT,
        ["p(z, h)", "abundance", "joint"],
        ["p(z)", "collective's size", "marginal"],
        ["p(h | z)", "composition", "conditional"],
        ["p(x | z, h)", "fitness", "likelihood"],
    ],
};

impl Model {
    /// The graph above its dictionary, and their height.
    pub(super) fn draw(self, width: f64) -> (Markup, f64) {
        let graph = match self {
            Self::Selection => SELECTION,
            Self::Mutation => MUTATION,
            Self::Adaptation => ADAPTATION,
            Self::Ecology => ECOLOGY,
            Self::Multilevel => MULTILEVEL,
        };
        let (dictionary, bottom) = graph.dictionary(width);
        let model = html! {
            g transform={"translate("(width / 2.0)" 0)"} { (graph.draw()) }
            (dictionary)
        };
        (model, bottom + 8.0)
    }
}

impl Graph {
    fn draw(&self) -> Markup {
        let arrow = |ends: &[usize; 2]| {
            let [from, to] = ends.map(|end| &self.nodes[end]);
            Path::arrow(from.rim(to.3), to.rim(from.3), 8.0)
        };
        html! {
            @if let Some((plate, count)) = self.plate {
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
            @if role == Parameter {
                (Path::dots([[x, y]]).stroke(INK, 9.0))
                (symbol(letter, subscript, [x, y - 18.0], 18.0))
            } @else {
                @let fill = if role == Observed { FAINT } else { PAPER };
                circle cx=(x) cy=(y) r=(RADIUS) fill=(fill) stroke=(INK) stroke-width="1.4" {}
                (symbol(letter, subscript, [x, y], 18.0))
            }
        }
    }

    /// Where an edge towards a point leaves the node.
    fn rim(&self, [to_x, to_y]: Point) -> Point {
        let [x, y] = self.3;
        let clearance = if self.2 == Parameter { 8.0 } else { RADIUS + 3.0 };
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
