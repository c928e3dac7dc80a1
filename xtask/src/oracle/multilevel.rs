//! Textbook answers for the area `multilevel`.
