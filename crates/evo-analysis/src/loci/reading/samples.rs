//! From the file's samples, with their times and groups, to the design.

use evo_selection::loci::{Design, Sample};
use evo_table::{Column, Table, TimeScale};
use evo_text::{Monitor, Result, ensure, option};
use foldhash::HashMap;

use crate::loci::LociOptions;
use crate::loci::genome::{Collector, Labels};

const GROUP: &[&str] = &["replicate", "rep", "group", "population", "location", "region"];

/// The column that an option names, or else one with a usual name.
pub fn pick<'a>(
    table: &'a Table,
    name: &Option<String>,
    usual: &[&str],
) -> Result<Option<Column<'a>>> {
    name.as_ref().map_or_else(|| Ok(table.find(usual)), |name| table.column(name).map(Some))
}

pub fn group_column<'a>(table: &'a Table, options: &LociOptions) -> Result<Option<Column<'a>>> {
    if options.group.as_deref() == Some("none") {
        Ok(None)
    } else {
        pick(table, &options.group, GROUP)
    }
}

/// The distinct pairs of a group and a time. What shares both is one sample of one population.
#[derive(Default)]
pub struct Samples {
    samples: Vec<Sample>,
    places: HashMap<(Option<usize>, u64), usize>,
}

impl Samples {
    /// The place of a sample in the design. The founders have no group.
    pub fn place(&mut self, group: Option<usize>, time: f64) -> usize {
        *self.places.entry((group, (time + 0.0).to_bits())).or_insert_with(|| {
            self.samples.push(Sample { group, time });
            self.samples.len() - 1
        })
    }

    pub fn len(&self) -> usize {
        self.samples.len()
    }

    pub fn collector(
        mut self,
        labels: Labels,
        options: &LociOptions,
        monitor: &Monitor,
    ) -> Result<Collector> {
        if options.ago {
            let is_number = labels.scale == TimeScale::Number;
            ensure!(
                is_number,
                Usage,
                "{} takes times that are numbers, and not dates",
                option("ago")
            );
            self.samples.iter_mut().for_each(|sample| sample.time = 0.0 - sample.time);
        }
        self.share_lone_start();
        let design = Design::new(self.samples, options.generation_time.unwrap_or(1.0))?;
        let samples = design.samples();
        if samples.iter().all(|sample| sample.group.is_some()) {
            let mut sizes = vec![0; labels.groups.len().max(1)];
            samples.iter().filter_map(|sample| sample.group).for_each(|group| sizes[group] += 1);
            let lone = labels.groups.iter().zip(sizes).filter(|&(_, size)| size == 1);
            monitor.note_each(lone.map(|(name, _)| {
                format!("the replicate `{name}` is sampled at a single time, which says nothing of a rate")
            }));
        }
        Ok(Collector::new(design, labels, options.pool_size))
    }

    /// A group that is sampled just once, before all others, is the population that founded them.
    fn share_lone_start(&mut self) {
        let start = self.samples.iter().map(|sample| sample.time).fold(f64::INFINITY, f64::min);
        let (first, later): (Vec<&mut Sample>, Vec<_>) =
            self.samples.iter_mut().partition(|sample| sample.time == start);
        if let Ok([founders]) = <[_; 1]>::try_from(first)
            && later.iter().all(|sample| sample.group != founders.group)
        {
            founders.group = None;
        }
    }
}

/// Ages that are read as times give every rate the wrong sign.
pub fn note_ages(time: Column, options: &LociOptions, monitor: &Monitor) {
    let name = time.name().to_lowercase();
    let mut words = name.split(|letter: char| !letter.is_alphabetic());
    if !options.ago && words.any(|word| ["age", "ago"].contains(&word) || word.ends_with("bp")) {
        monitor.note(format!(
            "`{}` is read as time that runs forwards. If it counts back from the present, give {}",
            time.name(),
            option("ago")
        ));
    }
}
