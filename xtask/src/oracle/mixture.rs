//! Textbook answers for the area `mixture`.
