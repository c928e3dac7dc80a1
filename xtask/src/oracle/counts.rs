//! Textbook answers for the area `counts`.
