//! `accrue neighbors`. tests/cells checks the search itself.

use crate::support::{Array, Folder};

fn pairs(rows: &[[i64; 2]]) -> Array<i64> {
    Array { descr: "<i8".into(), shape: vec![rows.len() as u64, 2], numbers: rows.concat() }
}

#[test]
fn writes_each_periodic_pair_once_and_sorted() {
    let folder = Folder::new();
    let points = [[9.75, 1.0, 1.0], [5.0, 5.0, 5.0], [0.25, 1.0, 1.0], [-5.0, 25.5, 5.0], [0.0, 1.5, 1.0_f64]];
    folder.save("f64.npy", "<f8", &[5, 3], &points);
    folder.save("f32.npy", "<f4", &[5, 3], &points.map(|point| point.map(|x| x as f32)));
    folder.save_ordered("columns.npy", "<f8", &[5, 3], true, &[0, 1, 2].map(|axis| points.map(|point| point[axis])));
    for arguments in ["f64.npy --box 10,10,10", "f32.npy --box 10", "columns.npy --box 10 --adapter cpu"] {
        let printed = folder.run(&format!("neighbors {arguments} --cutoff 1 -o pairs.npy"));
        assert_eq!(folder.load("pairs.npy"), pairs(&[[0, 2], [0, 4], [1, 3], [2, 4]]), "{arguments}");
        assert!(printed.stderr.contains("pairs: 4"));
    }
}

#[test]
fn doubles_are_not_rounded_in_a_plane() {
    let folder = Folder::new();
    folder.save("points.npy", "<f8", &[3, 2], &[1.0, 0.0, 2.0, 0.0, 3.0 + 1e-12, 0.0]);
    folder.run("neighbors points.npy --box 8,3 --cutoff 1 -o pairs.npy");
    assert_eq!(folder.load("pairs.npy"), pairs(&[[0, 1]]));
}

#[test]
fn no_points_give_no_pairs() {
    let folder = Folder::new();
    folder.save::<f32>("points.npy", "<f4", &[0, 3], &[]);
    folder.run("neighbors points.npy --box 4,4,4 --cutoff 1 -o pairs.npy");
    assert_eq!(folder.load("pairs.npy"), pairs(&[]));
}

#[test]
fn bad_input_is_refused_and_nothing_is_written() {
    let folder = Folder::new();
    folder.save("good.npy", "<f4", &[2, 3], &[0.0_f32; 6]);
    folder.save("nan.npy", "<f4", &[2, 2], &[0.0, 0.0, 0.0, f32::NAN]);
    folder.save("turned.npy", "<f4", &[3, 5], &[0.0_f32; 15]);
    let before = folder.names();
    for (arguments, words) in [
        ("nan.npy --box 4 --cutoff 1", &["particle 1", "NaN"][..]),
        ("turned.npy --box 4 --cutoff 1", &["(3, 5)", "(n, 3)"]),
        ("good.npy --box 4,4 --cutoff 1", &["2 lengths", "3 coordinates"]),
        ("good.npy --box -4,4,4 --cutoff 1", &["length -4"]),
        ("good.npy --box 4 --cutoff -1", &["cutoff", "positive"]),
        ("good.npy --box 4 --cutoff nan", &["cutoff", "NaN"]),
    ] {
        folder.refuses(&format!("neighbors {arguments} -o pairs.npy"), words);
    }
    folder.refuses("neighbors good.npy --box 4 --cutoff 1 -o good.npy", &["would replace"]);
    assert_eq!(folder.names(), before);
}
