use std::ops::Range;

use super::Chain;

/// The rows that one thread works on at a time. Their place depends on the data alone, never on the thread count.
#[derive(Clone, Debug)]
pub struct Span {
    pub rows: Range<usize>,
    /// From the first row of the first sequence that it touches to the end of the last.
    pub reach: Range<usize>,
}

impl Span {
    /// Whether its first sequence began earlier.
    pub fn is_continuation(&self) -> bool {
        self.reach.start < self.rows.start
    }

    /// Whether its last sequence goes on.
    pub fn is_continued(&self) -> bool {
        self.rows.end < self.reach.end
    }

    /// The rows at which it meets the span before and the span after, where a sequence crosses over.
    pub fn boundaries(&self) -> [Option<usize>; 2] {
        [
            self.is_continuation().then_some(self.rows.start),
            self.is_continued().then_some(self.rows.end),
        ]
    }

    /// The parts of a buffer with `width` entries for each row that belong to these spans, which cover it.
    pub fn split<'b, T>(spans: &[Self], width: usize, mut buffer: &'b mut [T]) -> Vec<&'b mut [T]> {
        spans
            .iter()
            .map(|span| buffer.split_off_mut(..span.rows.len() * width).unwrap_or_default())
            .collect()
    }
}

impl Chain<'_> {
    /// Cuts all rows into spans, at the ends of sequences where those are near.
    pub fn spans(&self) -> impl Iterator<Item = Span> {
        let (ends, rows, states) = (self.data.ends(), self.data.rows(), self.states());
        let numbers = if self.coefficients.is_some() { 16 * states * states } else { states };
        let longest = ((1 << 20) / numbers).clamp(2048, 8192);
        let is_worth_two_threads = rows >= 2048 && rows * states >= 1 << 14;
        let length = rows.div_ceil(
            rows.div_ceil(longest).next_multiple_of(1 + usize::from(is_worth_two_threads)),
        );
        let sequence_of = move |row: usize| {
            let index = ends.partition_point(|&end| end <= row);
            index.checked_sub(1).map_or(0, |before| ends[before])..ends[index]
        };
        let mut next = 0;
        std::iter::from_fn(move || {
            let start = next;
            if start == rows {
                return None;
            }
            let target = rows.min(start + length);
            let last = sequence_of(target - 1);
            next = match () {
                () if last.end - target <= length / 8 => last.end,
                () if last.start > start + length / 2 => last.start,
                () => target,
            };
            Some(Span {
                rows: start..next,
                reach: sequence_of(start).start..sequence_of(next - 1).end,
            })
        })
    }
}
