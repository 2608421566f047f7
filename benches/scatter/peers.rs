//! Hands each workload's inputs to the script that times CUDA and PyTorch.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use accrue::Value;
use anyhow::{Context, Result};

use crate::measure::Case;

/// One process serves all workloads, since importing PyTorch takes longer than timing it.
pub struct Peers {
    _script: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
    folder: tempfile::TempDir,
}

impl Peers {
    pub fn start(script: &Path) -> Result<Self> {
        let mut script = Command::new("python3").arg(script).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let requests = script.stdin.take().context("the script has no input")?;
        let replies = BufReader::new(script.stdout.take().context("the script has no output")?);
        Ok(Self { _script: script, requests, replies, folder: tempfile::tempdir()? })
    }

    /// Each peer's name and median time in milliseconds.
    pub fn time<T: Value>(&mut self, case: &Case<'_, T>) -> Result<Vec<(String, f64)>> {
        let folder = self.folder.path();
        std::fs::write(folder.join("indices"), bytemuck::cast_slice(case.indices))?;
        std::fs::write(folder.join("values"), bytemuck::cast_slice(case.values))?;
        std::fs::write(folder.join("sums"), bytemuck::cast_slice(&case.expected))?;
        let workload = case.workload;
        let request = serde_json::json!({
            "folder": folder,
            "bins": workload.bins,
            "width": workload.width,
            "double": workload.double,
            "suite": workload.suite,
        });
        writeln!(self.requests, "{request}")?;
        let mut reply = String::new();
        self.replies.read_line(&mut reply)?;
        serde_json::from_str(&reply).context("the peers' script failed; it needs nvcc and PyTorch with CUDA")
    }
}
