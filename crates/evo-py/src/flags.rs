//! The command's verbs and flags, from which Python makes its keywords.

use std::any::TypeId;
use std::path::PathBuf;

use clap::{Arg, ArgAction, Command, CommandFactory};
use evo_cli::Cli;
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;

/// The name of an option in Python, where `from` is taken.
pub fn keyword(name: &str) -> String {
    if name == "from" { "from_".into() } else { name.replace('-', "_") }
}

/// One option of a verb.
#[pyclass(frozen, get_all)]
pub struct Flag {
    keyword: String,
    long: String,
    help: String,
    /// How the help writes its value, such as `COL=VALUE`. A switch has none.
    value: Option<String>,
    choices: Vec<String>,
    default: Option<String>,
    is_required: bool,
    is_repeated: bool,
    is_file: bool,
}

impl Flag {
    fn of(arg: &Arg) -> Option<Self> {
        let (long, takes_value) = (arg.get_long()?, arg.get_action().takes_values());
        let value = arg.get_value_names().and_then(<[_]>::first).map_or("VALUE", |name| name);
        Some(Self {
            keyword: keyword(long),
            long: long.into(),
            help: arg.get_help().map(ToString::to_string).unwrap_or_default(),
            value: takes_value.then(|| value.into()),
            choices: arg.get_possible_values().iter().map(|one| one.get_name().into()).collect(),
            default: arg.get_default_values().first().map(|text| text.to_string_lossy().into()),
            is_required: arg.is_required_set(),
            is_repeated: matches!(arg.get_action(), ArgAction::Append),
            is_file: arg.get_value_parser().type_id() == TypeId::of::<PathBuf>(),
        })
    }
}

fn leaves(command: &Command) -> Vec<(String, &Command)> {
    if !command.has_subcommands() {
        return vec![(String::new(), command)];
    }
    let below = command.get_subcommands().flat_map(|verb| {
        let name = verb.get_name();
        leaves(verb)
            .into_iter()
            .map(move |(rest, leaf)| (format!("{name} {rest}").trim().into(), leaf))
    });
    below.collect()
}

/// Every verb, such as `fit hmm`.
#[pyfunction]
pub fn verbs() -> Vec<String> {
    leaves(&Cli::command()).into_iter().map(|(name, _)| name).collect()
}

/// What a verb does, and its options.
#[pyfunction]
pub fn describe(verb: &str) -> PyResult<(String, Vec<Flag>)> {
    let command = Cli::command();
    let found = leaves(&command).into_iter().find(|(name, _)| name == verb);
    let (_, leaf) = found.ok_or_else(|| PyKeyError::new_err(verb.to_owned()))?;
    let about = leaf.get_about().map(ToString::to_string).unwrap_or_default();
    Ok((about, leaf.get_arguments().filter_map(Flag::of).collect()))
}
