//! The most probable path.

mod shortcut;
mod trace;

use evo_core::simd::LANES;
use evo_core::{Likelihood, Observations, Result};
use fearless_simd::{Level, dispatch};

use crate::Hmm;
use crate::engine::{Arithmetic, Chain, Direction, Ends, Hindsight, MaxPlus, Span, Window};

/// The most probable sequence of states: the lineage with the most descendants.
#[derive(Clone, Debug, PartialEq)]
pub struct Lineage {
    /// The state at each row.
    pub states: Vec<usize>,
    /// The log of the joint probability of those states and the data.
    pub log_probability: f64,
}

impl<F: Likelihood> Hmm<F> {
    /// The most probable path through every sequence. A tie goes to the lowest state.
    #[doc(alias("decode", "predict", "lineage"))]
    pub fn viterbi(&self, data: &Observations) -> Result<Lineage> {
        let chain = self.chain(data)?;
        let (decoder, mut states) = (Decoder::new(&chain), vec![0; data.rows()]);
        let log_probability = match decoder.try_shortcut(&mut states) {
            Some(log_probability) => log_probability,
            None => decoder.decode(&mut states)?,
        };
        Ok(Lineage { states, log_probability })
    }
}

struct Decoder<'a> {
    chain: &'a Chain<'a>,
    spans: Vec<Span>,
    arithmetic: MaxPlus,
    /// The log transitions into each state, and then a line of zeros for a row without offspring.
    origins: Vec<f64>,
}

impl<'a> Decoder<'a> {
    fn new(chain: &'a Chain) -> Self {
        let (count, rows) = (chain.states(), chain.transitions.rows());
        let into = (0..count).flat_map(|to| rows.iter().map(move |row| row[to]));
        let mut origins: Vec<f64> = into.chain(std::iter::repeat_n(1.0, count)).collect();
        evo_core::simd::ln_in_place(&mut origins);
        let arithmetic = MaxPlus::new(chain.transitions, Direction::Forward);
        Self { chain, spans: chain.spans().collect(), arithmetic, origins }
    }

    /// Writes the best path, and returns its log probability.
    fn decode(&self, states: &mut [usize]) -> Result<f64> {
        let paths = Span::split(&self.spans, 1, states);
        let mut parts: Vec<_> = paths.into_iter().map(|path| (path, 0.0)).collect();
        self.chain.stitch(&self.spans, &mut parts, None, Hindsight::Near, |span, ends, part| {
            let window = self.sweep(span, ends, part.is_some(), LANES)?;
            let mut seams = window.forward_seams();
            if let Some((path, log_probability)) = part {
                let state_at = self.trace(&window, path);
                *log_probability = window.evidence;
                let certainty = |row: usize| {
                    (0..self.chain.states())
                        .map(|state| f64::from(state == state_at(row)).ln())
                        .collect()
                };
                seams.backward = span.boundaries().map(|row| row.map(certainty));
            }
            Ok(seams)
        })?;
        Ok(parts.iter().map(|(_, log_probability)| log_probability).sum())
    }

    fn sweep<'w>(
        &'w self,
        span: &'w Span,
        ends: Ends<'w>,
        looks_back: bool,
        passes: usize,
    ) -> Result<Window<'w, MaxPlus>> {
        let mut window = Window::open(self.chain, span, ends, looks_back);
        window.sweep(&self.arithmetic, Direction::Forward, passes);
        window.weigh_evidence()?;
        Ok(window)
    }

    /// Writes the states of the span's own rows, and returns the state at any row of the window.
    fn trace(
        &self,
        window: &Window<MaxPlus>,
        path: &mut [usize],
    ) -> impl Fn(usize) -> usize + use<> {
        let lanes = dispatch!(Level::new(), simd => trace::trace_back(simd, window, &self.origins));
        window.unweave(&lanes, path);
        let (first, steps) = (window.rows_at(0)[0], window.steps);
        move |row| lanes[(row - first) % steps][(row - first) / steps] as usize
    }
}
