//! The words that a name is made of.

/// Whether one of the words of a name, between its other signs, is among these in any letter case.
pub fn has_word(name: &str, words: &[&str]) -> bool {
    let is_listed = |word: &str| words.iter().any(|other| other.eq_ignore_ascii_case(word));
    name.split(|c: char| !c.is_alphabetic()).any(is_listed)
}
