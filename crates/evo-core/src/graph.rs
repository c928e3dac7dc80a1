//! Directed graphs on numbered nodes.

/// Each node's successors, in one list.
#[derive(Debug)]
pub struct Graph {
    starts: Vec<usize>,
    targets: Vec<usize>,
}

impl Graph {
    /// Takes each edge as `[from, to]`.
    pub fn new(nodes: usize, edges: impl Iterator<Item = [usize; 2]> + Clone) -> Self {
        let mut starts = vec![0; nodes + 1];
        edges.clone().for_each(|[from, _]| starts[from] += 1);
        (0..nodes).for_each(|node| starts[node + 1] += starts[node]);
        let mut targets = vec![0; starts[nodes]];
        edges.for_each(|[from, to]| {
            starts[from] -= 1;
            targets[starts[from]] = to;
        });
        Self { starts, targets }
    }

    /// The number of nodes.
    pub fn nodes(&self) -> usize {
        self.starts.len() - 1
    }

    /// The nodes that `node` has an edge to.
    pub fn successors(&self, node: usize) -> impl Iterator<Item = usize> {
        self.targets[self.starts[node]..self.starts[node + 1]].iter().copied()
    }
}

/// Marks the nodes that `root` leads to as `visited`, and calls `finish` on each new one after all its successors.
pub fn depth_first<N: Iterator<Item = usize>>(
    root: usize,
    successors: impl Fn(usize) -> N,
    visited: &mut [bool],
    mut finish: impl FnMut(usize),
) {
    if std::mem::replace(&mut visited[root], true) {
        return;
    }
    let mut path = vec![(root, successors(root))];
    while let Some((node, rest)) = path.last_mut() {
        if let Some(next) = rest.find(|&next| !visited[next]) {
            visited[next] = true;
            path.push((next, successors(next)));
        } else {
            finish(*node);
            path.pop();
        }
    }
}

/// Whether `root` leads to each of the nodes.
pub fn reachable<N: Iterator<Item = usize>>(
    nodes: usize,
    root: usize,
    successors: impl Fn(usize) -> N,
) -> Vec<bool> {
    let mut reached = vec![false; nodes];
    depth_first(root, successors, &mut reached, |_| ());
    reached
}
