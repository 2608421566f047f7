//! The command, run as users run it.

mod adapters;
#[allow(dead_code)]
mod support;
