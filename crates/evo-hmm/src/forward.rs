//! The forward algorithm, in memory that does not grow with the length.

use evo_core::{Error, Likelihood, LogSimplex, Observations, Result, Simplex};

use crate::Hmm;
use crate::engine::{Chain, Direction, Reading, Span, Summing, Window, agree};

/// The spans that are in work at once.
const WAVE: usize = 64;

impl<F: Likelihood> Hmm<F> {
    /// The log likelihood of all the sequences.
    ///
    /// Read as evolution, this is the log of the product of the population's mean fitness over the generations.
    #[doc(alias("score", "log evidence", "forward"))]
    pub fn log_likelihood(&self, data: &Observations) -> Result<f64> {
        total_evidence(&self.chain(data)?)
    }

    /// The log likelihood of each sequence.
    pub fn sequence_log_likelihoods(&self, data: &Observations) -> Result<Vec<f64>> {
        evidence_by_sequence(&self.chain(data)?)
    }

    /// Each row's log likelihood, given the rows before it.
    pub fn row_log_likelihoods(&self, data: &Observations) -> Result<Vec<f64>> {
        #[derive(Default)]
        struct Rows(Vec<f64>);

        impl Reading for Rows {
            fn read<A: Summing>(&mut self, window: &Window<A>, _: &A) {
                self.0 =
                    window.span.rows.clone().map(|row| window.evidence_of(row..row + 1)).collect();
            }
        }

        let mut all = Vec::with_capacity(data.rows());
        in_waves(&self.chain(data)?, |_, Rows(logs)| all.extend(logs))?;
        Ok(all)
    }

    /// For each sequence, the distribution of the state at the step after its last: where a forecast begins.
    pub fn next_states(&self, data: &Observations) -> Result<Vec<Simplex>> {
        Error::check_shape(
            "the number of predictors of the next transition",
            self.coefficients.as_ref().map_or(0, |of| of.needed()),
            0,
        )?;
        let next = |mut population: LogSimplex| {
            population.mutate(&self.transitions)?;
            Ok(population.to_simplex())
        };
        self.last_states(data)?.into_iter().map(next).collect()
    }

    /// For each sequence, the distribution of the state at its last row.
    pub(crate) fn last_states(&self, data: &Observations) -> Result<Vec<LogSimplex>> {
        last_populations(&self.chain(data)?)?
            .iter()
            .map(|logs| LogSimplex::from_log_weights(logs))
            .collect()
    }

    /// The same from the last rows alone, if every state before them leads to the same. So then does any mixture of states.
    pub(crate) fn last_states_quickly(&self, data: &Observations) -> Result<Vec<LogSimplex>> {
        const TAIL: usize = 1024;
        let states = self.initial.len();
        let is_worthwhile = data.rows() > 4 * states * TAIL * data.ends().len();
        if is_worthwhile && data.unknown_steps(0..data.rows()).is_empty() {
            let tails = data
                .sequences()
                .map(|rows| rows.start.max(rows.end.saturating_sub(TAIL))..rows.end);
            let tails = data.subsample(&tails.collect::<Vec<_>>())?;
            let from = |first: usize| {
                let initial = Simplex::pure(states, first)?;
                last_populations(&Chain::new(
                    &initial,
                    &self.transitions,
                    self.coefficients.as_ref(),
                    &self.family,
                    &tails,
                )?)
            };
            let same = |a: &[Vec<f64>], b: &[Vec<f64>]| {
                a.iter().zip(b).all(|(a, b)| agree(Some(a), Some(b)))
            };
            if let Ok(all) = (0..states).map(from).collect::<Result<Vec<_>>>()
                && all.iter().all(|lasts| same(lasts, &all[0]))
            {
                return all[0].iter().map(|logs| LogSimplex::from_log_weights(logs)).collect();
            }
        }
        self.last_states(data)
    }
}

fn in_waves<R: Reading + Default>(chain: &Chain, mut take: impl FnMut(&Span, R)) -> Result<()> {
    let (mut spans, mut entry) = (chain.spans().peekable(), None);
    while spans.peek().is_some() {
        let wave: Vec<Span> = spans.by_ref().take(WAVE).collect();
        let mut readings: Vec<R> = wave.iter().map(|_| R::default()).collect();
        entry = chain.read(&wave, &mut readings, entry)?;
        wave.iter().zip(readings).for_each(|(span, reading)| take(span, reading));
    }
    Ok(())
}

fn total_evidence(chain: &Chain) -> Result<f64> {
    #[derive(Default)]
    struct Total(f64);

    impl Reading for Total {
        fn read<A: Summing>(&mut self, window: &Window<A>, _: &A) {
            self.0 = window.evidence;
        }
    }

    let mut total = 0.0;
    in_waves(chain, |_, Total(evidence)| total += evidence)?;
    Ok(total)
}

fn evidence_by_sequence(chain: &Chain) -> Result<Vec<f64>> {
    /// The evidence of each sequence's part in a span.
    #[derive(Default)]
    struct Parts(Vec<f64>);

    impl Reading for Parts {
        fn read<A: Summing>(&mut self, window: &Window<A>, _: &A) {
            let rows = &window.span.rows;
            let cuts: Vec<usize> = window
                .sequence_starts()
                .filter(|&row| row > rows.start)
                .chain([rows.end])
                .collect();
            let starts = std::iter::once(&rows.start).chain(&cuts);
            self.0 = match cuts.len() {
                1 => vec![window.evidence],
                _ => {
                    starts.zip(&cuts).map(|(&start, &end)| window.evidence_of(start..end)).collect()
                }
            };
        }
    }

    let mut totals: Vec<f64> = Vec::new();
    in_waves(chain, |span, Parts(mut parts)| {
        parts[0] += totals.pop_if(|_| span.is_continuation()).unwrap_or(0.0);
        totals.extend(parts);
    })?;
    Ok(totals)
}

/// The log weights of the states at the last row of each sequence.
fn last_populations(chain: &Chain) -> Result<Vec<Vec<f64>>> {
    #[derive(Default)]
    struct Last(Vec<Vec<f64>>);

    impl Reading for Last {
        fn read<A: Summing>(&mut self, window: &Window<A>, _: &A) {
            let at = |row: usize| {
                let step = window.place(row).0;
                let predicted = window.lane_logs(window.message(Direction::Forward, step), row);
                predicted
                    .iter()
                    .zip(window.lane_logs(window.fitness(step), row))
                    .map(|(a, b)| a + b)
                    .collect()
            };
            self.0 = window.sequence_ends().iter().map(|end| at(end - 1)).collect();
        }
    }

    let mut all = Vec::new();
    in_waves(chain, |_, Last(logs)| all.extend(logs))?;
    Ok(all)
}
