//! Assembling a shader from files and a block of constants.

use std::fmt::{Display, Write};
use std::hash::{Hash, Hasher};

/// A file under shaders/, built into the library.
#[derive(Clone, Copy, Debug)]
pub(crate) struct File {
    pub path: &'static str,
    pub text: &'static str,
}

impl PartialEq for File {
    fn eq(&self, other: &Self) -> bool {
        self.path == other.path
    }
}

impl Eq for File {}

impl Hash for File {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.path.hash(hasher);
    }
}

/// A slice of the named files under shaders/, without their `.wgsl`.
macro_rules! wgsl {
    ($($path:literal),* $(,)?) => {
        &[$($crate::gpu::File {
            path: $path,
            text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $path, ".wgsl")),
        }),*][..]
    };
}
pub(crate) use wgsl;

/// A block of `const` and `alias` lines, followed by files. It is cheap to build and compare, and
/// so serves as the key of its own pipeline.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Source {
    declarations: String,
    files: Vec<File>,
}

impl Source {
    pub fn constant(&mut self, name: &str, value: impl Display) {
        let _ = writeln!(self.declarations, "const {name} = {value};");
    }

    pub fn number(&mut self, name: &str, value: u32) {
        self.constant(name, format_args!("{value}u"));
    }

    pub fn alias(&mut self, name: &str, of: &str) {
        let _ = writeln!(self.declarations, "alias {name} = {of};");
    }

    /// Adds those of `files` that are not there yet.
    pub fn include(&mut self, files: &[File]) {
        for file in files {
            if !self.files.contains(file) {
                self.files.push(*file);
            }
        }
    }

    pub fn text(&self) -> String {
        self.files.iter().fold(self.declarations.clone(), |text, file| text + "\n" + file.text)
    }
}
