//! The command, run as users run it.

mod adapters;
mod compare;
mod density;
mod files;
mod lab;
mod merge;
mod neighbors;
mod scatter;
mod support;
mod wgsl;
