//! Mixture models as species that compete for resources.
