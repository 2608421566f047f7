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
///
/// Identifiers that are not in `public` go on with `internal_`, so that no helper, now or in a later
/// release, takes a name such as `light_step` from the user.
pub(crate) fn named(source: &Source, name: &str, public: &[&str]) -> String {
    let text = source.text();
    let mut pieces = text.split("accrue_");
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |named, piece| {
        let identifier = piece.split(|letter: char| letter != '_' && !letter.is_alphanumeric()).next();
        let is_public = identifier.is_some_and(|identifier| public.contains(&identifier));
        named + name + if is_public { "_" } else { "_internal_" } + piece
    })
}
