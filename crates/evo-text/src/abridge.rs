//! A line for people stays readable, whatever numbers and names it quotes.

/// The most letters of a word, which may be a path, and of a whole line.
const LONGEST_WORD: usize = 200;
const LONGEST_LINE: usize = 1200;

/// A number with more digits gets an exponent.
const MOST_DIGITS: usize = 24;

/// The line with huge and tiny numbers in short, and the middle cut from a very long word or line.
pub fn abridged(line: &str) -> String {
    let words =
        line.split_inclusive(' ').map(|word| without_middle(&with_exponents(word), LONGEST_WORD));
    without_middle(&words.collect::<String>(), LONGEST_LINE)
}

fn with_exponents(word: &str) -> String {
    let mut short = word.to_owned();
    for digits in
        word.split(|c: char| !c.is_ascii_digit() && c != '.').map(|run| run.trim_end_matches('.'))
    {
        // Only a float prints as exactly these digits. Any others are a name.
        if digits.len() > MOST_DIGITS
            && let Ok(value) = digits.parse::<f64>()
            && value.to_string() == digits
        {
            short = short.replacen(digits, &format!("{value:e}"), 1);
        }
    }
    short
}

fn without_middle(text: &str, longest: usize) -> String {
    let starts = || text.char_indices().map(|(at, _)| at);
    match (starts().nth(longest), starts().nth(longest / 2), starts().nth_back(longest / 2)) {
        (Some(_), Some(head), Some(tail)) => format!("{}…{}", &text[..head], &text[tail..]),
        _ => text.into(),
    }
}

#[test]
fn a_message_keeps_its_cause_and_its_remedy() {
    assert_eq!(
        abridged(&format!("it is {}, not `{}`.", 1e300, -2.5e-200)),
        "it is 1e300, not `-2.5e-200`."
    );
    let identifier = "line 12345678901234567890123456789";
    assert_eq!(abridged(identifier), identifier);
    for name in ["x".repeat(80_000), "a name ".repeat(10_000)] {
        let short = abridged(&format!("`{name}` is unknown; correct it"));
        assert!(short.len() < 1300 && short.ends_with("` is unknown; correct it"));
    }
}
