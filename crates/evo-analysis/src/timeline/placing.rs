//! Sorts the rows, and leaves room for the steps that were missed.

use evo_table::{Column, Names, Table, Times};
use evo_text::{Error, Result, option};

use super::{Arrangement, Keys, MAX_MISSED_CELLS, MISSED, Order, Step, Timeline};

impl<'a> Timeline<'a> {
    /// Arranges the rows as `given`. What that leaves open, `remembered` settles.
    pub fn new(table: &'a Table, given: &Arrangement, remembered: &Arrangement) -> Result<Self> {
        let mut keys = given.keys(remembered, table)?;
        let Names { codes, labels: names } = match keys.sequence {
            Some(column) => column.names()?,
            None => Names { codes: Vec::new(), labels: vec!["all".into()] },
        };

        let mut sorted = Sorted { rows: (0..table.rows() as u32).collect(), codes };
        let missed = match keys.time() {
            Some(column) => {
                let times = keys.times(column).map_err(|error| explain_dates(error, &keys))?;
                sorted.sort(|a, b| times.values[a].total_cmp(&times.values[b]));
                let series = Series { sorted: &sorted, column, times };
                series.check_repeats(table, &keys)?;
                match &mut keys.order {
                    Order::Times(_, step) => series.missed_steps(step)?,
                    _ => Vec::new(),
                }
            }
            None => {
                if keys.sequence.is_some() {
                    sorted.sort(|a, b| a.cmp(&b));
                }
                let continues = |row: usize| sorted.sequence(row - 1) == sorted.sequence(row);
                let mut missed: Vec<_> =
                    table.missed_steps(continues)?.iter().map(|&row| (row, 1)).collect();
                missed.sort_by_key(|&(row, _)| sorted.sequence(row));
                missed
            }
        };
        let mut lengths = vec![0; names.len()];
        (0..table.rows()).for_each(|row| lengths[sorted.sequence(row)] += 1);
        missed.iter().for_each(|&(row, steps)| lengths[sorted.sequence(row)] += steps);
        Ok(Self { table, keys, names, lengths, places: sorted.places(&missed), conditioned: 0 })
    }
}

/// Dates that nobody asked for can be turned off.
fn explain_dates(error: Error, keys: &Keys) -> Error {
    match keys.order {
        Order::Dates(_) => error.reworded(|problem| {
            format!(
                "{problem} (or keep the order of the file with {})",
                option("time").set_to("none")
            )
        }),
        _ => error,
    }
}

/// A row, and how many steps were missed just before it.
type Missed = (usize, usize);

struct Sorted {
    rows: Vec<u32>,
    /// The sequence of each row of the file. Empty, if there is only one.
    codes: Vec<usize>,
}

impl Sorted {
    fn sequence(&self, row: usize) -> usize {
        self.codes.get(row).copied().unwrap_or(0)
    }

    fn sort(&mut self, within: impl Fn(usize, usize) -> std::cmp::Ordering) {
        let sequence = |row: u32| self.codes.get(row as usize);
        self.rows.sort_by(|&a, &b| {
            sequence(a).cmp(&sequence(b)).then_with(|| within(a as usize, b as usize))
        });
    }

    /// Each two rows that follow each other in a sequence.
    fn neighbours(&self) -> impl Iterator<Item = [usize; 2]> + Clone {
        let pairs = self.rows.windows(2).map(|pair| [pair[0] as usize, pair[1] as usize]);
        pairs.filter(|&[before, row]| self.sequence(before) == self.sequence(row))
    }

    fn places(&self, missed: &[Missed]) -> Option<(Vec<u32>, Vec<u32>)> {
        if missed.is_empty() && self.rows.is_sorted() {
            return None;
        }
        let (mut rows, mut steps) = (Vec::new(), vec![0; self.rows.len()]);
        let mut missed = missed.iter().peekable();
        for &row in &self.rows {
            while let Some((_, count)) = missed.next_if(|(after, _)| *after == row as usize) {
                rows.resize(rows.len() + count, MISSED);
            }
            steps[row as usize] = rows.len() as u32;
            rows.push(row);
        }
        Some((rows, steps))
    }
}

/// Sorted rows with their times.
struct Series<'a> {
    sorted: &'a Sorted,
    column: Column<'a>,
    times: Times,
}

impl Series<'_> {
    fn gap(&self, rows: [usize; 2]) -> [f64; 2] {
        rows.map(|row| self.times.values[row])
    }

    fn check_repeats(&self, table: &Table, keys: &Keys) -> Result<()> {
        let is_repeat = |&[a, b]: &[usize; 2]| self.times.values[a] == self.times.values[b];
        let Some([first, row]) = self.sorted.neighbours().find(is_repeat) else { return Ok(()) };
        let keep_order =
            format!(", or keep the order of the file with {}", option("time").set_to("none"));
        let advice = match (keys.sequence, keys.order) {
            (Some(_), Order::Dates(_)) => format!("remove one{keep_order}"),
            (Some(_), _) => "remove one".into(),
            (None, Order::Dates(_)) => {
                format!("split the rows with {}{keep_order}", option("sequence"))
            }
            (None, _) => format!(
                "split the rows with {}, or pick some with {}",
                option("sequence"),
                option("where")
            ),
        };
        let problem = format!("repeats the time of line {} in one sequence", table.line(first));
        Err(self.column.error(row, format!("{problem}; {advice}")))
    }

    /// Guesses the step if it is not known.
    fn missed_steps(&self, step: &mut Option<Step>) -> Result<Vec<Missed>> {
        let neighbours = self.sorted.neighbours();
        let follows = |[before, row]: [usize; 2], problem: String| {
            self.column.error(row, format!("follows `{}`, {problem}", self.column.cell(before)))
        };
        if step.is_none() {
            match Step::guess(neighbours.clone().map(|rows| self.gap(rows)), self.times.scale) {
                Ok(guess) => *step = Some(guess),
                Err(place) => {
                    let problem = format!(
                        "a spacing that fits no regular step; state one with {}, \
                                   or leave out {} to make each row a step",
                        option("step"),
                        option("time")
                    );
                    let odd = neighbours.clone().nth(place);
                    return odd.map_or(Ok(Vec::new()), |rows| Err(follows(rows, problem)));
                }
            }
        }
        let Some(step) = *step else { return Ok(Vec::new()) };
        if !step.suits(self.times.scale) {
            return Err(self.column.error(
                0,
                format!("cannot move in steps of {step}; give another {}", option("step")),
            ));
        }
        let (mut missed, mut total) = (Vec::new(), 0.0);
        for rows in neighbours {
            let steps = step.count(self.gap(rows)).ok_or_else(|| {
                follows(
                    rows,
                    format!(
                        "which does not fit steps of {step}; correct it, or give another {}",
                        option("step")
                    ),
                )
            })?;
            total += steps - 1.0;
            if total > MAX_MISSED_CELLS as f64 {
                let problem = format!("which passes the limit of {MAX_MISSED_CELLS} missed steps");
                return Err(follows(
                    rows,
                    format!("{problem} of {step}; split the rows with {}", option("sequence")),
                ));
            }
            if steps > 1.0 {
                missed.push((rows[1], steps as usize - 1));
            }
        }
        Ok(missed)
    }
}
