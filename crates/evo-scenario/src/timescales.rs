//! `kind = "timescales"`: a population scenario above an adaptation scenario, in one picture.

use evo_analysis::Describe;
use evo_report::plot::{Colour, Figure, Panel, Point};
use evo_report::{Listing, Report};
use evo_table::Document;
use evo_text::Result;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::adaptation;
use crate::charts::Moment;
use crate::measures::{Measure, Measured};
use crate::population::niches::NO_ELLIPSES;
use crate::population::{Population, Record, niches};
use crate::sections::TypeNames;
use crate::setting::{SCENARIO_FILES, Setting};

const TITLE: &str = "Selection and adaptation";
const ADAPTING: &str = "adapting species";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    selection: toml::Table,
    adaptation: toml::Table,
}

/// A niche at the start and at the end.
#[derive(Serialize)]
struct Change {
    name: String,
    abundance: [f64; 2],
    centre: [Point; 2],
}

/// What is kept of a population's run.
struct Selected {
    names: TypeNames,
    panels: Vec<Panel>,
}

pub struct Run {
    changes: Vec<Change>,
    selected: Selected,
    adapted: adaptation::Run,
}

impl Change {
    /// One for each type of the first and the last moment, if they have ellipses.
    fn of(
        names: impl Iterator<Item = String>,
        [first, last]: [Moment; 2],
    ) -> Result<Option<Vec<Self>>> {
        let Some(((before, _), (after, _))) = first.gaussian()?.zip(last.gaussian()?) else {
            return Ok(None);
        };
        let change = |(index, name): (usize, String)| Self {
            name,
            abundance: [first.abundances[index], last.abundances[index]],
            centre: [&before, &after]
                .map(|niche| [0, 1].map(|column| niche.means()[index][column])),
        };
        Ok(Some(names.enumerate().map(change).collect()))
    }
}

impl Run {
    pub fn of(setting: &Setting) -> Result<Self> {
        let (document, file) = (setting.document, setting.document.parse_toml::<File>()?);
        let part = |key: &str, kind: &str, mut table: toml::Table| {
            table.insert("kind".into(), kind.into());
            Document::new(
                format!("{} [{key}]", document.name()),
                table.to_string(),
                &SCENARIO_FILES,
            )
        };
        let scenario = &part("selection", "population", file.selection)?;
        let (population, _) =
            Population::load::<IgnoredAny>(&Setting { document: scenario, ..setting.clone() })?;
        let record = Record::of(&population)?;
        let lacking = |key| move || document.error(key, NO_ELLIPSES);
        let at = |place| {
            niches::moment(&population, &record, place).ok_or_else(lacking("selection.fitness"))
        };
        let selection = Change::of(population.names.iter(), [at(0)?, at(record.times.len() - 1)?])?;
        let (mut changes, panels) = selection
            .zip(niches::snapshots(&population, &record, 4))
            .ok_or_else(lacking("selection.fitness"))?;

        let adapted = adaptation::Run::of(&Setting::plain(&part(
            "adaptation",
            "adaptation",
            file.adaptation,
        )?))?;
        let niche = adapted.fitness.niche().ok_or_else(lacking("adaptation.fitness"))?;
        let at = |place| adaptation::figures::moment(&adapted, niche, place);
        let adaptation =
            Change::of([ADAPTING.into()].into_iter(), [at(0)?, at(adapted.records.len() - 1)?])?;
        changes.extend(adaptation.ok_or_else(lacking("adaptation.fitness"))?);
        Ok(Self { changes, selected: Selected { names: population.names, panels }, adapted })
    }
}

impl Describe for Run {
    fn report(&self) -> Result<Report<'_>> {
        let changes = &self.changes;
        let header =
            ["type", "first_abundance", "last_abundance", "first_x", "first_y", "last_x", "last_y"];
        let listing = Listing::new(header, changes.len(), |index, row| {
            let Change { name, abundance: [first, last], centre } = &changes[index];
            row.text(name).percent(*first).percent(*last).numbers(centre.as_flattened());
        });
        let report = Report::new(TITLE)
        .say("Selection changes the abundances of fixed types. Adaptation moves a niche's centre, x and y.")
        .table(listing)
        .json(changes)
        .figure(|| figure(self));
        Ok(report)
    }
}

fn figure(run: &Run) -> Result<Figure> {
    let (names, selected) = (&run.selected.names, run.selected.panels.clone());
    let mut adapted = adaptation::figures::course(&run.adapted)?.panels;
    // Its snapshots are closest at the start.
    adapted.drain(1..1 + adapted.len().saturating_sub(selected.len().max(2)));
    let layers = adapted.iter_mut().flat_map(|panel| &mut panel.layers);
    for layer in layers.filter(|layer| layer.colour == Colour::Type(0)) {
        layer.colour = Colour::Type(names.len());
    }

    let columns = selected.len();
    let named = |name: &'static str| {
        move |panel: Panel| Panel {
            title: panel.title.replace("generation", &format!("{name}, t =")),
            ..panel
        }
    };
    let panels = selected
        .into_iter()
        .map(named("Selection"))
        .chain(adapted.into_iter().map(named("Adaptation")));
    let names = names.iter().chain([ADAPTING.into()]);
    Ok(Figure::new(TITLE, panels).columns(columns).types(names).caption(
        "An ellipse is a fitness function, or a likelihood; the points are the environment, or the \
         data. Selection changes only the shades, which are abundances: that is Bayes' rule. \
         Adaptation moves the ellipse itself: that is gradient ascent. t counts generations.",
    ))
}

impl Measured for Run {
    fn measures(&self) -> Vec<Measure> {
        let names = || self.changes.iter().map(|change| &change.name);
        let last = |value: fn(&Change) -> f64| Vec::from_iter(self.changes.iter().map(value));
        vec![
            Measure::shares("abundance", names(), &last(|change| change.abundance[1])),
            Measure::numbers("x", names(), &last(|change| change.centre[1][0])),
            Measure::numbers("y", names(), &last(|change| change.centre[1][1])),
        ]
    }
}
