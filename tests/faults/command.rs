//! The command must write the right result or exit with 1.

use std::path::Path;
use std::process::Command;

use crate::driver::{at_each_submission, run};

fn save(folder: &Path, name: &str, descr: &str, shape: &str, bytes: &[u8]) {
    let header = format!("{:117}\n", format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': {shape}, }}"));
    std::fs::write(folder.join(name), [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), bytes].concat()).unwrap();
}

fn inputs() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let indices: Vec<u32> = (0..300).map(|row| row * row % 7).collect();
    let numbers: Vec<f32> = (0..600_u16).map(|at| f32::from(at * 37 % 101) / 8.0).collect();
    save(folder.path(), "index.npy", "<u4", "(300,)", bytemuck::cast_slice(&indices));
    save(folder.path(), "values.npy", "<f4", "(300,)", bytemuck::cast_slice(&numbers[..300]));
    save(folder.path(), "points.npy", "<f4", "(300, 2)", bytemuck::cast_slice(&numbers));
    folder
}

fn accrue(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_accrue"));
    command.current_dir(folder).args(arguments.split(' '));
    command
}

/// `arguments` end with the name of the file that they write.
fn check(arguments: &str, faults: &[&str]) {
    let folder = inputs();
    let output = folder.path().join(arguments.rsplit(' ').next().unwrap());
    let take_output = || std::fs::read(&output).inspect(|_| std::fs::remove_file(&output).unwrap()).ok();
    assert!(accrue(folder.path(), arguments).arg("--adapter=cpu").output().unwrap().status.success());
    let right = take_output();
    for fault in faults {
        // Left to choose, the command would do so small a job on the CPU.
        at_each_submission(accrue(folder.path(), arguments).arg("--adapter=(vulkan)"), fault, |outcome| {
            let (written, printed) = (take_output(), &outcome.printed);
            assert!(!printed.contains("panicked"), "{printed}");
            if outcome.code == Some(0) {
                assert!(written == right, "a wrong result, with exit status 0: {printed}");
                return false;
            }
            assert!(outcome.code == Some(1) && written.is_none() && printed.contains("error: "), "{printed}");
            true
        });
    }
}

const SCATTER: &str = "scatter index.npy values.npy -o out.npy";
const STATE: &str = "scatter index.npy values.npy --save-state out.state";
const DENSITY: &str = "density points.npy --shape 5,4 -o out.npy";
const NEIGHBORS: &str = "neighbors points.npy --box 13,13 --cutoff 1 -o out.npy";

#[test]
fn a_lost_device_is_an_error() {
    check(SCATTER, &["refuse", "lose"]);
    [STATE, DENSITY, NEIGHBORS].into_iter().for_each(|arguments| check(arguments, &["lose"]));
}

#[test]
fn a_scatter_left_undone_is_an_error() {
    check(SCATTER, &["drop", "cut"]);
}

#[test]
fn a_state_left_undone_is_an_error() {
    check(STATE, &["drop", "cut"]);
}

#[test]
fn a_density_left_undone_is_an_error() {
    check(DENSITY, &["drop"]);
}

#[test]
fn a_cell_list_left_undone_is_an_error() {
    check(NEIGHBORS, &["drop"]);
}

#[test]
fn the_lab_keeps_what_it_finished_before_the_device_was_lost() {
    let folder = tempfile::tempdir().unwrap();
    let first = run(&mut accrue(folder.path(), "lab subnormals --quick -o whole"), "").submissions.len();
    let outcome =
        run(&mut accrue(folder.path(), "lab subnormals cell-list --quick -o cut"), &format!("lose {}", first + 60));
    assert!(outcome.code == Some(1) && outcome.printed.contains("device was lost"), "{}", outcome.printed);
    let page = std::fs::read_to_string(folder.path().join("cut/report.html")).unwrap();
    assert!(page.contains("exact: 5 of 5 sums right") && page.contains("stopped early"));
}

/// Metal loses the device at 4,096.
#[test]
fn no_submission_has_thousands_of_command_buffers() {
    let folder = inputs();
    for arguments in ["compare index.npy values.npy", "lab cell-list --quick -o lab"] {
        let outcome = run(&mut accrue(folder.path(), arguments), "");
        let most = outcome.submissions.into_iter().max();
        assert!(outcome.code == Some(0) && most < Some(1024), "{arguments}: {:?}, {most:?} buffers", outcome.code);
    }
}

/// Apple's GPUs give 0 for the timestamps of a pass without one.
#[test]
fn every_timed_pass_has_a_dispatch() {
    let outcome = run(&mut accrue(inputs().path(), "compare index.npy values.npy"), "");
    assert!(outcome.code == Some(0) && !outcome.timed_passes.is_empty(), "{:?}", outcome.code);
    assert_eq!(outcome.timed_passes.iter().filter(|&&dispatches| dispatches == 0).count(), 0);
}
