//! Solving spans side by side, and then again wherever neighbours disagree.

use evo_core::simd::Cell;
use evo_core::{Result, parallel};

use super::{Chain, Span};

/// What is known of a span's surroundings. For an end that is not known, a margin of rows stands in.
#[derive(Clone, Copy, Default)]
pub struct Ends<'a> {
    /// The log prediction at its first row.
    pub entry: Option<&'a [f64]>,
    /// The log weight that all later rows give to each state at the row after its last.
    pub exit: Option<&'a [f64]>,
    /// Where its lanes began in an earlier forward sweep.
    pub lane_starts: &'a [Cell],
}

/// The messages that a solved span has at its [`Span::boundaries`], in logs.
#[derive(Clone, Default)]
pub struct Seams {
    pub forward: [Option<Vec<f64>>; 2],
    pub backward: [Option<Vec<f64>>; 2],
    pub lane_starts: Vec<Cell>,
}

/// How a span's result depends on the rows after it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hindsight {
    None,
    /// On the near ones, as a rule, so that a margin is worth a try.
    Near,
    /// On all of them.
    Far,
}

struct Piece<'a, T> {
    span: &'a Span,
    result: &'a mut T,
    seams: Seams,
    /// Whether `result` belongs to `seams`.
    is_solved: bool,
}

impl<T> Piece<'_, T> {
    fn follows(&self, entry: Option<&[f64]>) -> bool {
        self.is_solved && agree(self.seams.forward[0].as_deref(), entry)
    }

    fn precedes(&self, exit: Option<&[f64]>) -> bool {
        self.is_solved && agree(self.seams.backward[1].as_deref(), exit)
    }

    /// An error may be the guess's doing, so it only leaves the piece unsolved.
    fn attempt(&mut self, ends: Ends, solve: &impl Solve<T>) {
        let seams = solve(self.span, ends, Some(self.result));
        self.is_solved = seams.is_ok();
        self.seams = seams.unwrap_or_default();
    }
}

/// Solves one span. Without a place for the result, it only sweeps forward.
pub trait Solve<T>: Fn(&Span, Ends, Option<&mut T>) -> Result<Seams> + Sync {}

impl<T, F: Fn(&Span, Ends, Option<&mut T>) -> Result<Seams> + Sync> Solve<T> for F {}

impl Chain<'_> {
    /// Leaves each span's exact result in its place, and returns the log prediction after the last.
    pub fn stitch<T: Send>(
        &self,
        spans: &[Span],
        results: &mut [T],
        entry: Option<Vec<f64>>,
        hindsight: Hindsight,
        solve: impl Fn(&Span, Ends, Option<&mut T>) -> Result<Seams> + Sync,
    ) -> Result<Option<Vec<f64>>> {
        let piece =
            |(span, result)| Piece { span, result, seams: Seams::default(), is_solved: false };
        let mut pieces: Vec<Piece<T>> = spans.iter().zip(results).map(piece).collect();
        let exits =
            parallel::map(pieces.chunk_by_mut(|_, later| later.span.is_continuation()), |run| {
                let entry = entry.clone().filter(|_| run[0].span.is_continuation());
                if self.may_forget || run.len() == 1 {
                    guess(run, entry.as_deref(), &solve);
                }
                repair(run, entry, hindsight, &solve)
            });
        exits.into_iter().try_fold(None, |_, exit| exit)
    }
}

/// Solves all pieces at once from their margins, and those that then disagree once more from their neighbours.
fn guess<T: Send>(run: &mut [Piece<T>], entry: Option<&[f64]>, solve: &impl Solve<T>) {
    parallel::for_each(run.iter_mut().enumerate(), |(index, piece)| {
        piece.attempt(Ends { entry: entry.filter(|_| index == 0), ..Ends::default() }, solve);
    });
    let mut doubtful = Vec::new();
    for (index, piece) in run.iter().enumerate() {
        let entry =
            index.checked_sub(1).map_or(entry, |before| run[before].seams.forward[1].as_deref());
        let exit = run.get(index + 1).and_then(|after| after.seams.backward[0].as_deref());
        let fits = !piece.is_solved || (piece.follows(entry) && piece.precedes(exit));
        doubtful.push((!fits).then(|| (entry.map(<[f64]>::to_vec), exit.map(<[f64]>::to_vec))));
    }
    let doubtful = run.iter_mut().zip(doubtful).filter_map(|(piece, ends)| Some((piece, ends?)));
    parallel::for_each(doubtful, |(piece, (entry, exit))| {
        piece.attempt(
            Ends { entry: entry.as_deref(), exit: exit.as_deref(), lane_starts: &[] },
            solve,
        );
    });
}

/// Walks forward and then back, and solves each piece that does not fit its proven neighbour.
fn repair<T>(
    run: &mut [Piece<T>],
    mut entry: Option<Vec<f64>>,
    hindsight: Hindsight,
    solve: &impl Solve<T>,
) -> Result<Option<Vec<f64>>> {
    for piece in run.iter_mut() {
        if !piece.follows(entry.as_deref()) {
            piece.is_solved = hindsight != Hindsight::Far || !piece.span.is_continued();
            let ends = Ends { entry: entry.as_deref(), ..Ends::default() };
            piece.seams = solve(piece.span, ends, piece.is_solved.then_some(piece.result))?;
        }
        entry = piece.seams.forward[1].clone();
    }
    let mut exit = None;
    for piece in run.iter_mut().rev().filter(|_| hindsight != Hindsight::None) {
        if !piece.precedes(exit.as_deref()) {
            let Seams { forward: [entry, _], lane_starts, .. } = &piece.seams;
            let ends = Ends { entry: entry.as_deref(), exit: exit.as_deref(), lane_starts };
            piece.seams = solve(piece.span, ends, Some(piece.result))?;
        }
        exit = piece.seams.backward[0].take();
    }
    Ok(entry)
}

/// Whether every state has the same share in both messages. Neither selection nor mutation can widen such a gap.
pub fn agree(a: Option<&[f64]>, b: Option<&[f64]>) -> bool {
    let (Some(a), Some(b)) = (a, b) else { return a.is_none() && b.is_none() };
    let top = |logs: &[f64]| logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let (top_a, top_b) = (top(a), top(b));
    a.iter()
        .zip(b)
        .map(|(a, b)| (a - top_a, b - top_b))
        .all(|(a, b)| a == b || (a - b).abs() <= 1e-12 - 1e-15 * a.max(b))
}
