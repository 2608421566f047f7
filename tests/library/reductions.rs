//! Rows, means, minima, maxima and counts.

use accrue::half::{bf16, f16};
use accrue::{Op, Options, Route, Value};

use crate::support::data::Random;
use crate::support::oracle::Problem;
use crate::support::{ROUTES, assert_same_bits, by_routes, from_bits};

const MAIN_ROUTES: [Route; 3] = [Route::Workgroup, Route::Merged, Route::Partitioned];

fn check_rows<T: Value>(routes: &[Route], rows: usize, bins: usize, width: usize) {
    let (indices, values) = Random(width as u64).cancelling::<T>(rows, bins, width);
    let expected: Vec<T> = Problem::new(&indices, &values, bins).sums();
    by_routes(routes, Options::new().width(width).wrapping(true), |engine, options, context| {
        assert_same_bits(&engine.scatter(&indices, &values, bins, options).unwrap().values, &expected, context);
    });
}

#[test]
fn rows_that_records_carry() {
    check_rows::<f32>(&ROUTES, 5001, 700, 3);
    check_rows::<f32>(&[Route::Partitioned], 5001, 700, 2);
    check_rows::<f16>(&MAIN_ROUTES, 5001, 701, 3);
}

#[test]
fn rows_that_records_refer_to() {
    check_rows::<f32>(&MAIN_ROUTES, 3000, 50, 64);
    check_rows::<f32>(&[Route::Partitioned], 2000, 900, 5);
    check_rows::<f64>(&MAIN_ROUTES, 2000, 300, 3);
    check_rows::<i64>(&[Route::Partitioned], 2000, 300, 7);
}

#[test]
fn rows_wider_than_a_workgroup() {
    check_rows::<f32>(&MAIN_ROUTES, 200, 5, 1031);
    check_rows::<bf16>(&[Route::Partitioned], 200, 9, 301);
}

fn check_means<T: Value, R: Value>(routes: &[Route], width: usize, onto: bool) {
    let mut random = Random(4);
    let (indices, values) = random.cancelling::<T>(6000, 1500, width);
    let initial: Vec<R> = random.anywhere(1500 * width);
    let expected = Problem { initial: onto.then_some(&initial[..]), ..Problem::new(&indices, &values, 1500) }.means();
    by_routes(routes, Options::new().op(Op::Mean).width(width), |engine, options, context| {
        let outcome = if onto {
            engine.scatter_onto(&indices, &values, &initial, options)
        } else {
            engine.scatter(&indices, &values, 1500, options)
        };
        assert_same_bits(&outcome.unwrap().values, &expected, context);
    });
}

#[test]
fn means_of_floats() {
    check_means::<f32, f32>(&ROUTES, 1, false);
    check_means::<f64, f64>(&MAIN_ROUTES, 1, true);
    check_means::<f16, f16>(&[Route::Auto], 1, false);
    check_means::<bf16, f32>(&[Route::Partitioned], 6, true);
}

#[test]
fn means_of_integers() {
    check_means::<i32, f64>(&[Route::Auto], 1, false);
    check_means::<u32, f32>(&[Route::Auto], 2, true);
    check_means::<i64, f64>(&[Route::Partitioned], 1, false);
    check_means::<u64, f32>(&[Route::Auto], 1, false);
}

/// `empty` is what an empty bin holds for min and for max.
fn check_extremes<T: Value, R: Value>(routes: &[Route], width: usize, positions: bool, empty: [R; 2]) {
    let mut random = Random(6);
    let (indices, mut values) = random.cancelling::<T>(6000, 900, width);
    // Few distinct values in half the rows make ties, and some differ only in their low word.
    let favourites: Vec<T> = random.anywhere(3);
    for value in &mut values[1500 * width..4500 * width] {
        *value = from_bits(crate::support::bits(favourites[random.below(3)]) ^ random.below(2) as u64);
    }
    let initial: Vec<R> = random.anywhere(900 * width);
    for (op, empty) in [Op::Min, Op::Max].into_iter().zip(empty) {
        let initial = (op == Op::Min).then_some(&initial[..]);
        let (expected, rows) = Problem { initial, ..Problem::new(&indices, &values, 900) }.extremes(op, empty);
        by_routes(routes, Options::new().op(op).width(width).positions(positions), |engine, options, context| {
            let outcome = match initial {
                Some(initial) => engine.scatter_onto(&indices, &values, initial, options).unwrap(),
                None => engine.scatter(&indices, &values, 900, options).unwrap(),
            };
            assert_same_bits(&outcome.values, &expected, context);
            assert_same_bits(&outcome.positions, if positions { &rows } else { &[] }, context);
        });
    }
}

#[test]
fn extremes_of_floats() {
    check_extremes::<f32, f32>(&ROUTES, 1, true, [f32::INFINITY, f32::NEG_INFINITY]);
    check_extremes::<f32, f64>(&[Route::Partitioned], 3, false, [f64::INFINITY, f64::NEG_INFINITY]);
    check_extremes::<f64, f64>(&MAIN_ROUTES, 1, true, [f64::INFINITY, f64::NEG_INFINITY]);
    check_extremes::<f16, f16>(&[Route::Auto], 5, true, [f16::INFINITY, f16::NEG_INFINITY]);
    check_extremes::<bf16, f32>(&[Route::Auto], 1, false, [f32::INFINITY, f32::NEG_INFINITY]);
}

#[test]
fn extremes_of_integers() {
    check_extremes::<i32, i32>(&[Route::Auto], 1, false, [i32::MAX, i32::MIN]);
    check_extremes::<u32, u32>(&[Route::Auto], 2, true, [u32::MAX, 0]);
    check_extremes::<i64, i64>(&[Route::Partitioned], 1, false, [i64::MAX, i64::MIN]);
    check_extremes::<u64, u64>(&[Route::Auto], 1, true, [u64::MAX, 0]);
}

#[test]
fn an_empty_bin_holds_the_identity_of_min() {
    by_routes(&[Route::Auto], Options::new().op(Op::Min), |engine, options, context| {
        assert_eq!(
            engine.scatter::<f32>(&[1], &[2.0_f32], 2, options).unwrap().values,
            [f32::INFINITY, 2.0],
            "{context}"
        );
        assert_eq!(engine.scatter::<i32>(&[1], &[2], 2, options).unwrap().values, [i32::MAX, 2], "{context}");
    });
}

#[test]
fn counts_read_no_values() {
    let indices = Random(8).indices(9001, 2000);
    let mut expected = vec![5_i64; 2000];
    indices.iter().for_each(|&index| expected[index as usize] += 1);
    by_routes(&ROUTES, Options::new().op(Op::Count).width(3), |engine, options, context| {
        let outcome = engine.scatter_onto(&indices, &[] as &[f64], &[5_i64; 2000], options).unwrap();
        assert_same_bits(&outcome.values, &expected, context);
    });
}
