//! The partitioned route: tiles that are sorted or pulled, partitions in pieces, two sorts, and windows that miss.

use std::collections::BTreeSet;

use accrue::half::bf16;
use accrue::{Engine, Op, Options, OutOfRange, Route, Value};

use crate::support::data::Random;
use crate::support::devices::levels;
use crate::support::oracle::{Problem, format};
use crate::support::{assert_same_bits, from_bits};

/// Enough for several tiles on any device, and a last one that is not whole.
const ROWS: usize = 45_001;
/// Enough for partitions that fill the memory of a workgroup.
const BINS: usize = 70_000;
/// Too many for one sort on any device.
const MANY_BINS: usize = 6_000_011;

const PARTITIONED: Options = Options::new().route(Route::Partitioned).out_of_range(OutOfRange::Drop);

fn assert_exact<T: Value>(indices: &[u32], values: &[T], bins: usize, options: Options, context: &str) {
    let problem = Problem::new(indices, values, bins);
    let expected: Vec<T> = match options.op {
        Op::Mean => problem.means(),
        Op::Max => problem.extremes(Op::Max, from_bits(f32::NEG_INFINITY.to_bits().into())).0,
        _ => problem.sums(),
    };
    let strays = indices.iter().filter(|&&index| index as usize >= bins).count();
    for (level, gpu) in levels() {
        let context = format!("{level}, {context} of {} into {bins}, {options:?}", T::DTYPE);
        let found = Engine::from(gpu.clone()).scatter(indices, values, bins, &options).unwrap();
        assert_same_bits(&found.values, &expected, &context);
        assert_eq!(found.status.dropped() as usize, strays, "{context}");
    }
}

/// Each way that a tile can take, alone and side by side, with a few indices out of range.
fn patterns(random: &mut Random, bins: usize) -> Vec<(&'static str, Vec<u32>)> {
    let used = bins.min(ROWS);
    let mut pattern = |name, index: &dyn Fn(usize, usize) -> usize| {
        let mut indices: Vec<_> = (0..ROWS).map(|row| (index(row, random.below(bins)) % bins) as u32).collect();
        (indices[17], indices[20_000], indices[ROWS - 1]) = (bins as u32, u32::MAX, 1 << 31);
        (name, indices)
    };
    vec![
        pattern("uniform", &|_, any| any),
        pattern("segments", &|row, _| bins - used + row * used / ROWS / 7 * 7),
        pattern("two distant streams", &|row, any| row / 3 + any % 50 + row % 2 * (bins / 2)),
        pattern("one bin", &|_, _| bins - 1),
        pattern("local but for a few tiles", &|row, any| if row % 21_000 < 18_000 { row } else { any }),
        pattern("local, then uniform, then hot", &|row, any| [row / 9 + any % 9, any, 5 + any % 3][row * 3 / ROWS]),
    ]
}

fn check_patterns<T: Value>(bins: usize, width: usize, op: Op) {
    let mut random = Random(width as u64);
    for (name, indices) in patterns(&mut random, bins) {
        let values: Vec<T> = random.ordinary(ROWS * width);
        assert_exact(&indices, &values, bins, PARTITIONED.width(width).op(op), name);
    }
}

#[test]
fn rows_that_travel_with_their_records() {
    check_patterns::<f32>(BINS, 1, Op::Sum);
    check_patterns::<f32>(BINS / 9, 3, Op::Mean);
    check_patterns::<f64>(BINS / 9, 2, Op::Sum);
    check_patterns::<f32>(BINS / 9, 1, Op::Max);
    check_patterns::<i32>(BINS / 9, 1, Op::Sum);
}

#[test]
fn rows_that_stay_in_the_input() {
    check_patterns::<f32>(BINS / 20, 5, Op::Sum);
    check_patterns::<bf16>(BINS / 20, 6, Op::Sum);
}

#[test]
fn very_many_bins_are_sorted_twice() {
    let mut random = Random(5);
    for (name, indices) in
        patterns(&mut random, MANY_BINS).into_iter().filter(|(name, _)| !["segments", "one bin"].contains(name))
    {
        // The oracle is slow, so it gets only the bins that are in use.
        let used: Vec<_> =
            BTreeSet::from_iter(indices.iter().copied().filter(|&bin| bin < MANY_BINS as u32)).into_iter().collect();
        let ranks: Vec<_> =
            indices.iter().map(|bin| used.binary_search(bin).map_or(u32::MAX, |rank| rank as u32)).collect();
        let (values, mut expected) = (random.ordinary::<f32>(ROWS), vec![0_f32; MANY_BINS]);
        for (&bin, sum) in used.iter().zip(Problem::new(&ranks, &values, used.len()).sums()) {
            expected[bin as usize] = sum;
        }
        for (level, gpu) in levels() {
            let found = Engine::from(gpu.clone()).scatter(&indices, &values, MANY_BINS, &PARTITIONED).unwrap();
            assert_same_bits(&found.values, &expected, &format!("{level}, {name}"));
        }
    }
}

#[test]
fn a_partition_pulls_more_than_one_list_holds() {
    let (rows, bins) = (500_001, 1000);
    let indices: Vec<_> = (0..rows).map(|row| (row * bins / rows) as u32).collect();
    assert_exact(&indices, &Random(4).ordinary::<f32>(rows), bins, PARTITIONED, "sorted");
}

#[test]
fn local_values_from_the_whole_range() {
    let (mut indices, values) = Random(3).cancelling::<f32>(ROWS, BINS / 9, 1);
    let mut rows: Vec<_> = (0..ROWS).collect();
    rows.sort_by_key(|&row| indices[row]);
    indices.sort();
    let values: Vec<_> = rows.into_iter().map(|row| values[row]).collect();
    assert_exact(&indices, &values, BINS / 9, PARTITIONED, "sorted");
}

/// Values in `binades` + 1 binades. The largest fills bin 5, so that its sum outgrows a narrow window, and goes in and
/// out of the last bin.
fn outgrowing<T: Value>(random: &mut Random, binades: u32, sign: u64) -> (Vec<u32>, Vec<T>) {
    let fraction = format(T::DTYPE).unwrap().1;
    let (smallest, largest) = (20 << fraction | 1, (u64::from(21 + binades) << fraction) - 1);
    let signed = |bits: u64, sign: u64| from_bits::<T>(bits | sign << (8 * size_of::<T>() - 1));
    let row = |row: usize| match row % 4 {
        0 => (5, signed(largest, sign)),
        1 if row < 400 => (BINS as u32 - 1, signed(largest, row as u64 / 4 % 2)),
        1 => (random.below(BINS) as u32, signed(smallest, sign)),
        _ => (random.below(BINS) as u32, signed(smallest + random.next() % (largest - smallest), random.next() % 2)),
    };
    (0..ROWS).map(row).unzip()
}

fn check_windows<T: Value>(op: Op) {
    let mut random = Random(7);
    for (number, binades) in [43, 44, 75, 127].into_iter().enumerate() {
        let (indices, values) = outgrowing::<T>(&mut random, binades, number as u64 % 2);
        assert_exact(&indices, &values, BINS, PARTITIONED.op(op), &format!("{binades} binades"));
    }
}

#[test]
fn a_sum_that_outgrows_its_window_is_done_again() {
    check_windows::<f32>(Op::Sum);
    check_windows::<f32>(Op::Mean);
    check_windows::<f64>(Op::Sum);
}

#[test]
fn a_value_that_the_sample_missed_is_not_lost() {
    let mut random = Random(9);
    let indices = random.indices(ROWS, BINS / 9);
    for outliers in [[1e9, 1e-9], [3e38, 1e-44], [f32::INFINITY, f32::NAN]] {
        let mut values: Vec<f32> = random.ordinary(ROWS);
        [values[1001], values[30_002]] = outliers;
        for route in [Route::Partitioned, Route::Workgroup] {
            assert_exact(&indices, &values, BINS / 9, PARTITIONED.route(route), &format!("{outliers:?}"));
        }
    }
}
