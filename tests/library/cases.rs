//! Small inputs of the kinds that have broken other libraries.

use accrue::half::{bf16, f16};
use accrue::{Engine, Error, Fixed, Method, Op, Options, Route, Value};

use crate::support::data::Random;
use crate::support::devices::{FULL, engines};
use crate::support::{ROUTES, assert_same_bits, by_routes};

const METHODS: [Method; 5] =
    [Method::Exact, Method::Fixed(Fixed::bits32()), Method::Fixed(Fixed::bits64()), Method::Float, Method::Cas];

#[track_caller]
fn assert_one_bin<T: Value>(routes: &[Route], options: Options, values: &[T], expected: T) {
    by_routes(routes, options, |engine, options, context| {
        let outcome = engine.scatter(&vec![0_u32; values.len()], values, 1, options).unwrap();
        assert_same_bits(&outcome.values, &[expected], context);
    });
}

#[track_caller]
fn assert_sum(values: &[f32], expected: f32) {
    assert_one_bin(&ROUTES, Options::new(), values, expected);
}

fn two_to(exponent: i32) -> f32 {
    2.0_f32.powi(exponent)
}

#[test]
fn a_sum_does_not_stall() {
    assert_sum(&[16_777_216.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0], 16_777_222.0);
}

#[test]
fn half_precision_does_not_stall() {
    assert_one_bin(&[Route::Auto], Options::new(), &[f16::ONE; 3000], f16::from_f32(3000.0));
    assert_one_bin(&[Route::Auto], Options::new().op(Op::Mean), &[f16::ONE; 3000], f16::ONE);
    assert_one_bin(&[Route::Auto], Options::new(), &[bf16::ONE; 300], bf16::from_f32(300.0));
}

#[test]
fn neither_order_nor_batches_matter() {
    for permutation in 0..24 {
        let mut rest = vec![1e8_f32, 3.0, -1e8, 2.0];
        let values = [permutation / 6, permutation / 2 % 3, permutation % 2, 0].map(|pick| rest.remove(pick));
        assert_sum(&values, 5.0);
        for (level, engine) in engines() {
            let mut total = engine.accumulator::<f32>(1, &Options::new()).unwrap();
            for batch in values.chunks(1 + permutation % 3) {
                total.add(&vec![0; batch.len()], batch).unwrap();
            }
            assert_eq!(total.read::<f32>().unwrap().values, [5.0], "{level} {values:?}");
        }
    }
}

#[test]
fn a_tiny_term_survives_cancellation() {
    assert_sum(&[two_to(30), two_to(-30), -two_to(30)], two_to(-30));
}

#[test]
fn the_sum_is_rounded_only_once() {
    assert_sum(&[two_to(24), 1.0, two_to(-40)], 16_777_218.0);
    assert_sum(&[two_to(24), 1.0, -two_to(-100)], 16_777_216.0);
    assert_sum(&[two_to(24), 3.0, -two_to(-100)], 16_777_218.0);
    assert_sum(&[-two_to(24), -3.0], -16_777_220.0);
}

#[test]
fn only_the_final_sum_overflows() {
    assert_sum(&[3e38, 3e38, -3e38], 3e38);
    assert_sum(&[-3e38, -3e38], f32::NEG_INFINITY);
    assert_sum(&[f32::MAX, two_to(103)], f32::INFINITY);
    assert_sum(&[f32::MAX, two_to(103), -f32::from_bits(1)], f32::MAX);
}

#[test]
fn subnormals_are_kept() {
    assert_sum(&[f32::from_bits(1); 3], f32::from_bits(3));
    assert_sum(&[1.5 * f32::MIN_POSITIVE, -f32::MIN_POSITIVE], f32::from_bits(0x0040_0000));
}

#[test]
fn zeros_and_infinities() {
    assert_sum(&[-0.0, -0.0], 0.0);
    assert_sum(&[f32::INFINITY, -3e38], f32::INFINITY);
    assert_sum(&[f32::INFINITY, f32::NEG_INFINITY], f32::from_bits(0x7fc0_0000));
    assert_sum(&[f32::from_bits(0xffff_ffff), 1.0], f32::from_bits(0x7fc0_0000));
}

#[test]
fn nan_stays_in_its_bin_and_hangs_nothing() {
    for method in [Method::Exact, Method::Float, Method::Cas] {
        by_routes(&ROUTES, Options::new().method(method), |engine, options, context| {
            let sums = engine.scatter::<f32>(&[0, 0, 0, 1], &[4.0, f32::NAN, 5.0, 7.0], 2, options).unwrap().values;
            assert!(sums[0].is_nan() && sums[1] == 7.0, "{context}: {sums:?}");
        });
    }
}

#[test]
fn a_hot_bin_by_every_method() {
    let (indices, ones) = (vec![0_u32; 1_000_000], vec![1.0_f32; 1_000_000]);
    for method in METHODS {
        // Among one bin, many and very many, the hot one meets a different route each time.
        for bins in [1, 50_000, 5_000_000] {
            by_routes(&[Route::Auto], Options::new().method(method), |engine, options, context| {
                let sums = engine.scatter::<f32>(&indices, &ones, bins, options).unwrap().values;
                assert!(sums[0] == 1e6 && sums[1..].iter().all(|&sum| sum == 0.0), "{context}: {}", sums[0]);
            });
        }
    }
}

#[test]
fn every_method_works_without_float_atomics() {
    for method in METHODS {
        assert_one_bin(&[Route::Auto], Options::new().method(method), &[2.0_f32, 3.0], 5.0);
    }
}

#[test]
fn fixed_point_reports_overflow() {
    let options = Options::new().method(Method::Fixed(Fixed::bits32().step(1e-7)));
    by_routes(&ROUTES, options, |engine, options, context| {
        let scatter = |values: &[f32]| engine.scatter::<f32>(&vec![1; values.len()], values, 2, options);
        assert!(matches!(scatter(&[100.0; 3]), Err(Error::Overflow { position: 1, .. })), "{context}");
        assert!(matches!(scatter(&[300.0, -300.0]), Err(Error::ValueOutOfRange { .. })), "{context}");
        assert_eq!(scatter(&[100.0, 100.0, 100.0, -100.0]).unwrap().values, [0.0, 200.0], "{context}");
    });
}

#[test]
fn fixed_point_refuses_nan() {
    by_routes(&ROUTES, Options::new().method(Method::Fixed(Fixed::bits64())), |engine, options, context| {
        assert!(
            matches!(engine.scatter::<f32>(&[0, 0], &[1.0, f32::NAN], 1, options), Err(Error::NonFinite { .. })),
            "{context}"
        );
    });
}

#[test]
fn integer_totals_are_checked_at_the_end() {
    by_routes(&ROUTES, Options::new(), |engine, options, context| {
        assert_eq!(
            engine.scatter::<i32>(&[0; 3], &[i32::MAX, 1, -1], 1, options).unwrap().values,
            [i32::MAX],
            "{context}"
        );
        let sums = engine.scatter::<i32>(&[0, 1, 1, 2, 2], &[1, i32::MIN, -1, i32::MAX, 1], 3, options);
        assert!(matches!(sums, Err(Error::Overflow { position: 1, .. })), "{context}");
    });
    by_routes(&[Route::Auto], Options::new(), |engine, options, context| {
        assert!(
            matches!(engine.scatter::<u32>(&[0; 2], &[u32::MAX, 1], 1, options), Err(Error::Overflow { .. })),
            "{context}"
        );
        assert!(
            matches!(engine.scatter::<u64>(&[0; 2], &[u64::MAX, 1], 1, options), Err(Error::Overflow { .. })),
            "{context}"
        );
        assert!(
            matches!(engine.scatter::<i64>(&[0; 2], &[i64::MIN, -1], 1, options), Err(Error::Overflow { .. })),
            "{context}"
        );
    });
    assert_one_bin(&[Route::Auto], Options::new(), &[u64::MAX - 1, 1], u64::MAX);
    assert_one_bin(&[Route::Auto], Options::new(), &[i64::MIN, -1, i64::MAX, 1], -1);
    assert_one_bin(&[Route::Auto], Options::new().wrapping(true), &[u32::MAX, 2], 1);
}

#[test]
fn the_max_of_negatives() {
    let max = Options::new().op(Op::Max);
    assert_one_bin(&ROUTES, max, &[-7.0_f32, -0.0], -0.0);
    assert_one_bin(&ROUTES, max, &[-7.0_f32, -2.0], -2.0);
    assert_one_bin(&[Route::Auto], max, &[-0.0_f32, 0.0, -0.0], 0.0);
    assert_one_bin(&[Route::Auto], Options::new().op(Op::Min), &[0.0_f32, -0.0, 0.0], -0.0);
}

#[test]
fn empty_inputs_and_no_bins() {
    let (no_indices, no_values): (&[u32], &[f32]) = (&[], &[]);
    for method in METHODS {
        let routes = if method == Method::Exact { &ROUTES[..] } else { &[Route::Auto] };
        by_routes(routes, Options::new().method(method), |engine, options, context| {
            assert_eq!(
                engine.scatter_onto(no_indices, no_values, &[4.0_f32, 5.0], options).unwrap().values,
                [4.0, 5.0],
                "{context}"
            );
            assert!(engine.scatter::<f32>(no_indices, no_values, 0, options).unwrap().values.is_empty(), "{context}");
        });
    }
}

#[test]
fn more_values_than_one_dimension_of_workgroups() {
    let indices: Vec<u32> = (0..16_776_961).map(|row| row % 3).collect();
    let ones = vec![1_u32; indices.len()];
    by_routes(&[Route::Auto], Options::new(), |engine, options, context| {
        let sums = engine.scatter::<u32>(&indices, &ones, 3, options).unwrap().values;
        assert_eq!(sums, [5_592_321, 5_592_320, 5_592_320], "{context}");
    });
}

/// Only this many are loaded 16 bytes at a time. The CPU is checked against big integers elsewhere.
#[test]
fn many_rows_into_few_bins() {
    for width in [3, 4] {
        let (rows, mut random) = ((1 << 22) / width + 1, Random(8));
        let (indices, values) = (random.indices(rows, 50), random.ordinary::<f32>(rows * width));
        let [found, expected] = [FULL.clone().into(), Engine::cpu()]
            .map(|engine| engine.scatter::<f32>(&indices, &values, 50, &Options::new().width(width)).unwrap());
        assert_same_bits(&found.values, &expected.values, &format!("width {width}"));
    }
}
