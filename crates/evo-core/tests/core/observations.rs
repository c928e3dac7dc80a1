use evo_core::{ColumnSummary, Observations};

use crate::{assert_refused, dense};

const MISSING: f64 = f64::NAN;

fn five_rows() -> Observations {
    Observations::from_columns(&[[0.0, 1.0, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0, 9.0]]).unwrap()
}

#[test]
fn every_layout_gives_the_same_columns() {
    for data in [
        Observations::from_rows(&[[1.0, 4.0], [2.0, 5.0], [3.0, 6.0]]),
        Observations::from_columns(&[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]),
        Observations::from_matrix(&dense([[1.0, 4.0], [2.0, 5.0], [3.0, 6.0]])),
        Observations::from_column_major(vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.0], 2),
    ] {
        let data = data.unwrap();
        assert_eq!((data.rows(), data.columns(), data.ends()), (3, 2, &[3][..]));
        assert_eq!([data.column(0), data.column(1)], [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]);
        assert!(data.column(2).is_empty() && data.column(3).is_empty());
    }
}

#[test]
fn what_is_no_table_of_numbers_is_refused() {
    let ragged = [vec![1.0, 2.0], vec![3.0]];
    assert_refused(Observations::from_series([]), "no rows");
    assert_refused(Observations::from_rows(&ragged), "the length of each row");
    assert_refused(Observations::from_columns(&ragged), "the length of each column");
    assert_refused(Observations::from_column_major(vec![1.0; 5], 2), "the number of cells");
    assert_refused(Observations::from_column_major(vec![1.0], 0), "no columns");
    for bad in [f64::INFINITY, f64::NEG_INFINITY] {
        let columns = [[1.0, 2.0, 3.0], [MISSING, 0.0, bad]];
        assert_refused(Observations::from_columns(&columns), "row 2, column 1");
    }
}

#[test]
fn a_summary_covers_its_whole_column_wherever_the_extremes_lie() {
    // The longest is summarized in parts.
    for rows in [4, 21, 140_000] {
        let mut columns = [vec![2.0; rows], vec![2.0; rows], vec![MISSING; rows]];
        columns[0][..2].copy_from_slice(&[-3.0, MISSING]);
        columns[0][rows - 2..].copy_from_slice(&[MISSING, 7.0]);
        (columns[1][0], columns[1][rows - 1]) = (9.0, 0.5);
        assert_eq!(
            Observations::from_columns(&columns).unwrap().summaries(),
            [
                ColumnSummary { min: -3.0, max: 7.0, whole: true, missing: 2 },
                ColumnSummary { min: 0.5, max: 9.0, whole: false, missing: 0 },
                ColumnSummary {
                    min: f64::INFINITY,
                    max: -f64::INFINITY,
                    whole: true,
                    missing: rows
                },
            ]
        );
    }
}

#[test]
fn a_whole_number_has_no_fraction_and_fits_an_integer() {
    for (size, whole) in [(1e15, true), (1e15 + 0.5, false), (1e-300, false), (1e19, false)] {
        for value in [size, -size] {
            let data = Observations::from_series([1.0, value]).unwrap();
            assert_eq!(data.summaries()[0].whole, whole, "{value}");
        }
    }
}

#[test]
fn sequences_share_out_all_the_rows() {
    let data = five_rows().with_lengths(&[2, 1, 2]).unwrap();
    assert_eq!((data.rows(), data.ends()), (5, &[2, 3, 5][..]));
    assert_eq!(data.sequences().collect::<Vec<_>>(), [0..2, 2..3, 3..5]);
    assert_refused(five_rows().with_lengths(&[5, 0]), "no rows in sequence 1");
    for bad in [&[][..], &[4], &[3, 3], &[usize::MAX, 6]] {
        assert_refused(five_rows().with_lengths(bad), "the total length");
    }
}

#[test]
fn a_row_counts_once_unless_it_has_a_weight() {
    assert_eq!((five_rows().weights(), five_rows().weight(3)), (None, 1.0));
    let weights = [0.5, 0.0, 2.0, 3.0, 1.0];
    let data = five_rows().with_weights(weights).unwrap();
    assert_eq!((data.weights(), data.weight(3)), (Some(&weights[..]), 3.0));
    assert_refused(five_rows().with_weights([1.0; 4]), "the number of weights");
    assert_refused(five_rows().with_weights([1.0, -1.0, 1.0, 1.0, 1.0]), "the weight of row 1");
    assert_refused(five_rows().with_weights([0.0; 5]), "the sum of the weights");
}

#[test]
fn the_sample_size_leaves_out_only_rows_that_are_wholly_missing() {
    assert_eq!(five_rows().sample_size(), 5.0);
    assert_eq!(five_rows().with_weights([0.5; 5]).unwrap().sample_size(), 2.5);
    let rows = [[1.0, MISSING], [MISSING, MISSING], [MISSING, 2.0], [3.0, 4.0]];
    let data = Observations::from_rows(&rows).unwrap();
    assert_eq!(data.sample_size(), 3.0);
    assert_eq!(data.with_weights([1.0, 2.0, 4.0, 8.0]).unwrap().sample_size(), 13.0);
}

#[test]
fn a_subsample_keeps_its_rows_weights_and_makes_each_run_a_sequence() {
    let data = five_rows().with_weights([1.0, 2.0, 3.0, 4.0, 5.0]).unwrap();
    let part = data.subsample(&[3..5, 1..2]).unwrap();
    assert_eq!([part.column(0), part.column(1)], [[3.0, 4.0, 1.0], [8.0, 9.0, 6.0]]);
    assert_eq!((part.ends(), part.weights()), (&[2, 3][..], Some(&[4.0, 5.0, 2.0][..])));
    assert_eq!(part.summaries()[0].min, 1.0);
    for (start, end, cause) in [(3, 6, "within"), (3, 2, "within"), (2, 2, "no rows in sequence 1")]
    {
        assert_refused(data.subsample(&[0..1, start..end]), cause);
    }
    assert_refused(data.subsample(&[]), "no rows");
}

#[test]
fn a_check_of_cells_skips_the_missing_and_names_the_first_bad_one() {
    let data = Observations::from_series([1.0, MISSING, 5.0, 6.0]).unwrap();
    assert_eq!(data.check_cells(0, "small", |value| value < 9.0), Ok(()));
    let refusal = data.check_cells(0, "small", |value| value < 2.0);
    assert_refused(refusal, "row 2, column 0 is 5, but must be small");
}
