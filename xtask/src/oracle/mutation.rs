//! Textbook answers for the area `mutation`.
