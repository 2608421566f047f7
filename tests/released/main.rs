//! What users of a release rely on: its Rust items, WGSL names, flags and saved states.

mod api;
mod flags;
mod shaders;
mod states;
