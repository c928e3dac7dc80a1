//! Niches on their environment, over time.

use evo_analysis::Variables;
use evo_analysis::figures::ellipses;
use evo_core::{Observations, Simplex};
use evo_fit::{Family, Gaussian, Marginal, Product};
use evo_report::plot::{Axis, Colour, Figure, Mark, Panel};
use evo_text::Result;

/// The species of one kept generation.
pub struct Moment {
    pub generation: usize,
    pub species: Product,
    pub abundances: Vec<f64>,
}

/// A run whose kept generations are made only when they are drawn.
pub struct Course<'a> {
    pub variables: &'a Variables,
    pub data: &'a Observations,
    pub kept: usize,
    pub moment: &'a dyn Fn(usize) -> Result<Moment>,
}

/// Six places among `kept`, closer together at first, when most happens.
pub fn snapshot_places(kept: usize) -> Vec<usize> {
    let last = kept - 1;
    let place =
        |rank: usize| ((last as f64).powf(rank as f64 / 5.0).round() as usize).max(rank).min(last);
    let mut places: Vec<usize> = [0].into_iter().chain((1..=5).map(place)).collect();
    places.dedup();
    places
}

impl Moment {
    /// The first Gaussian niche in two columns or more, and its first column.
    pub fn gaussian(&self) -> Result<Option<(Gaussian, usize)>> {
        let mut first = 0;
        for block in self.species.built_in()? {
            match (block.gaussian(), block.family().columns()) {
                (Some(gaussian), 2..) => return Ok(Some((gaussian.clone(), first))),
                (_, columns) => first += columns,
            }
        }
        Ok(None)
    }

    /// Its ellipses over the data, if the species have such a niche.
    pub fn snapshot(&self, variables: &Variables, data: &Observations) -> Result<Option<Panel>> {
        let Some((gaussian, first)) = self.gaussian()? else { return Ok(None) };
        let pairs = data.column(first).iter().zip(data.column(first + 1));
        let points = Mark::Points(pairs.map(|(&x, &y)| [x, y]).collect()).coloured(Colour::Muted);
        let [x, y] = [first, first + 1].map(|column| Axis::linear(&variables[column].name));
        let panel = Panel::new(x, y).titled(format!("generation {}", self.generation));
        Ok(Some(panel.layer(points).layers(ellipses(&gaussian, [0, 1], &self.abundances)?)))
    }
}

impl Course<'_> {
    /// Ellipses at six times, if the species have a Gaussian niche in two columns or more.
    pub fn snapshots(&self, title: &str) -> Result<Option<Figure>> {
        let mut panels = Vec::new();
        for place in snapshot_places(self.kept) {
            let Some(panel) = (self.moment)(place)?.snapshot(self.variables, self.data)? else {
                return Ok(None);
            };
            panels.push(panel);
        }
        Ok(Some(Figure::new(title, panels).columns(3)))
    }

    /// The centre and the middle half of each niche against time, in the first column of numbers.
    pub fn centres(&self) -> Result<Option<Panel>> {
        const MOST_TIMES: usize = 200;
        const MOST_BANDS: usize = 10;
        let Some(column) = self.variables.iter().position(|variable| variable.is_number()) else {
            return Ok(None);
        };
        let places =
            (0..self.kept - 1).step_by(self.kept.div_ceil(MOST_TIMES)).chain([self.kept - 1]);
        let moments = places.map(self.moment).collect::<Result<Vec<Moment>>>()?;
        let species = moments[0].abundances.len();
        let mut panel = Panel::over_generations(Axis::linear(&self.variables[column].name));
        for index in (0..species).filter(|_| species <= MOST_BANDS) {
            let alone = Simplex::pure(species, index)?;
            let quartiles = |moment: &Moment| {
                let niche = Marginal::new(&moment.species, &alone, column)?;
                Ok([moment.generation as f64, niche.quantile(0.25), niche.quantile(0.75)])
            };
            panel = panel.layer(
                Mark::Band(moments.iter().map(quartiles).collect::<Result<_>>()?).of_type(index),
            );
        }
        let centre = |index: usize| {
            let point =
                |moment: &Moment| [moment.generation as f64, moment.species.mean(index, column)];
            Mark::Line(moments.iter().map(point).collect()).of_type(index)
        };
        Ok(Some(
            panel
                .layers((0..species).map(centre))
                .titled("Niche centres, with the middle half of each niche"),
        ))
    }
}
