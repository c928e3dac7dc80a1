use evo_core::Error;

use crate::assert_refused;

#[test]
fn sizes_are_allowed_from_one_up_to_their_limit() {
    assert_refused(Error::check_size("rows", 0, 5), "there are no rows");
    assert_eq!([1, 5].map(|rows| Error::check_size("rows", rows, 5)), [Ok(()), Ok(())]);
    assert_refused(Error::check_size("rows", 6, 5), "6 rows are too many: the limit is 5");
    assert_refused(Error::check_size("rows", usize::MAX, 5), "over 10^");
    assert_refused(Error::check_shape("the width", 2, 3), "the width: expected 2, found 3");
}

#[test]
fn each_check_draws_its_line_in_the_right_place() {
    let checks = [Error::check_finite, Error::check_non_negative, Error::check_positive];
    for (value, allowed) in [
        (5e-324, [true, true, true]),
        (0.0, [true, true, false]),
        (-5e-324, [true, false, false]),
        (f64::INFINITY, [false; 3]),
        (f64::NEG_INFINITY, [false; 3]),
        (f64::NAN, [false; 3]),
    ] {
        assert_eq!(checks.map(|check| check("x", &[1.0, value]).is_ok()), allowed, "{value}");
    }
}

#[test]
fn the_first_bad_value_is_numbered_only_if_there_are_several() {
    assert_refused(Error::check_positive("the rate", &[-2.0]), "the rate is -2, but must be");
    assert_refused(Error::check_positive("rate", &[1.0, -2.0, -3.0]), "rate 1 is -2, but must be");
}

#[test]
fn only_an_extinction_names_its_generation() {
    let extinction = Error::Extinction { generation: None };
    assert!(extinction.to_string().ends_with("has fitness 0"));
    assert!(extinction.in_generation(7).to_string().ends_with("dies out in generation 7"));
    assert_eq!(Error::empty("rows").in_generation(7), Error::empty("rows"));
}

#[test]
fn an_unsolvable_problem_tells_its_kind_apart_from_its_words() {
    let islands = evo_core::StochasticMatrix::identity(2).unwrap();
    assert_eq!(islands.stationary().unwrap_err().reason(), Some(evo_core::Reason::Reducible));
    assert_eq!(Error::empty("rows").reason(), None);
    let own = Error::unsolvable("no maximum");
    assert_eq!(own.reason(), Some(evo_core::Reason::Other));
    assert!(matches!(&own, Error::Unsolvable(why) if why.to_string() == own.to_string()));
    assert_eq!(own.to_string(), "no maximum");
}
