//! The command: latent.
