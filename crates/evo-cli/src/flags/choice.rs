//! Options whose value is one of a few names.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

/// Takes each value with its name, any other names, and its help.
pub fn choice<T: Copy + Send + Sync + 'static>(
    choices: impl IntoIterator<Item = (T, &'static [&'static str], &'static str)>,
) -> impl TypedValueParser<Value = T> {
    let possible = |(value, names, help): (T, &[&'static str], &'static str)| {
        let named = PossibleValue::new(names[0]).aliases(&names[1..]);
        (if help.is_empty() { named } else { named.help(help) }, value)
    };
    let choices: Vec<_> = choices.into_iter().map(possible).collect();
    PossibleValuesParser::new(choices.iter().map(|(named, _)| named.clone())).try_map(move |text| {
        let found = choices.iter().find(|(named, _)| named.matches(&text, true));
        found.map(|&(_, value)| value).ok_or("it is none of the choices")
    })
}

/// The same for values with one name and no help.
pub fn plain<T: Copy + Send + Sync + 'static>(
    choices: &'static [(T, &'static str)],
) -> impl TypedValueParser<Value = T> {
    choice(
        choices
            .iter()
            .map(|(value, name)| (*value, std::slice::from_ref(name), ""))
            .collect::<Vec<_>>(),
    )
}
