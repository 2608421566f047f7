//! Runs a program with the faulty layer between it and Vulkan.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::layer::{STRUCK, SUBMITTED, TIMED};

/// The folder with the layer's library and manifest.
static LAYER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("faulty-layer");
    let mut rustc = Command::new("rustc");
    rustc.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/faults/layer.rs")).arg("--out-dir").arg(&folder);
    assert!(rustc.args(["--edition=2024", "--crate-type=cdylib"]).status().expect("these tests need rustc").success());
    let manifest = serde_json::json!({
        "file_format_version": "1.0.0",
        "layer": {
            "name": "VK_LAYER_ACCRUE_faulty",
            "description": "Makes the driver fail",
            "type": "GLOBAL",
            "library_path": folder.join("liblayer.so"),
            "api_version": "1.4.0",
            "implementation_version": "1",
            "functions": { "vkGetInstanceProcAddr": "faulty_instance_lookup", "vkGetDeviceProcAddr": "faulty_device_lookup" },
        },
    });
    std::fs::write(folder.join("layer.json"), manifest.to_string()).unwrap();
    folder
});

pub struct Outcome {
    pub code: Option<i32>,
    /// All that the program printed, after a line that says what ran.
    pub printed: String,
    pub struck: bool,
    /// The number of command buffers in each submission.
    pub submissions: Vec<u32>,
    /// The number of dispatches in each pass that writes a timestamp. wgpu gives each pass its own command buffer.
    pub timed_passes: Vec<u32>,
}

/// Runs `command` with a fault such as `drop 2`, or with none.
pub fn run(command: &mut Command, fault: &str) -> Outcome {
    command.env("VK_LAYER_PATH", &*LAYER).env("VK_INSTANCE_LAYERS", "VK_LAYER_ACCRUE_faulty");
    let output = command.env("WGPU_BACKEND", "vulkan").env("ACCRUE_TEST_FAULT", fault).output().unwrap();
    let arguments: Vec<_> = command.get_args().collect();
    let printed =
        format!("{arguments:?} with {fault:?}\n{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
    let counts = |label| printed.lines().filter_map(|line| line.split_once(label)?.1.parse().ok()).collect();
    let [submissions, timed_passes]: [Vec<u32>; 2] = [SUBMITTED, TIMED].map(counts);
    assert!(!submissions.is_empty(), "the tests need a Vulkan adapter; scripts/test installs one. {printed}");
    Outcome { code: output.status.code(), struck: printed.contains(STRUCK), printed, submissions, timed_passes }
}

/// Runs `command` with `fault` at each of its submissions in turn. `judge` says whether the program reported an error,
/// and checks its result if it did not. Work that is dropped need not have mattered, but some of it must have.
pub fn at_each_submission(command: &mut Command, fault: &str, mut judge: impl FnMut(&Outcome) -> bool) {
    let mut errors = 0;
    for submission in 0.. {
        let outcome = run(command, &format!("{fault} {submission}"));
        let failed = judge(&outcome);
        if !outcome.struck {
            assert!(!failed && errors > 0, "after {errors} errors: {}", outcome.printed);
            return;
        }
        errors += u32::from(failed);
    }
}
