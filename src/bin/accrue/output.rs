//! Output files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

/// A path that has been found writable. Make it before long work, so that a typo fails at once.
pub struct OutputFile {
    /// As the user gave it, for messages.
    name: PathBuf,
    /// With links followed, so that a link stays a link.
    target: PathBuf,
}

/// New contents that are on disk but not yet in place. Dropping them leaves the old file as it was.
#[must_use]
pub struct Staged<'a> {
    output: &'a OutputFile,
    temporary: Option<NamedTempFile>,
}

pub fn has_extension(path: impl AsRef<Path>, extension: &str) -> bool {
    path.as_ref().extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// Refuses a name that promises another format than .npy.
pub fn check_array_name(path: &Path) -> Result<()> {
    let misleads = ["csv", "tsv", "txt", "json", "npz", "png"].iter().any(|other| has_extension(path, other));
    ensure!(!misleads, "{} would be a .npy file, whatever its name; end the name in .npy", path.display());
    Ok(())
}

impl OutputFile {
    /// Leaves nothing on disk, so an interrupted run has nothing to clean up.
    pub fn new(path: impl AsRef<Path>) -> Result<Self> {
        let name = path.as_ref().to_owned();
        let target = fs::canonicalize(&name).or_else(|_| std::path::absolute(&name))?;
        let output = Self { name, target };
        output.probe().with_context(|| output.failure())?;
        Ok(output)
    }

    /// Whether writing this would replace the file at `path`.
    pub fn replaces(&self, path: &Path) -> bool {
        fs::canonicalize(path).or_else(|_| std::path::absolute(path)).is_ok_and(|path| path == self.target)
            && !self.is_stream()
    }

    /// Replaces the file with what `write` writes, or leaves it as it was.
    pub fn write(&self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        self.stage(write)?.commit()
    }

    /// The first half of [`OutputFile::write`], for several files that belong together.
    pub fn stage(&self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Staged<'_>> {
        let fill = |file: &File| -> Result<()> {
            let mut writer = BufWriter::new(file);
            write(&mut writer)?;
            Ok(writer.flush()?)
        };
        let stage = || -> Result<_> {
            if self.is_stream() {
                fill(&File::options().write(true).open(&self.target)?)?;
                return Ok(None);
            }
            let temporary = self.temporary()?;
            fill(temporary.as_file())?;
            if let Ok(old) = fs::metadata(&self.target) {
                temporary.as_file().set_permissions(old.permissions())?;
            }
            temporary.as_file().sync_all()?;
            Ok(Some(temporary))
        };
        Ok(Staged { output: self, temporary: stage().with_context(|| self.failure())? })
    }

    fn probe(&self) -> Result<()> {
        let ends_in_slash = self.name.to_string_lossy().ends_with(std::path::is_separator);
        ensure!(!self.target.is_dir() && !ends_in_slash, "it is a folder; give the name of a file");
        ensure!(self.folder().is_dir(), "the folder {} does not exist; create it first", self.folder().display());
        if self.target.is_file() {
            // A rename would replace even a write-protected file.
            File::options().append(true).open(&self.target)?;
        }
        if !self.is_stream() {
            self.temporary()?;
        }
        Ok(())
    }

    /// Pipes and devices, such as /dev/null, must be written to and not replaced.
    fn is_stream(&self) -> bool {
        self.target.exists() && !self.target.is_file()
    }

    fn folder(&self) -> &Path {
        self.target.parent().unwrap_or(&self.target)
    }

    /// Made by `File::create_new` for the permissions of an ordinary new file.
    fn temporary(&self) -> std::io::Result<NamedTempFile> {
        tempfile::Builder::new().prefix(".accrue-").make_in(self.folder(), |path| File::create_new(path))
    }

    fn failure(&self) -> String {
        format!("cannot write {}", self.name.display())
    }
}

impl Staged<'_> {
    pub fn commit(self) -> Result<()> {
        if let Some(temporary) = self.temporary {
            temporary.persist(&self.output.target).map_err(|failed| failed.error).context(self.output.failure())?;
        }
        Ok(())
    }
}
