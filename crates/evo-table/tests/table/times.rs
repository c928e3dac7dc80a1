//! What a whole column settles about its times.

use super::{assert_refused, dates, read};

#[track_caller]
fn named(header: &str, rows: &[&str], column: &str) -> Vec<String> {
    let times = read(format!("{header}\n{}\n", rows.join("\n")))
        .column(column)
        .unwrap()
        .times_where_known()
        .unwrap();
    times.values.iter().map(|&time| times.scale.format(time)).collect()
}

#[test]
fn a_century_is_one_decision() {
    assert_eq!(dates(&["1/15/60", "1/15/77"], "").unwrap(), ["1960-01-15", "1977-01-15"]);
    assert_eq!(dates(&["1/15/45", "1/15/55"], "").unwrap(), ["1945-01-15", "1955-01-15"]);
    assert_eq!(dates(&["1/15/03", "1/15/98"], "").unwrap(), ["2003-01-15", "1998-01-15"]);
}

#[test]
fn calendar_steps_follow_the_local_clock_and_shorter_ones_the_true_time() {
    let midnights =
        ["2024-03-09 00:00:00-05:00", "2024-03-10 00:00:00-05:00", "2024-03-11 00:00:00-04:00"];
    assert_eq!(dates(&midnights, "").unwrap(), ["2024-03-09", "2024-03-10", "2024-03-11"]);
    assert_eq!(
        dates(&["2024-01-01T00:00+09:00", "2024-02-01T00:00+09:00"], "").unwrap(),
        ["2024-01-01", "2024-02-01"]
    );
    let hours = ["2024-11-03 00:00-04:00", "2024-11-03 01:00-04:00", "2024-11-03 01:00-05:00"];
    assert_eq!(
        dates(&hours, "").unwrap(),
        ["2024-11-03T04:00:00", "2024-11-03T05:00:00", "2024-11-03T06:00:00"]
    );
    assert_eq!(dates(&["1/15/2024 1:45\u{202f}PM"], "").unwrap(), ["2024-01-15T13:45:00"]);
}

#[test]
fn a_date_without_its_day_is_unknown_among_full_ones() {
    for partial in ["2021-05", "2021-05-XX", "2021-XX-XX", "2021"] {
        let cells = ["2021-05-03", "2021-05-10", partial];
        assert_refused(dates(&cells, ""), &["line 4", "lacks the day"]);
        assert_eq!(named("date", &cells, "date"), ["2021-05-03", "2021-05-10", "NaN"]);
    }
    assert_eq!(dates(&["2021-05-XX", "2021-06"], "").unwrap(), ["2021-05-01", "2021-06-01"]);
}

#[test]
fn weeks_and_months_in_their_other_spellings() {
    assert_eq!(named("year_week", &["2021-05", "2021-06"], "year_week"), ["2021-W05", "2021-W06"]);
    assert_eq!(named("yearweek", &["202352", "202401"], "yearweek"), ["2023-W52", "2024-W01"]);
    assert_eq!(
        dates(&["2021-12", "2021-13", "2021-14"], "").unwrap(),
        ["2021-W12", "2021-W13", "2021-W14"]
    );
    assert_eq!(named("Year,Week", &["2022,52", "2023,1"], "week"), ["2022-W52", "2023-W01"]);
    assert_eq!(
        named("year,month,day", &["2022,12,31", "2023,1,1"], "day"),
        ["2022-12-31", "2023-01-01"]
    );
    assert_eq!(dates(&["Dec-24", "Jan-25"], "").unwrap(), ["2024-12-01", "2025-01-01"]);
    assert_refused(dates(&["Jul-01", "Jul-02", "Jul-03"], ""), &["with its day"]);
    assert_refused(dates(&["2011-12", "2012-13", "2013-14"], ""), &["2012-13"]);
}

#[test]
fn the_cdc_has_a_week_53_in_2025() {
    let weeks = ["2025-W52", "2025-W53", "2026-W01"];
    assert_eq!(dates(&weeks, "").unwrap(), weeks);
    let times = read(format!("t\n{}", weeks.join("\n"))).column("t").unwrap().times().unwrap();
    assert_eq!([times.values[1] - times.values[0], times.values[2] - times.values[1]], [7.0; 2]);
    assert_eq!(times.scale.parse("2025-12-28").unwrap(), times.values[1]);
}
