//! Seeded property tests over arbitrary bit patterns, aimed at rounding.

use accrue::half::{bf16, f16};
use accrue::{Fixed, Method, Op, Options, Route, Value};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::support::oracle::{Problem, format};
use crate::support::{assert_same_bits, by_routes, from_bits};

const BINS: usize = 64;

/// Rows whose exponents lie near their bin's own, with significands that make ties and long carries.
fn rows<T: Value>() -> impl Strategy<Value = (Vec<u32>, Vec<T>)> {
    let (exponent_bits, fraction) = format(T::DTYPE).unwrap();
    let top = (1_u64 << exponent_bits) - 2;
    let significand = prop_oneof![Just(0), Just(1), Just(u64::MAX), any::<u64>()];
    let row = (0..BINS, 0..u64::from(3 * fraction), significand, any::<bool>());
    let centres = prop::collection::vec(prop_oneof![0..=top, Just(top), 0..8_u64], BINS);
    (centres, prop::collection::vec(row, 0..4 * BINS)).prop_map(move |(centres, rows)| {
        let row = |(bin, below, significand, negative): (usize, u64, u64, bool)| {
            // Half of the values share their bin's exponent or lie just one significand below it.
            let below = [below, below, 0, u64::from(fraction) + 1][below as usize % 4];
            let field = centres[bin].saturating_sub(below) | u64::from(negative) << exponent_bits;
            (bin as u32, from_bits::<T>((field << fraction) | (significand % (1 << fraction))))
        };
        rows.into_iter().map(row).unzip()
    })
}

fn for_all<T: Value>(check: impl Fn(&[u32], &[T])) {
    let config = Config { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let outcome = TestRunner::new(config).run(&rows::<T>(), |(indices, values)| {
        check(&indices, &values);
        Ok(())
    });
    outcome.unwrap();
}

fn check_rounding<T: Value>() {
    for_all::<T>(|indices, values| {
        let problem = Problem::<T, T>::new(indices, values, BINS);
        for (op, expected) in [(Op::Sum, problem.sums()), (Op::Mean, problem.means())] {
            by_routes(&[Route::Direct, Route::Partitioned], Options::new().op(op), |engine, options, context| {
                assert_same_bits(&engine.scatter(indices, values, BINS, options).unwrap().values, &expected, context);
            });
        }
    });
}

#[test]
fn f32_rounds_to_nearest_even() {
    check_rounding::<f32>();
}

#[test]
fn f64_rounds_to_nearest_even() {
    check_rounding::<f64>();
}

#[test]
fn half_precision_rounds_to_nearest_even() {
    check_rounding::<f16>();
    check_rounding::<bf16>();
}

#[test]
fn fixed_point_never_overflows_a_step_from_the_data() {
    for_all::<f32>(|indices, values| {
        by_routes(
            &[Route::Direct],
            Options::new().method(Method::Fixed(Fixed::bits64())),
            |engine, options, context| {
                let outcome = engine.scatter::<f32>(indices, values, BINS, options).unwrap();
                let expected = Problem::new(indices, values, BINS).stepped_sums(outcome.status.step().unwrap());
                assert_same_bits(&outcome.values, &expected, context);
            },
        );
    });
}
