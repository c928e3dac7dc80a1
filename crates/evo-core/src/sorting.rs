//! One sort for every order that a number gives.

/// A comparing closure compiles a whole sort of its own. Cached keys of one type share theirs.
pub trait SortByNumber<T> {
    /// Sorts stably, in the order of [`f64::total_cmp`].
    fn sort_by_number(&mut self, number: impl Fn(&T) -> f64);
}

impl<T> SortByNumber<T> for [T] {
    fn sort_by_number(&mut self, number: impl Fn(&T) -> f64) {
        self.sort_by_cached_key(|item| rank(number(item)));
    }
}

/// The place of a float among all floats.
pub fn rank(number: f64) -> i64 {
    flip(number.to_bits() as i64)
}

/// The float of this [`rank`].
pub fn of_rank(rank: i64) -> f64 {
    f64::from_bits(flip(rank) as u64)
}

/// The bits of negative floats count the wrong way.
fn flip(bits: i64) -> i64 {
    if bits < 0 { bits ^ i64::MAX } else { bits }
}

#[cfg(test)]
mod tests {
    use super::{SortByNumber, of_rank, rank};

    #[test]
    fn ties_keep_their_order_and_signs_are_respected() {
        let numbers = [2.0, -1.0, f64::INFINITY, -3.0, 2.0, 0.0, -1.0, f64::NEG_INFINITY];
        let mut places = [0, 1, 2, 3, 4, 5, 6, 7];
        places.sort_by_number(|&place| numbers[place]);
        assert_eq!(places, [7, 3, 1, 6, 5, 0, 4, 2]);
        assert_eq!(numbers.map(rank).map(of_rank), numbers);
    }
}
