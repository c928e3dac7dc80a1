//! Textbook answers for the area `dynamics`.
