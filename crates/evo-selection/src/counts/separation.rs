//! Which differences of rates have a finite estimate.
//!
//! If type A is seen in a group, and type B is seen there later, the data bound B's rate relative to A's from below.
//! Nothing else bounds a rate. So the types fall into classes, the strong components of that relation: within a
//! class every difference is finite, and between classes none is. At its supremum the likelihood is a product over
//! the classes, each fitted to its own counts alone.

use evo_core::graph::{Graph, depth_first, reachable};

use super::table::{Counts, GroupCounts};

/// The relation "is seen before", through a node for each sample, so that its size is linear in the data.
pub(super) struct Precedence {
    types: usize,
    later: Graph,
    earlier: Graph,
}

impl Precedence {
    /// `tie` names two types whose difference is held fixed, which joins their classes.
    pub fn new(counts: &Counts, tie: Option<[usize; 2]>) -> Self {
        let mut edges: Vec<[usize; 2]> = tie.iter().flat_map(|&[a, b]| [[a, b], [b, a]]).collect();
        let mut nodes = counts.types.len();
        for series in &counts.series {
            let samples = nodes..nodes + series.times.len();
            edges.extend(samples.clone().skip(1).map(|sample| [sample - 1, sample]));
            for (row, (type_index, counts)) in series.rows().enumerate() {
                let mut seen = (0..counts.len()).filter(|&at| counts[at] > 0.0);
                let Some(first) = seen.next() else { continue };
                let last = seen.next_back().unwrap_or(first);
                let is_known = |at| series.is_known(row, at);
                if (0..last).any(is_known) {
                    edges.push([samples.start + last, type_index]);
                }
                if (first + 1..counts.len()).any(is_known) {
                    edges.push([type_index, samples.start + first + 1]);
                }
            }
            nodes = samples.end;
        }
        Self {
            types: counts.types.len(),
            later: Graph::new(nodes, edges.iter().copied()),
            earlier: Graph::new(nodes, edges.iter().map(|&[from, to]| [to, from])),
        }
    }

    /// The class of each type, by Kosaraju's algorithm.
    pub fn classes(&self) -> Vec<usize> {
        let nodes = self.later.nodes();
        let (later, earlier) =
            (|node| self.later.successors(node), |node| self.earlier.successors(node));
        let (mut finished, mut visited) = (Vec::with_capacity(nodes), vec![false; nodes]);
        for node in 0..nodes {
            depth_first(node, later, &mut visited, |node| finished.push(node));
        }
        let (mut classes, mut class) = (vec![0; nodes], 0);
        visited.fill(false);
        for &root in finished.iter().rev() {
            if !visited[root] {
                depth_first(root, earlier, &mut visited, |node| classes[node] = class);
                class += 1;
            }
        }
        classes.truncate(self.types);
        classes
    }

    /// For each type, whether its rate relative to `reference` has a lower bound, and whether it has an upper one.
    pub fn bounded(&self, reference: usize) -> Vec<[bool; 2]> {
        let [below, above] = [&self.later, &self.earlier]
            .map(|graph| reachable(graph.nodes(), reference, |node| graph.successors(node)));
        below.into_iter().zip(above).take(self.types).map(Into::into).collect()
    }
}

/// The counts of each class that has any, group by group.
pub(super) fn split(counts: &Counts, classes: &[usize]) -> Vec<Vec<GroupCounts>> {
    let mut split = vec![Vec::new(); classes.iter().max().map_or(0, |last| last + 1)];
    for series in &counts.series {
        let class = |row: &usize| classes[series.types[*row]];
        let mut rows: Vec<usize> = (0..series.types.len()).collect();
        rows.sort_by_key(class);
        for rows in rows.chunk_by(|a, b| class(a) == class(b)) {
            let parts = &mut split[class(&rows[0])];
            if parts.is_empty() {
                parts.reserve_exact(1);
            }
            parts.push(series.part(rows));
        }
    }
    split.retain(|parts| !parts.is_empty());
    split
}
