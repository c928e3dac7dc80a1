//! The non-negative solutions of homogeneous linear equations.

use nalgebra::DMatrix;

use super::TIE;

/// A solution, up to a positive factor.
pub(super) type Ray = Vec<f64>;

/// The positions of the bits that are set.
pub(super) fn members(set: u32) -> impl Iterator<Item = usize> + Clone {
    let rests = std::iter::successors(Some(set), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

/// The solutions of `equations` × x = 0, x ≥ 0, that are no sums of others.
pub(super) fn extreme_rays(mut equations: DMatrix<f64>) -> Vec<Ray> {
    let (rows, unknowns) = equations.shape();
    let unit = |size: f64| if size > 0.0 { size } else { 1.0 };
    // With every row and column at the same size, one tolerance serves payoffs in any units.
    equations.row_iter_mut().for_each(|mut row| row /= unit(row.amax()));
    let sizes: Vec<f64> = equations.column_iter().map(|column| unit(column.amax())).collect();
    equations.column_iter_mut().zip(&sizes).for_each(|(mut column, &size)| column /= size);
    let mut system = equations.resize(rows + 1, unknowns + 1, 0.0);
    system.row_mut(rows).fill(1.0);
    let Some(rank) = reduce(&mut system).map(|pivots| pivots.len()) else { return Vec::new() };
    let (mut rays, mut supports) = (Vec::new(), Vec::new());
    for basis in subsets(unknowns, rank) {
        let columns: Vec<usize> = members(basis).chain([unknowns]).collect();
        let mut square = system.rows(0, rank).select_columns(&columns);
        let Some(pivots) = reduce(&mut square).filter(|pivots| pivots.len() == rank) else {
            continue;
        };
        let solution = square.column(rank);
        let (mut ray, mut support) = (vec![0.0; unknowns], 0u32);
        for (&pivot, &value) in pivots.iter().zip(&solution).filter(|&(_, &value)| value > TIE) {
            ray[columns[pivot]] = value / sizes[columns[pivot]];
            support |= 1 << columns[pivot];
        }
        if solution.min() >= -TIE && !supports.contains(&support) {
            rays.push(ray);
            supports.push(support);
        }
    }
    rays
}

/// Gauss-Jordan elimination of a system whose last column is its right-hand side.
///
/// It returns the unknown that each of the first rows now gives, or nothing if the equations contradict each other.
fn reduce(system: &mut DMatrix<f64>) -> Option<Vec<usize>> {
    let (rows, unknowns) = (system.nrows(), system.ncols() - 1);
    let mut pivots = Vec::new();
    for rank in 0..rows {
        let (row, column) = system.view((rank, 0), (rows - rank, unknowns)).iamax_full();
        let pivot = system[(rank + row, column)];
        if pivot.abs() <= TIE || pivot.is_nan() {
            return (system.view((rank, unknowns), (rows - rank, 1)).amax() <= TIE)
                .then_some(pivots);
        }
        system.swap_rows(rank, rank + row);
        let (unit_row, mut multiples) =
            (system.row(rank) / pivot, system.column(column).into_owned());
        multiples[rank] = 0.0;
        system.set_row(rank, &unit_row);
        system.ger(-1.0, &multiples, &unit_row.transpose(), 1.0);
        pivots.push(column);
    }
    Some(pivots)
}

/// Every choice of `chosen` out of `all` bits, by Gosper's rule for the next larger one.
fn subsets(all: usize, chosen: usize) -> impl Iterator<Item = u32> {
    let next = |&set: &u32| {
        let carried = set + (set & set.wrapping_neg());
        (set > 0).then(|| carried | (set ^ carried) >> (2 + set.trailing_zeros()))
    };
    std::iter::successors(Some((1 << chosen) - 1), next).take_while(move |&set| set < 1 << all)
}
