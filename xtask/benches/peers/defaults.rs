//! A fit that is given no size, on public data that R's packages ship.
//!
//! The peers are timed on a table in memory, and so is evo. Its whole command is timed too.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use evo_analysis::{
    ColumnOptions, FamilyName, HmmOptions, MixtureOptions, Monitor, Table, TableOptions, fit_hmm,
    fit_mixture,
};
use serde_json::{Value, json};

use super::{Bench, Timing};
use xtask::shell;

/// A BIC within this of the peer's is as good.
const SLACK: f64 = 0.1;

struct Contest {
    label: &'static str,
    verb: &'static str,
    /// With it, and with the outliers kept, both sides fit the same values with the same kind of likelihood.
    family: FamilyName,
    peer: &'static str,
    target: f64,
    /// Expressions in R.
    tables: &'static [&'static str],
}

const CONTESTS: [Contest; 3] = [
    Contest {
        label: "Mixture",
        verb: "mixture",
        family: FamilyName::Gaussian,
        peer: "mclust",
        target: 2.0,
        tables: &[
            "USArrests",
            "LifeCycleSavings",
            "state.x77",
            "airquality[1:4]",
            "MASS::galaxies",
            "MASS::geyser",
            "MASS::cats[2:3]",
            "MASS::Pima.te[2:7]",
            "MASS::gilgais",
            "boot::paulsen",
            "cluster::chorSub",
            "cluster::xclara",
            "quakes",
            "rock[1:3]",
            // No setting of the search was chosen on those from here on.
            "swiss",
            "attitude",
            "precip",
            "MASS::crabs[4:8]",
            "MASS::birthwt[c(2, 3, 10)]",
            "MASS::hills",
            "MASS::UScereal[c(2, 5, 7, 8)]",
            "boot::urine[2:7]",
            "boot::melanoma[c(1, 4, 6)]",
            "cluster::ruspini",
            "mclust::acidity",
            "trees",
            "log(rivers)",
            "iris[1:4]",
            "MASS::mammals",
            "MASS::Cars93[c(5, 7, 13, 25)]",
            "boot::nuclear[c(1, 3, 4, 5)]",
        ],
    },
    Contest {
        label: "HMM",
        verb: "hmm",
        family: FamilyName::Gaussian,
        peer: "hmmlearn",
        target: 3.0,
        tables: &[
            "c(LakeHuron)",
            "c(nottem)",
            "c(sunspot.year)",
            "c(treering)",
            "Seatbelts[, 3:4]",
            "beaver2[3]",
            "MASS::geyser[1]",
            "MASS::SP500",
            "c(boot::manaus)",
            "boot::acme[2:3]",
            "c(sunspot.month)",
            // Nor on these.
            "log(c(lynx))",
            "c(lh)",
            "c(nhtemp)",
            "c(ldeaths)",
            "diff(c(co2))",
            "diff(c(WWWusage))",
            "100 * diff(log(EuStockMarkets[, 1:2]))",
            "beaver1[3]",
            "c(MASS::drivers)",
            "faithful",
        ],
    },
    Contest {
        label: "Latent classes",
        verb: "mixture",
        family: FamilyName::Categorical,
        peer: "stepmix",
        target: 20.0,
        tables: &["rows(Titanic)", "rows(MASS::housing)", "MASS::quine[1:4]", "boot::nodal[-1]"],
    },
];

pub fn run(bench: &mut Bench) -> Result<()> {
    let (evo, table, output) = (bench.evo()?, bench.path("table.csv"), bench.path("model.json"));
    let mut summaries = Vec::new();
    for Contest { label, verb, family, peer, target, tables } in CONTESTS {
        let (mut ratios, mut as_good) = (Vec::new(), 0);
        for expression in tables {
            let name = format!("{label}, `{expression}`");
            let export = json!({ "expression": expression, "path": table });
            if !bench.wants(&name) || bench.peer("export", &export)?.is_none() {
                continue;
            }
            let text = fs::read_to_string(&table)?;
            let columns = text.lines().next().unwrap_or_default().replace('"', "");
            let fit = || {
                let mut fit = Command::new(&evo);
                fit.args(["fit", verb, "--keep-outliers", "--family", &family.to_string()])
                    .arg(&table)
                    .args(["--columns", &columns]);
                shell::run(fit.args(["--format", "json", "--quiet"]).stdout(File::create(&output)?))
            };
            let (whole, ours) = (
                Timing::of(fit, |()| Vec::new())?,
                in_memory(verb, Some(family), &columns, &table)?,
            );
            let told_nothing = in_memory(verb, None, &columns, &table)?;
            let model: Value = serde_json::from_slice(&fs::read(&output)?)?;
            let (bic, size) =
                (model["fit"]["bic"].as_f64().context("no BIC")?, &model["fit"]["size"]);
            let theirs = bench.peer(peer, &json!({ "path": table }))?.context("no peer")?;
            let [their_bic, their_size] = theirs.answer[..] else {
                anyhow::bail!("{peer} gave no BIC")
            };
            as_good += usize::from(bic <= their_bic + SLACK);
            let shape = format!("{} × {}", text.lines().count() - 1, columns.split(',').count());
            let name = format!(
                "{name}, {shape}: BIC {bic:.1} at {size} against {their_bic:.1} at {their_size}; the command takes {:.1} ms, and a fit with no family {:.1} ms",
                1e3 * whole.seconds,
                1e3 * told_nothing.seconds
            );
            ratios.extend(bench.report(&name, target, ours.seconds, &[(peer, theirs.seconds)]));
        }
        let count = ratios.len();
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / count as f64).exp();
        summaries.extend((count > 0).then(|| {
            format!(
                "{label}: a geometric mean of {mean:.1}×, and a BIC as good on {as_good} of {count}"
            )
        }));
    }
    println!("\n{}", summaries.join("\n"));
    Ok(())
}

/// All of the default job, with its standard errors.
fn in_memory(verb: &str, family: Option<FamilyName>, columns: &str, path: &Path) -> Result<Timing> {
    let monitor = &Monitor::default();
    let table = Table::read(path, &TableOptions::default(), monitor)?;
    let columns = ColumnOptions {
        columns: vec![columns.into()],
        family: family.map(Into::into),
        keep_outliers: family.is_some(),
        ..ColumnOptions::default()
    };
    let hmm = HmmOptions { columns: columns.clone(), ..HmmOptions::default() };
    let mixture = MixtureOptions { columns, ..MixtureOptions::default() };
    let fit = || match verb {
        "hmm" => Ok(fit_hmm(&table, &hmm, monitor).map(drop)?),
        _ => Ok(fit_mixture(&table, &mixture, monitor).map(drop)?),
    };
    Timing::of(fit, |()| Vec::new())
}
