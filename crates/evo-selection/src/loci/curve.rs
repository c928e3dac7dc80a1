//! A log likelihood that is known only at the nodes of a lattice, and by polynomials between them.
//!
//! All loci ask for the same nodes, and so share the transitions there. Each visits only those near its own peak.

use evo_core::univariate::{Point, root};

/// Half the 95% quantile of χ² with one degree of freedom.
const INTERVAL_DROP: f64 = 1.920_729_410_347_062;

/// Nodes that are evenly spaced near 0, and in proportion to their distance past `bend`.
#[derive(Clone, Copy)]
pub(super) struct Lattice {
    pub spacing: f64,
    pub bend: f64,
}

impl Lattice {
    pub fn at(self, node: i32) -> f64 {
        self.bend * (f64::from(node) * self.spacing / self.bend).sinh()
    }

    /// The first node at or past a positive value.
    pub fn reaching(self, value: f64) -> i32 {
        ((value / self.bend).asinh() * self.bend / self.spacing).ceil() as i32
    }
}

pub(super) struct Profile {
    /// The highest node.
    pub summit: i32,
    pub peak: Point,
    /// The 95% interval. `None` where the likelihood does not fall far enough.
    pub interval: [Option<f64>; 2],
    /// The likelihood is as high at an end of the lattice as anywhere.
    pub is_unbounded: bool,
}

pub(super) struct Curve<F> {
    measure: F,
    ends: [i32; 2],
    known: Vec<(i32, Point)>,
}

impl<F: FnMut(i32) -> Point> Curve<F> {
    pub fn new(ends: [i32; 2], measure: F) -> Self {
        Self { measure, ends, known: Vec::with_capacity(16) }
    }

    fn point(&mut self, node: i32) -> Point {
        if let Some(&(_, point)) = self.known.iter().find(|(known, _)| *known == node) {
            return point;
        }
        let point = (self.measure)(node);
        self.known.push((node, point));
        point
    }

    pub fn height(&mut self, node: i32) -> f64 {
        self.point(node).1
    }

    /// The nodes measured so far, with their heights.
    pub fn heights(&self) -> impl Iterator<Item = (i32, f64)> {
        self.known.iter().map(|&(node, (_, height))| (node, height))
    }

    fn highest_known(&self) -> Option<i32> {
        self.heights().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(node, _)| node)
    }

    fn within(&self, node: i32) -> i32 {
        node.clamp(self.ends[0], self.ends[1])
    }

    /// The highest node uphill of `start`.
    pub fn climb(&mut self, start: i32) -> i32 {
        let mut best = self.within(start);
        if !self.height(best).is_finite() {
            (self.ends[0]..=self.ends[1]).for_each(|node| _ = self.point(node));
            return self.highest_known().unwrap_or(best);
        }
        let direction = if self.height(self.within(best + 1)) > self.height(best) { 1 } else { -1 };
        let mut sides = [best; 2];
        for stride in strides() {
            sides[1] = self.within(best + direction * stride);
            if self.height(sides[1]) <= self.height(best) {
                break;
            }
            sides[0] = std::mem::replace(&mut best, sides[1]);
        }
        while let Some(side) = sides.iter().position(|side| side.abs_diff(best) > 1) {
            let middle = best.midpoint(sides[side]);
            if self.height(middle) > self.height(best) {
                sides[1 - side] = std::mem::replace(&mut best, middle);
            } else {
                sides[side] = middle;
            }
        }
        best
    }

    /// The top of the polynomial about a summit.
    pub fn peak(&mut self, summit: i32) -> Point {
        let top = self.point(summit);
        let polynomial = self.around(summit);
        let slope = polynomial.at(top.0).1;
        let (neighbour, _) = self.point(self.within(summit + if slope > 0.0 { 1 } else { -1 }));
        let bracket = [(neighbour, polynomial.at(neighbour).1), (top.0, slope)];
        match solve(|x| polynomial.at(x).1, bracket) {
            Some(x) => (x, polynomial.at(x).0),
            None => top,
        }
    }

    /// `None` if the likelihood is 0 everywhere.
    pub fn profile(&mut self, start: i32) -> Option<Profile> {
        /// A fall of less than this is within the error of the likelihood.
        const FLAT: f64 = 0.01;
        let summit = self.climb(start);
        let peak = Some(self.peak(summit)).filter(|peak| peak.1.is_finite())?;
        let interval = [-1, 1].map(|direction| self.crossing(summit, peak, direction));
        if let Some(higher) = self.highest_known().filter(|&node| self.height(node) > peak.1 + FLAT)
        {
            return self.profile(higher);
        }
        let is_unbounded = (0..2)
            .any(|side| interval[side].is_none() && self.height(self.ends[side]) > peak.1 - FLAT);
        Some(Profile { summit, peak, interval, is_unbounded })
    }

    fn crossing(&mut self, summit: i32, peak: Point, direction: i32) -> Option<f64> {
        let level = peak.1 - INTERVAL_DROP;
        let mut inner = summit;
        let mut outer = summit;
        for stride in strides() {
            inner = outer;
            outer = Some(self.within(inner + direction * stride)).filter(|&node| node != inner)?;
            if self.height(outer) < level {
                break;
            }
        }
        while inner.abs_diff(outer) > 1 {
            let middle = inner.midpoint(outer);
            *(if self.height(middle) < level { &mut outer } else { &mut inner }) = middle;
        }
        let (polynomial, near) = if inner == summit {
            (self.around(summit), peak.0)
        } else {
            (self.through((0..4).map(|back| outer - direction * back)), self.point(inner).0)
        };
        let (far, _) = self.point(outer);
        let excess = |x| polynomial.at(x).0 - level;
        Some(solve(excess, [near, far].map(|x| (x, excess(x)))).unwrap_or(far))
    }

    fn around(&mut self, node: i32) -> Polynomial {
        let first = self.within((node - 2).min(self.ends[1] - 4));
        self.through(first..first + 5)
    }

    fn through(&mut self, nodes: impl Iterator<Item = i32>) -> Polynomial {
        let [first, last] = self.ends;
        let points =
            nodes.filter(|node| (first..=last).contains(node)).map(|node| self.point(node));
        Polynomial::through(points.filter(|point| point.1.is_finite()))
    }
}

/// Single steps while the goal is likely to be near, and then ever longer ones.
fn strides() -> impl Iterator<Item = i32> {
    [1, 1, 1].into_iter().chain((0..24).map(|power| 1 << power))
}

/// `None` if the function has one sign at both ends.
fn solve(function: impl Fn(f64) -> f64, bracket: [Point; 2]) -> Option<f64> {
    const PRECISION: f64 = 1e-6;
    let [(a, at_a), (b, at_b)] = bracket;
    let height = PRECISION * at_a.abs().min(at_b.abs());
    let solution = || root(|x| Ok(function(x)), bracket, PRECISION * (b - a).abs(), height).ok();
    (at_a * at_b < 0.0).then(solution)?
}

/// In Newton's form: each place with its divided difference.
pub(super) struct Polynomial(Vec<Point>);

impl Polynomial {
    pub fn through(points: impl Iterator<Item = Point>) -> Self {
        let mut terms: Vec<Point> = Vec::with_capacity(5);
        for (x, y) in points {
            let divide = |rest, &(place, difference): &Point| (rest - difference) / (x - place);
            terms.push((x, terms.iter().fold(y, divide)));
        }
        Self(terms)
    }

    /// The value and the slope.
    pub fn at(&self, x: f64) -> (f64, f64) {
        self.0.iter().rfold((0.0, 0.0), |(value, slope), &(place, difference)| {
            (value * (x - place) + difference, slope * (x - place) + value)
        })
    }
}
