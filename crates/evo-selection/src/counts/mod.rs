//! Fitness estimated from counts over time.
