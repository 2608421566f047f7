//! Accumulators and counters for users' own shaders.

mod accumulator;
mod append;
mod options;

pub use accumulator::DropIn;
pub use append::{Append, Claims};
pub use options::DropInOptions;

use crate::gpu::Source;

/// The text of `source` with `name` in place of `accrue` in every identifier. WGSL functions must
/// name their buffer, so each accumulator in a shader needs functions of its own.
pub(crate) fn named(source: &Source, name: &str) -> String {
    source.text().replace("accrue_", &format!("{name}_"))
}
