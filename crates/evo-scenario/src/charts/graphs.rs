//! The graphical models, each with its dictionary in both vocabularies.

use evo_report::plot::Role::{Hidden, Observed, Parameter};
use evo_report::plot::{Graph, Node};

const TYPE: [&str; 3] = ["h", "type", "hypothesis"];
const ENVIRONMENT: [&str; 3] = ["x", "environment", "data"];
const ABUNDANCE: [&str; 3] = ["p(h)", "abundance", "probability"];
const FITNESS: [&str; 3] = ["p(x | h)", "fitness", "likelihood"];
const MEAN_FITNESS: [&str; 3] = ["p(x)", "mean fitness", "evidence"];

pub const SELECTION: Graph = Graph {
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

pub const MUTATION: Graph = Graph {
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

pub const ADAPTATION: Graph = Graph {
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

pub const ECOLOGY: Graph = Graph {
    nodes: &[
        Node("π", "", Parameter, [-84.0, 36.0]),
        Node("h", "", Hidden, [0.0, 36.0]),
        Node("x", "", Observed, [0.0, 116.0]),
        Node("θ", "", Parameter, [84.0, 116.0]),
    ],
    edges: &[[0, 1], [1, 2], [3, 2]],
    plate: Some(([-38.0, 6.0, 76.0, 148.0], "m")),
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

pub const MULTILEVEL: Graph = Graph {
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
