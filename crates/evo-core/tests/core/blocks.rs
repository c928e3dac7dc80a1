//! What the author of a likelihood works with: blocks of rows, and tables of results.

use evo_core::nalgebra::DMatrix;
use evo_core::random::{Random, stream};
use evo_core::simd::LANES;
use evo_core::{Block, BlockBuffer, Likelihood, LogLikelihoodTable, Observations, Table};

use crate::{ABSENT, assert_close, assert_refused, dot, uniform};

/// Each cell is 1000 × its column + its row.
fn numbered(rows: usize, columns: usize) -> Observations {
    let cells = DMatrix::from_fn(rows, columns, |row, column| (1000 * column + row) as f64);
    Observations::from_matrix(&cells).unwrap()
}

fn random_table(lines: usize, rows: usize, rng: &mut Random) -> Table {
    let mut table = Table::new(lines, rows);
    (0..lines)
        .for_each(|line| table.line_mut(line).copy_from_slice(&uniform(rows, -1.0..1.0, rng)));
    table
}

#[test]
fn lines_are_aligned_and_apart_in_any_shape() {
    let mut table = Table::new(2, 3);
    assert!(table.values().iter().all(|&value| value == 0.0));
    for (lines, rows, padded) in [(2, 3, 8), (3, 16, 16), (1, 1, 8), (5, 17, 24), (16, 8, 8)] {
        table.reshape(lines, rows);
        assert_eq!((table.lines(), table.rows()), (lines, padded));
        let (stride, fillings) = (table.stride(), (0..20).map(f64::from).collect::<Vec<_>>());
        assert_eq!(stride / LANES % 2, 1);
        assert_eq!([table.values().len(), table.values_mut().len()], [lines * stride; 2]);
        table.fill_lines(&fillings);
        for (line, &filling) in fillings[..lines].iter().enumerate() {
            assert_eq!(table.line(line), vec![filling; padded]);
            assert_eq!(table.line(line), table.cells(line).as_flattened());
            assert_eq!(table.line(line), &table.values()[line * stride..][..padded]);
            assert_eq!(table.line(line).as_ptr().addr() % 64, 0);
        }
    }
}

#[test]
fn dropping_lines_keeps_the_others() {
    for lines in [2, 3] {
        let mut table = Table::new(3, 8);
        table.fill_lines(&[1.0, 2.0, 3.0]);
        table.reshape(lines, 8);
        assert_eq!(table.line(1), [2.0; 8]);
    }
}

#[test]
fn as_many_rows_are_written_as_fit() {
    let (table, mut rows) = (random_table(3, 8, &mut stream(2, 0)), [0.0; 15]);
    table.write_rows(&mut rows);
    assert_eq!(rows, std::array::from_fn(|entry| table.line(entry % 3)[entry / 3]));
}

#[test]
fn blocks_of_more_lines_have_fewer_rows_and_always_fill_their_cells() {
    let rows: Vec<usize> = (0..40).map(Block::rows_for).collect();
    assert_eq!((rows[0], rows[39]), (Block::MAX_ROWS, Block::ROWS));
    assert!(rows.iter().rev().is_sorted() && rows.iter().all(|rows| rows % LANES == 0), "{rows:?}");
}

#[test]
fn products_of_lines_are_added_to_the_sums() {
    let mut rng = stream(1, 0);
    for (lines, others, rows) in [(1, 1, 8), (2, 7, 24), (4, 3, 16), (9, 2, 40), (14, 13, 16)] {
        let [left, right] = [lines, others].map(|lines| random_table(lines, rows, &mut rng));
        let mut sums = vec![2.0; lines * others];
        left.add_products(&right, &mut sums);
        let expected =
            DMatrix::from_fn(others, lines, |j, i| 2.0 + dot(left.line(i), right.line(j)));
        assert_close(&sums, expected.as_slice());
        for first in [LANES, rows] {
            let mut sums = vec![2.0; lines * lines];
            left.add_lower_products(first, &mut sums);
            let product =
                |j, i| if j <= i { dot(&left.line(i)[..first], left.line(j)) } else { 0.0 };
            assert_close(&sums, DMatrix::from_fn(lines, lines, product).add_scalar(2.0).as_slice());
        }
    }
}

#[test]
fn a_block_is_filled_with_repeats_that_have_no_weight() {
    let plain = numbered(20, 2);
    let weighted = plain.clone().with_weights(plain.column(0)).unwrap();
    for (data, expected) in [(plain, [1.0; 3]), (weighted, [4.0, 5.0, 6.0])] {
        let mut buffer = BlockBuffer::new(&data);
        assert_eq!(buffer.load(0..20).0.rows(), 24);
        let (block, weights) = buffer.load(4..7);
        assert_eq!((block.rows(), block.columns()), (8, 2));
        assert_eq!(block.column(0), [4.0, 5.0, 6.0, 6.0, 6.0, 6.0, 6.0, 6.0]);
        assert_eq!(block.cells(1).as_flattened()[..3], [1004.0, 1005.0, 1006.0]);
        assert_eq!(weights, [&expected[..], &[0.0; 5]].concat());
        let longer = buffer.load(0..16).1;
        assert_eq!(longer, (0..16).map(|row| data.weight(row)).collect::<Vec<_>>());
    }
}

#[test]
fn a_selection_of_columns_counts_from_its_own_first() {
    let data = Observations::from_rows(&[[f64::NAN, 1.0, 2.0, 3.0, 4.0, 5.0]]).unwrap();
    let mut buffer = BlockBuffer::new(&data);
    let whole = buffer.load(0..1).0;
    let part = whole.select(1..6).select(2..4);
    assert_eq!((part.columns(), part.column(1)[0], part.cells(1)[0][0]), (2, 4.0, 4.0));
    assert_eq!(part.summaries(), &data.summaries()[3..5]);
    assert!(whole.may_have_missing() && !part.may_have_missing());
}

#[test]
fn interleaved_runs_lie_side_by_side_and_stop_at_the_last_row() {
    let data = numbered(30, 2);
    let mut buffer = BlockBuffer::new(&data);
    let runs = (26..32).flat_map(|start| [[0, 7, 3, 3, 12, 1, 9, start], [start; LANES]]);
    for (starts, steps) in runs.flat_map(|starts| [(starts, 1), (starts, 3)]) {
        let block = buffer.load_interleaved(starts, steps);
        let cell = |step: usize| starts.map(|start| 1000.0 + (start + step).min(29) as f64);
        assert_eq!(block.cells(1), (0..steps).map(cell).collect::<Vec<_>>());
    }
}

/// Type k has the log likelihood −k x.
struct Slopes;

impl Likelihood for Slopes {
    fn types(&self) -> usize {
        3
    }

    fn columns(&self) -> usize {
        1
    }

    fn add_log_likelihoods(&self, block: &Block, table: &mut Table) {
        for line in 0..3 {
            let cells = table.line_mut(line).iter_mut().zip(block.column(0));
            cells.for_each(|(sum, value)| *sum -= line as f64 * value);
        }
    }
}

#[test]
fn a_likelihood_of_ones_own_is_evaluated_over_all_blocks() {
    let rows = 2 * Block::ROWS + 5;
    let expected = DMatrix::from_fn(rows, 3, |row, slope| -((row * slope) as f64));
    assert_eq!(Slopes.log_likelihoods(&numbered(rows, 1)).unwrap(), expected);
    assert_refused(Slopes.log_likelihoods(&numbered(rows, 2)), "the number of columns");
    let (table, data) = LogLikelihoodTable::from_matrix(&expected).unwrap();
    assert_eq!(table.log_likelihoods(&data).unwrap(), expected);
}

#[test]
fn a_table_of_log_likelihoods_allows_zero_probability_only() {
    assert!(LogLikelihoodTable::from_rows(&[[0.0, ABSENT]]).is_ok());
    for bad in [f64::NAN, f64::INFINITY] {
        assert_refused(LogLikelihoodTable::from_rows(&[[0.0, bad]]), "column 1 holds NaN or inf");
    }
    let table = LogLikelihoodTable::from_rows(&[[0.0]]).unwrap().0;
    let data = Observations::from_rows(&[[f64::NAN, 0.0, f64::NAN]]).unwrap();
    assert_eq!(
        [0, 1, 2].map(|first| table.check_domain(&data, first).is_ok()),
        [false, true, false]
    );
}
