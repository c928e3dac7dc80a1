//! Textbook answers for the area `community`.
