//! Ways to cut the rows into types. No one way finds every optimum, so they take turns.

use evo_core::random::Random;
use evo_core::simd::dot;
use evo_core::sorting::SortByNumber;
use rand::RngExt;
use rand_distr::StandardNormal;

use super::features::Features;
use crate::policy::*;

/// The type of each row, in the start with this number.
pub fn draw(features: &Features, types: usize, index: usize, rng: &mut Random) -> Vec<usize> {
    match index % 8 {
        0 => k_means(features, types, rng),
        1 => {
            slices(features, &features.project(&random_direction(features.axes(), rng)), types, rng)
        }
        2 => k_means(&features.stretched(rng), types, rng),
        3 if features.axes() > 1 => k_means(&features.whitened(), types, rng),
        4 => nearest(features, &random_rows(features, types, rng)),
        5 => {
            let shells = features.distances(&random_rows(features, 1, rng)[0]);
            slices(features, &shells, types, rng)
        }
        6 => {
            let whitened = features.whitened();
            nearest(&whitened, &random_rows(&whitened, types, rng))
        }
        7 if index % 16 == 7 => (0..features.rows()).map(|_| rng.random_range(0..types)).collect(),
        _ => nearest(features, &spread_rows(features, types, 1, rng)),
    }
}

pub fn random_direction(axes: usize, rng: &mut Random) -> Vec<f64> {
    (0..axes).map(|_| rng.sample(StandardNormal)).collect()
}

fn random_rows(features: &Features, count: usize, rng: &mut Random) -> Vec<Vec<f64>> {
    let mut available = vec![1.0; features.rows()];
    let mut draw = || {
        let point = features.point(features.draw_row(&available, rng));
        available
            .iter_mut()
            .zip(features.distances(&point))
            .for_each(|(free, distance)| *free *= f64::from(distance > 0.0));
        point
    };
    (0..count).map(|_| draw()).collect()
}

/// Arthur and Vassilvitskii's k-means++: each centre is the best of `trials` rows drawn far from the others.
fn spread_rows(
    features: &Features,
    count: usize,
    trials: usize,
    rng: &mut Random,
) -> Vec<Vec<f64>> {
    let mut centres = random_rows(features, 1, rng);
    let mut gaps = features.distances(&centres[0]);
    while centres.len() < count {
        let trial = |_| {
            let centre = features.point(features.draw_row(&gaps, rng));
            let mut distances = features.distances(&centre);
            distances.iter_mut().zip(&gaps).for_each(|(distance, &gap)| {
                *distance = if gap < *distance { gap } else { *distance }
            });
            (dot(&distances, &features.weights), centre, distances)
        };
        let Some((_, centre, distances)) =
            (0..trials).map(trial).min_by(|a, b| a.0.total_cmp(&b.0))
        else {
            break;
        };
        centres.push(centre);
        gaps = distances;
    }
    centres
}

fn nearest(features: &Features, centres: &[Vec<f64>]) -> Vec<usize> {
    let (mut labels, mut gaps) = (vec![0; features.rows()], vec![f64::INFINITY; features.rows()]);
    for (index, centre) in centres.iter().enumerate() {
        for ((label, gap), distance) in
            labels.iter_mut().zip(&mut gaps).zip(features.distances(centre))
        {
            (*label, *gap) =
                std::hint::select_unpredictable(distance < *gap, (index, distance), (*label, *gap));
        }
    }
    labels
}

fn k_means(features: &Features, types: usize, rng: &mut Random) -> Vec<usize> {
    let mut centres = spread_rows(features, types, 2 + types.ilog2() as usize, rng);
    for _ in 0..LLOYD_STEPS {
        let labels = nearest(features, &centres);
        let mut sizes = vec![0.0; types];
        labels.iter().zip(&features.weights).for_each(|(&label, weight)| sizes[label] += weight);
        for axis in 0..features.axes() {
            let mut sums = vec![0.0; types];
            let rows = labels.iter().zip(&features.weights).zip(features.axis(axis));
            rows.for_each(|((&label, weight), value)| sums[label] += weight * value);
            let occupied =
                centres.iter_mut().zip(sums).zip(&sizes).filter(|&(_, &size)| size > 0.0);
            occupied.for_each(|((centre, sum), size)| centre[axis] = sum / size);
        }
    }
    nearest(features, &centres)
}

/// Cuts the rows, in the order of their positions, into slices of random weight.
fn slices(features: &Features, positions: &[f64], types: usize, rng: &mut Random) -> Vec<usize> {
    let widths: Vec<f64> = (0..types).map(|_| rng.random_range(THINNEST_SLICE..1.0)).collect();
    let scale = widths.iter().sum::<f64>() / features.weights.iter().sum::<f64>();
    let mut order: Vec<usize> = (0..features.rows()).collect();
    order.sort_by_number(|&place| positions[place]);
    let (mut labels, mut label, mut room) = (vec![0; order.len()], 0, widths[0]);
    for row in order {
        labels[row] = label;
        room -= scale * features.weights[row];
        if room <= 0.0 && label + 1 < types {
            label += 1;
            room += widths[label];
        }
    }
    labels
}
