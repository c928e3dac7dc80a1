//! `score`, `infer` and `sample` on a model of selection.

use anyhow::{Context, Result};
use evo_core::random::stream;
use evo_selection::counts::{Counts, Fitted, GroupCounts, Record};
use serde_json::{Value, json};

use super::figures;
use super::file::Saved;
use super::forecast::{header, time_value};
use super::sheet::Sheet;
use crate::input::{DataTable, Document, TimeScale};
use crate::model_verbs::{InferArgs, SampleArgs, ScoreArgs};
use crate::output::{Listing, Output, count, readable};
use crate::session::Session;

#[derive(clap::Args)]
pub struct CountsSampleOptions {
    /// Add up the individuals drawn into a table of counts (selection)
    #[arg(long)]
    tally: bool,
}

pub fn score(document: &Document, args: &ScoreArgs, session: &Session) -> Result<()> {
    let (saved, table) = (Saved::open(document)?, args.data.read(session)?);
    let (_, counts) = saved.read(&table, &args.layout, session)?;
    let fitted = saved.model.infer(&counts).with_context(|| table.name().to_owned())?;
    let group = |(series, fitted): (&GroupCounts, &Fitted)| {
        (counts.groups()[series.group()].as_str(), fitted.log_likelihood)
    };
    let groups: Vec<(&str, f64)> = counts.series().iter().zip(&fitted).map(group).collect();
    let total: f64 = groups.iter().map(|(_, log_likelihood)| log_likelihood).sum();
    if !total.is_finite() {
        session.note("the counts are impossible under the model: they hold a type where its fit gave it no frequency");
    }
    let sequence = |&(name, log_likelihood): &(&str, f64)| json!({ "name": name, "log_likelihood": log_likelihood });
    let output = Output::new("Score")
        .say(format!("The log likelihood is {}.", readable(total)))
        .json(json!({ "log_likelihood": total, "sequences": groups.iter().map(sequence).collect::<Value>() }))
        .figure(|| figures::residuals(&saved.model, &counts, saved.scale));
    let listing = Listing::new(["group", "log_likelihood"], groups.len(), |index, row| {
        row.text(groups[index].0).number(groups[index].1);
    });
    session.emit(if groups.len() > 1 { output.table(listing) } else { output.csv(listing) })
}

pub fn infer(document: &Document, args: &InferArgs, session: &Session) -> Result<()> {
    let (saved, table) = (Saved::open(document)?, args.data.read(session)?);
    let (sheet, counts) = saved.read(&table, &args.layout, session)?;
    let fitted = saved.model.infer(&counts).with_context(|| table.name().to_owned())?;
    let group = |(series, fitted): (&GroupCounts, &Fitted)| {
        let dates = series.times().len();
        let row =
            |at| fitted.frequencies.iter().skip(at).step_by(dates).copied().collect::<Value>();
        json!({
            "name": counts.groups()[series.group()],
            "times": series.times().iter().map(|&time| time_value(saved.scale, time)).collect::<Value>(),
            "types": series.rows().map(|(index, _)| counts.types()[index].as_str()).collect::<Value>(),
            "frequencies": (0..dates).map(row).collect::<Value>(),
        })
    };
    let output = Output::new("Fitted frequencies")
        .table(beside_the_input(&table, &sheet, &counts, &fitted))
        .json_with(|| Ok(json!({ "groups": counts.series().iter().zip(&fitted).map(group).collect::<Value>() })))
        .figure(|| figures::shares(&saved.model, Some(&counts), saved.scale, None))
        .figure(|| figures::residuals(&saved.model, &counts, saved.scale));
    session.emit(output)
}

fn beside_the_input<'a>(
    table: &'a DataTable,
    sheet: &'a Sheet,
    counts: &'a Counts,
    fitted: &'a [Fitted],
) -> Listing<'a> {
    let frequency = |Record { group, time, type_index, .. }| {
        let index = counts.series().binary_search_by_key(&group, GroupCounts::group).ok()?;
        Some(fitted[index].frequencies[counts.series()[index].position(type_index, time)?])
    };
    Listing::new(table.header().iter().chain(&sheet.labels), table.rows(), move |index, row| {
        row.input(table, index);
        for column in 0..sheet.labels.len() {
            row.number(frequency(sheet.record(index, column)).unwrap_or(f64::NAN));
        }
    })
}

pub fn sample(document: &Document, args: &SampleArgs, session: &Session) -> Result<()> {
    let Saved { model, scale, .. } = Saved::open(document)?;
    let counts = model.sample(args.rows as u64, &mut stream(session.seed, 0)).context("--rows")?;
    let mut records: Vec<Record> = counts
        .series()
        .iter()
        .flat_map(GroupCounts::records)
        .filter(|record| record.count > 0.0)
        .collect();
    records.sort_by(|a, b| a.group.cmp(&b.group).then(a.time.total_cmp(&b.time)));
    let (tally, mut ends) = (args.counts.tally, Vec::with_capacity(records.len()));
    for record in &records {
        ends.push(ends.last().unwrap_or(&0) + if tally { 1 } else { record.count as usize });
    }
    let has_groups = model.groups().iter().any(|group| !group.name.is_empty());
    let columns = [if scale == TimeScale::Number { "time" } else { "date" }, "type", "count"];
    let header = header(has_groups, &columns[..2 + usize::from(tally)]);
    let listing = Listing::new(header, ends[ends.len() - 1], |index, row| {
        let record = records[ends.partition_point(|&end| end <= index)];
        if has_groups {
            row.text(&counts.groups()[record.group]);
        }
        row.text(scale.format(record.time)).text(&counts.types()[record.type_index]);
        if tally {
            row.number(record.count);
        }
    });
    let as_json = |&Record { group, time, type_index, count }: &Record| json!({ "group": counts.groups()[group], "time": time_value(scale, time), "type": counts.types()[type_index], "count": count });
    let output =
        Output::new(format!("{} drawn from {}", count(args.rows, "individual"), document.name()))
            .table(listing)
            .json_with(|| Ok(json!({ "counts": records.iter().map(as_json).collect::<Value>() })))
            .figure(|| figures::shares(&model, Some(&counts), scale, None));
    session.emit(output)
}
