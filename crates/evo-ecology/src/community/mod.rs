//! Species that compete for resources.
