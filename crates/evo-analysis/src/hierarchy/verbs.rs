//! `score`, `infer` and `sample` on a hierarchy.

use std::sync::Arc;

use evo_fit::Sample;
use evo_mls::{GroupedSample, Observations, Posterior};
use evo_report::{Each, Listing, Report, Row};
use evo_table::Table;
use evo_text::{Locate, Monitor, Result, bail, ensure, option};
use serde::Serialize;

use super::groups::Groups;
use super::{COLLECTIVE, HierarchyModel, TYPE, figures};
use crate::figures::Pictures;
use crate::model_file::ModelFile;
use crate::options::{ByKind, InferOptions, Layout, SampleOptions};
use crate::outcome::{Describe, Outcome};
use crate::rows::{Drawn, Label, annotate};
use crate::score::Score;

const USUAL_GROUP_SIZE: usize = 25;

/// The collective behind each group of a table, and the type behind each row.
pub struct Memberships<'a> {
    /// The groups come in the order of their first rows, and the rows group by group.
    pub posterior: Posterior,
    collectives: Vec<usize>,
    types: Vec<usize>,
    model: &'a HierarchyModel,
    groups: Groups<'a>,
    data: Observations,
}

impl HierarchyModel {
    fn read<'a>(&self, table: &'a Table, layout: &Layout) -> Result<(Groups<'a>, Observations)> {
        let groups = Groups::read(table, layout.group.as_deref(), &self.group)?;
        let data = groups.data(&self.variables)?;
        Ok((groups, data))
    }

    /// The log likelihood of each group of a table.
    pub fn score(
        &self,
        table: &Table,
        layout: &Layout,
        monitor: &Monitor,
    ) -> Result<Outcome<Score<'_>>> {
        layout.allow(&["group"], Self::KIND)?;
        Outcome::of(table, monitor, |_| {
            let (groups, data) = self.read(table, layout)?;
            let logs = self
                .hierarchy
                .group_log_likelihoods(&data)
                .map_err(|error| groups.explain(error, &self.variables))?;
            let subject = (groups.describe(), data.sample_size());
            let pictures = Pictures::new(self, data.into(), &[figures::types, figures::residuals]);
            Ok(Score::new(groups.names, &logs, Some(subject), pictures))
        })
    }

    /// The collective of each group of a table, and the type of each row.
    pub fn infer<'a>(
        &'a self,
        table: &'a Table,
        options: &InferOptions,
        monitor: &Monitor,
    ) -> Result<Outcome<Memberships<'a>>> {
        options.allow(&["group"], Self::KIND)?;
        Outcome::of(table, monitor, |_| {
            let (groups, data) = self.read(table, &options.layout)?;
            let posterior = self
                .hierarchy
                .posterior(&data)
                .map_err(|error| groups.explain(error, &self.variables))?;
            let (collectives, types) = (posterior.groups.modes(), posterior.rows.modes());
            Ok(Memberships { posterior, collectives, types, model: self, groups, data })
        })
    }

    /// Draws groups of rows.
    pub fn sample(&self, options: &SampleOptions, monitor: &Monitor) -> Result<Outcome<Drawn<'_>>> {
        options.allow(&["hidden", "groups"], Self::KIND)?;
        options.check_memory(self.variables.len())?;
        if let Some(term) = self.variables.terms.first() {
            bail!(Unsuitable, "a hierarchy that depends on `{}` cannot be drawn from", term.column);
        }
        Outcome::of(None, monitor, |_| draw(self, options))
    }
}

#[derive(Serialize)]
struct Inferred<'a> {
    groups: Each<'a, InferredGroup<'a>>,
    shares: Each<'a, &'a [f64]>,
    #[serde(rename = "type")]
    types: Each<'a, usize>,
}

#[derive(Serialize)]
struct InferredGroup<'a> {
    name: &'a str,
    collective: usize,
    shares: &'a [f64],
}

impl Describe for Memberships<'_> {
    fn report(&self) -> Result<Report<'_>> {
        let Self { collectives, types, model, groups, data, .. } = self;
        let (Posterior { groups: of_groups, rows: of_rows }, table) =
            (&self.posterior, groups.table);
        let columns = |noun: &str, count: usize| {
            Vec::from_iter(
                [noun.into()].into_iter().chain((0..count).map(|index| format!("{noun}_{index}"))),
            )
        };
        let write = |cells: &mut Row, mode: usize, shares: &[f64]| {
            shares.iter().fold(cells.integer(mode), |cells, &share| cells.fixed(share, 3));
        };
        let group_columns = columns(COLLECTIVE, of_groups.types());
        let header =
            [groups.column.name().into(), "rows".into()].into_iter().chain(group_columns.clone());
        let listing = Listing::new(header, groups.names.len(), move |group, cells| {
            write(
                cells.text(&groups.names[group]).integer(groups.lengths[group]),
                collectives[group],
                &of_groups[group],
            );
        });
        let fill = move |row: usize, cells: &mut Row| {
            let (group, place) = (groups.of_row[row], groups.places[row]);
            write(cells, collectives[group], &of_groups[group]);
            write(cells, types[place], &of_rows[place]);
        };
        let group = |group: usize| InferredGroup {
            name: &groups.names[group],
            collective: collectives[group],
            shares: &of_groups[group],
        };
        let inferred = Inferred {
            groups: Each(groups.names.len(), Box::new(group)),
            shares: Each(table.rows(), Box::new(|row| &of_rows[groups.places[row]])),
            types: Each(table.rows(), Box::new(|row| types[groups.places[row]])),
        };
        let report = Report::new("The collective of each group, and the type of each row")
            .say(groups.describe())
            .table(listing);
        let added = [group_columns, columns(TYPE, of_rows.types())].concat();
        let report = annotate(report, table, vec![groups.column], added, fill).json(inferred);
        Ok(report.figure(|| figures::types(model, data)).figure(|| figures::residuals(model, data)))
    }
}

fn draw<'a>(model: &'a HierarchyModel, options: &SampleOptions) -> Result<Drawn<'a>> {
    let rows = options.rows;
    evo_mls::Error::check_size("rows", rows, Sample::MAX_CELLS / model.variables.len())
        .at(option("rows"))?;
    let groups = options.groups.unwrap_or(rows.div_ceil(USUAL_GROUP_SIZE));
    ensure!(
        (1..=rows).contains(&groups),
        Usage,
        "{} needs at least as many {}",
        option("groups").set_to(&groups.to_string()),
        option("rows")
    );
    let lengths: Vec<usize> =
        (0..groups).map(|group| rows / groups + usize::from(group < rows % groups)).collect();
    let GroupedSample { observations, collectives, types } =
        model.hierarchy.sample(&lengths, options.seed)?;
    let (ends, sample) = (observations.ends().to_vec(), Arc::new(Sample { observations, types }));
    let group_of = move |row: usize| ends.partition_point(|&end| end <= row);
    let name_of = group_of.clone();
    let mut labels = vec![Label {
        name: model.group.clone(),
        of_row: Box::new(move |row| name_of(row).to_string()),
    }];
    if options.hidden {
        let of_row = Box::new(move |row| collectives[group_of(row)].to_string());
        labels.push(Label { name: format!("hidden_{COLLECTIVE}"), of_row });
    }
    let hidden = options.hidden.then(|| format!("hidden_{TYPE}"));
    let pictures = Pictures::new(
        model,
        sample.clone(),
        &[
            |model, sample| figures::types(model, &sample.observations),
            |model, sample| figures::residuals(model, &sample.observations),
        ],
    );
    Ok(Drawn { sample, variables: &model.variables, labels, hidden, pictures })
}
