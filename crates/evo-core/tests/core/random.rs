use evo_core::random::{pick, stream};
use rand::RngExt;

#[test]
fn a_stream_depends_on_its_seed_and_its_index_alone() {
    let draw = |(seed, index)| stream(seed, index).random::<u64>();
    assert_eq!(draw((1, 2)), draw((1, 2)));
    for other in [(1, 3), (2, 2), (2, 1), (0, 3)] {
        assert_ne!(draw((1, 2)), draw(other));
    }
}

#[test]
fn a_pick_never_lands_on_a_weight_of_zero() {
    let weights = [0.0, 2.0, 0.0, 1.0, 3.0, 0.0];
    let points = [0.0, 1.9, 2.0, 2.9, 3.0, 6.0, 7.0, f64::NAN];
    assert_eq!(points.map(|point| pick(&weights, point)), [1, 1, 3, 3, 4, 4, 4, 4]);
    assert_eq!([pick(&[0.0; 3], 0.5), pick(&[], 0.5)], [0, 0]);
}
