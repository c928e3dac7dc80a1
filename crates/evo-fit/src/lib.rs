//! Likelihood families, and the driver that climbs and restarts to fit them.
