//! Textbook answers for the area `hmm`.
