//! The grouped route, whose registers hold only a window of the range.

use accrue::half::{bf16, f16};
use accrue::{Engine, Op, Options, OutOfRange, Route, Value};

use crate::support::data::Random;
use crate::support::devices::{CORE, FULL, TINY, levels};
use crate::support::oracle::{Problem, format};
use crate::support::{assert_same_bits, bits, from_bits};

const ROWS: usize = 2500;
const BINS: usize = 300;

/// Inputs for the first try, the second and the slow way, at both ends of the range, and sums that fall
/// on ties or cancel.
fn inputs<T: Value>(random: &mut Random, width: usize) -> Vec<(Vec<u32>, Vec<T>)> {
    let top = (1 << format(T::DTYPE).unwrap().0) - 2;
    let usual = [(top / 2, 12), (top / 2 + 9, 27), (top / 2 + 9, 33)];
    let extreme = [(top, 3), (top, 52), (top, 66), (1, 1), (30, 30), (top.min(38), 2), (22, 2)];
    let near = |(centre, spread)| (random.indices(ROWS, BINS), random.near(ROWS * width, centre, spread));
    let mut inputs: Vec<(_, Vec<T>)> = usual.into_iter().chain(extreme).map(near).collect();
    let (indices, values) = inputs[2].clone();
    let sign = 1 << (8 * size_of::<T>() - 1);
    let nearly_negated = |&value| from_bits::<T>(bits(value) & !1 ^ sign);
    inputs.push((indices.repeat(2), values.iter().copied().chain(values.iter().map(nearly_negated)).collect()));
    // Sixty-four of the largest mantissa fill the registers.
    let fullest = from_bits((u64::from(top / 2 + 1) << format(T::DTYPE).unwrap().1) - 1);
    inputs.push(((0..ROWS as u32).map(|row| row / 64).collect(), vec![fullest; ROWS * width]));
    inputs.push((random.indices(ROWS, BINS), random.anywhere(ROWS * width)));
    inputs.push(random.cancelling(ROWS, BINS, width));
    inputs
}

fn check<T: Value>(engine: &Engine, op: Op, width: usize, onto: bool) {
    let (mut random, options) = (Random(width as u64), Options::new().route(Route::Grouped).op(op).width(width));
    for (number, (indices, values)) in inputs::<T>(&mut random, width).into_iter().enumerate() {
        let initial: Vec<T> =
            values.iter().rev().copied().chain(random.anywhere(BINS * width)).take(BINS * width).collect();
        let problem = Problem { initial: onto.then_some(&initial[..]), ..Problem::new(&indices, &values, BINS) };
        let expected: Vec<T> = problem.reduced(op);
        let found = if onto {
            engine.scatter_onto(&indices, &values, &initial, &options)
        } else {
            engine.scatter(&indices, &values, BINS, &options)
        };
        assert_same_bits(&found.unwrap().values, &expected, &format!("input {number} of {} {options:?}", T::DTYPE));
    }
}

#[test]
fn sums() {
    let engine = Engine::from(FULL.clone());
    check::<f32>(&engine, Op::Sum, 8, false);
    check::<f32>(&engine, Op::Sum, 9, true);
    check::<bf16>(&engine, Op::Sum, 12, true);
    check::<f16>(&engine, Op::Sum, 7, false);
    check::<f32>(&engine, Op::Sum, 2, false);
    check::<f64>(&engine, Op::Sum, 3, true);
}

#[test]
fn means() {
    let engine = Engine::from(FULL.clone());
    check::<f32>(&engine, Op::Mean, 8, true);
    check::<f16>(&engine, Op::Mean, 8, false);
    check::<bf16>(&engine, Op::Mean, 5, false);
    check::<f64>(&engine, Op::Mean, 1, false);
}

#[test]
fn minima_and_maxima() {
    let engine = Engine::from(FULL.clone());
    check::<f32>(&engine, Op::Max, 4, false);
    check::<bf16>(&engine, Op::Min, 5, true);
    check::<f64>(&engine, Op::Min, 2, true);
}

/// Each group has `length` of the largest mantissa. Its first rows place the window, and its last lies near the lower
/// end of that, or past it.
fn check_edges<T: Value>(length: usize) {
    let fraction = format(T::DTYPE).unwrap().1;
    let fullest = |depth: u64, sign: u64| from_bits::<T>((((150 - depth) << fraction) - 1) | sign << (fraction + 8));
    let groups = [0, 4, 5, 14, 15].into_iter().flat_map(|lead| (20..48).map(move |gap| (lead, gap)));
    let (mut indices, mut values) = (Vec::new(), Vec::new());
    for (bin, (lead, gap)) in (0_u32..).zip(groups) {
        let depth = |row| if row + 1 == length { gap } else { lead * u64::from(row < 4) };
        indices.resize(indices.len() + length, bin);
        values.extend((0..length).map(|row| fullest(depth(row), u64::from(bin / 3 % 2))));
    }
    let bins = indices.len() / length;
    let expected: Vec<T> = Problem::new(&indices, &values, bins).sums();
    // Too little memory for a pool keeps the groups whole.
    let options = Options::new().route(Route::Grouped).scratch_limit(9 * indices.len() as u64 + 20_000);
    for (level, gpu) in levels() {
        let found = Engine::from(gpu.clone()).scatter(&indices, &values, bins, &options).unwrap();
        assert_same_bits(&found.values, &expected, &format!("{level}, {length} of {}", T::DTYPE));
    }
}

#[test]
fn sums_that_fill_the_registers_at_each_edge_of_the_window() {
    for length in [3, 63, 511, 1023] {
        check_edges::<f32>(length);
        check_edges::<bf16>(length);
    }
}

/// Groups of every kind, from several workgroups' rows. The CPU is checked against big integers elsewhere.
#[test]
fn many_rows_sorted_or_not() {
    let (rows, bins, mut random) = (150_000, 2000, Random(5));
    let shuffled: Vec<_> = random.indices(rows, bins + 9);
    let mut sorted = shuffled.clone();
    sorted.sort();
    let mut nearly_sorted = sorted.clone();
    nearly_sorted.swap(rows / 2, rows - 1);
    let options = Options::new().route(Route::Grouped).width(4).op(Op::Mean).out_of_range(OutOfRange::Drop);
    // Little memory for the pool makes for long tasks.
    for (gpu, options) in [(&*FULL, options), (&*CORE, options.scratch_limit(1_350_000))] {
        for (indices, spread) in [(&shuffled, 9), (&sorted, 40), (&nearly_sorted, 70)] {
            let values: Vec<f32> = random.near(4 * rows, 140, spread);
            let [found, expected] = [gpu.clone().into(), Engine::cpu()]
                .map(|engine| engine.scatter::<f32>(indices, &values, bins, &options).unwrap());
            assert_same_bits(&found.values, &expected.values, &format!("over {spread} binades"));
        }
    }
}

#[test]
fn values_in_two_bindings_and_in_many() {
    let engine = Engine::from(TINY.clone());
    check::<f32>(&engine, Op::Sum, 12, false);
    check::<bf16>(&engine, Op::Mean, 61, true);
    check::<f64>(&engine, Op::Sum, 7, false);
    check::<f64>(&engine, Op::Max, 7, false);
}
