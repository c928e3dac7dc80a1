//! Textbook answers for the area `adapt`.
