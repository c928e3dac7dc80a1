//! The Price equation, and adaptation as gradient ascent.
