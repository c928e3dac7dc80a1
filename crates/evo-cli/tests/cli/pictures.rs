//! Plots, reports and the demo.

#[cfg(unix)]
mod browser;
mod demo;
#[cfg(unix)]
mod pages;
mod plots;
