//! Every method by every route.

use accrue::half::{bf16, f16};
use accrue::{Fixed, Method, Op, Options, OutOfRange, Route, Value};

use crate::support::data::Random;
use crate::support::oracle::{Problem, format};
use crate::support::{ROUTES, assert_same_bits, by_routes, from_bits};

const ROWS: usize = 20_003;

/// Few enough bins for the whole range in workgroup memory, and too many.
const BIN_COUNTS: [usize; 2] = [13, 3001];

fn check_exact<T: Value>(routes: &[Route]) {
    for bins in BIN_COUNTS {
        let mut random = Random(bins as u64);
        let ordinary = (random.indices(ROWS, bins), random.ordinary::<T>(ROWS));
        for (mut indices, values) in [ordinary, random.cancelling(ROWS, bins, 1)] {
            (indices[77], indices[ROWS - 1]) = (bins as u32, u32::MAX);
            let expected: Vec<T> = Problem::new(&indices, &values, bins).sums();
            let options = Options::new().out_of_range(OutOfRange::Drop).wrapping(true);
            by_routes(routes, options, |engine, options, context| {
                let outcome = engine.scatter::<T>(&indices, &values, bins, options).unwrap();
                assert_same_bits(&outcome.values, &expected, context);
            });
        }
    }
}

#[test]
fn exact_f32() {
    check_exact::<f32>(&ROUTES);
}

#[test]
fn exact_f64() {
    check_exact::<f64>(&ROUTES);
}

#[test]
fn exact_half_precision() {
    let routes = [Route::Workgroup, Route::Merged, Route::Partitioned];
    check_exact::<f16>(&routes);
    check_exact::<bf16>(&routes);
}

/// Too few odd values for a sample to find them all. They have bins of their own, and cancel down to
/// their last bits, so each one shows.
fn check_rare_values<T: Value>(op: Op, centre: u32) {
    let (rows, bins, mut random) = (120_001, 3001, Random(centre.into()));
    let (exponent_bits, fraction) = format(T::DTYPE).unwrap();
    let (sign, infinity) = (1 << (exponent_bits + fraction), ((1 << exponent_bits) - 1) << fraction);
    let (indices, values) = (random.indices(rows, bins), random.near::<T>(rows, centre, 5));
    let nearby = (centre.saturating_sub(40)..centre + 40).map(|field| u64::from(field) << fraction);
    let odd: Vec<u64> = nearby.filter(|&bits| bits < infinity).chain([1, infinity - 2, infinity]).collect();
    for group in odd.chunks(12) {
        let (mut indices, mut values) = (indices.clone(), values.clone());
        for (number, &bits) in group.iter().enumerate() {
            for (bin, bits) in [(6, bits), (13, bits + 1), (13, bits | sign), (20, bits.saturating_sub(1) | sign)] {
                let row = random.below(rows);
                (indices[row], values[row]) = (bin + 21 * number as u32, from_bits(bits));
            }
        }
        let problem = Problem::new(&indices, &values, bins);
        let expected: Vec<T> = if op == Op::Mean { problem.means() } else { problem.sums() };
        by_routes(&[Route::Workgroup], Options::new().op(op), |engine, options, context| {
            let found = engine.scatter::<T>(&indices, &values, bins, options).unwrap().values;
            assert_same_bits(&found, &expected, &format!("around field {centre}, {context}"));
        });
    }
}

#[test]
fn values_that_a_sample_misses() {
    for centre in [0, 127, 250] {
        check_rare_values::<f32>(Op::Sum, centre);
    }
    check_rare_values::<f32>(Op::Mean, 127);
    check_rare_values::<f64>(Op::Sum, 3);
    check_rare_values::<f64>(Op::Sum, 1023);
    check_rare_values::<bf16>(Op::Sum, 127);
    check_rare_values::<f16>(Op::Sum, 8);
}

#[test]
fn wrapping_integers() {
    check_exact::<i32>(&ROUTES);
    check_exact::<u32>(&[Route::Auto]);
    check_exact::<i64>(&[Route::Workgroup, Route::Merged, Route::Partitioned]);
    check_exact::<u64>(&[Route::Auto]);
}

fn check_widened<T: Value, R: Value>(routes: &[Route]) {
    let mut random = Random(5);
    let (indices, values) = random.cancelling::<T>(ROWS, 301, 1);
    let initial: Vec<R> = if R::DTYPE.is_float() { random.anywhere(301) } else { random.near(301, 60, 60) };
    let expected = Problem { initial: Some(&initial), ..Problem::new(&indices, &values, 301) }.sums();
    by_routes(routes, Options::new(), |engine, options, context| {
        assert_same_bits(
            &engine.scatter_onto(&indices, &values, &initial, options).unwrap().values,
            &expected,
            context,
        );
    });
}

#[test]
fn initial_values_are_one_more_term_in_any_result_type() {
    let routes = [Route::Merged, Route::Partitioned];
    check_widened::<f32, f32>(&routes);
    check_widened::<f32, f64>(&routes);
    check_widened::<f64, f64>(&routes);
    check_widened::<f16, f32>(&routes);
    check_widened::<f16, f16>(&[Route::Partitioned]);
    check_widened::<bf16, f64>(&[Route::Auto]);
}

#[test]
fn checked_integers() {
    check_widened::<i32, i64>(&ROUTES);
    check_widened::<u32, u64>(&ROUTES);
    check_widened::<u32, i64>(&[Route::Auto]);
}

fn check_fixed<T: Value>(routes: &[Route], fixed: Fixed, onto: bool) {
    let mut random = Random(9);
    let (indices, values) = (random.indices(ROWS, 3001), random.ordinary::<T>(ROWS));
    let initial: Vec<T> = if onto { random.ordinary(3001) } else { bytemuck::zeroed_vec(3001) };
    let options = Options::new().method(Method::Fixed(fixed));
    let step = accrue::Engine::cpu().scatter::<T>(&indices, &values, 3001, &options).unwrap().status.step().unwrap();
    let expected = Problem { initial: Some(&initial), ..Problem::new(&indices, &values, 3001) }.stepped_sums(step);
    by_routes(routes, options, |engine, options, context| {
        let outcome = if onto {
            engine.scatter_onto(&indices, &values, &initial, options).unwrap()
        } else {
            engine.scatter(&indices, &values, 3001, options).unwrap()
        };
        assert_eq!(outcome.status.step(), Some(step), "{context}");
        assert_same_bits(&outcome.values, &expected, context);
    });
}

#[test]
fn fixed_with_a_step_from_the_data() {
    check_fixed::<f32>(&ROUTES, Fixed::bits32(), false);
    check_fixed::<f32>(&ROUTES, Fixed::bits64(), false);
    check_fixed::<f64>(&[Route::Auto], Fixed::bits64(), true);
}

#[test]
fn fixed_with_a_stated_step_or_bounds() {
    let routes = [Route::Merged, Route::Partitioned];
    check_fixed::<f32>(&routes, Fixed::bits32().step(0.01), true);
    check_fixed::<f32>(&routes, Fixed::bits64().step(1e-15), false);
    check_fixed::<f32>(&[Route::Auto], Fixed::bits32().bounds(4.0, 5000), true);
    check_fixed::<f64>(&[Route::Auto], Fixed::bits64().step(3e-12), false);
    check_fixed::<f16>(&[Route::Auto], Fixed::bits32().step(0.25), false);
}

#[test]
fn a_dropped_row_does_not_coarsen_the_step() {
    let options = Options::new().method(Method::Fixed(Fixed::bits64())).out_of_range(OutOfRange::Drop);
    by_routes(&[Route::Auto, Route::Partitioned], options, |engine, options, context| {
        let outcome = engine.scatter::<f32>(&[0, 0, -1], &[1.5_f32, 2.25, 3e38], 1, options).unwrap();
        assert_eq!(outcome.values, [3.75], "{context}");
    });
}

#[test]
fn fixed_stays_within_its_error_bound() {
    let values: Vec<f32> = Random(2).ordinary(1000);
    let engine = accrue::Engine::cpu();
    let fixed = Options::new().method(Method::Fixed(Fixed::bits32().step(0.01)));
    let outcome = engine.scatter::<f64>(&[0; 1000], &values, 1, &fixed).unwrap();
    let error = outcome.values[0] - values.iter().map(|&value| f64::from(value)).sum::<f64>();
    let bound = outcome.status.error_bound(1000).unwrap();
    assert!((bound - 5.0).abs() < 1e-6 && error != 0.0 && error.abs() <= bound, "{error} against {bound}");
}

/// Small whole numbers add without rounding in any order, so one lost update would show.
#[test]
fn float_and_cas_lose_no_update() {
    for method in [Method::Float, Method::Cas] {
        for bins in BIN_COUNTS {
            let mut random = Random(3);
            let indices = random.indices(ROWS, bins);
            let values: Vec<f32> = (0..ROWS + bins).map(|_| random.below(200) as f32 - 80.0).collect();
            let (values, initial) = values.split_at(ROWS);
            let expected = Problem { initial: Some(initial), ..Problem::new(&indices, values, bins) }.sums();
            by_routes(&ROUTES, Options::new().method(method), |engine, options, context| {
                assert_same_bits(
                    &engine.scatter_onto(&indices, values, initial, options).unwrap().values,
                    &expected,
                    context,
                );
            });
        }
    }
}
