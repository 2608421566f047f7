//! The banded route, whose planes hold only a stretch of the range.

use accrue::half::{bf16, f16};
use accrue::{Engine, Error, Options, OutOfRange, Output, Route, Scatter, Span, Value};

use crate::buffers::submit;
use crate::support::data::Random;
use crate::support::devices::FULL;
use crate::support::oracle::{Problem, format};
use crate::support::{assert_same_bits, bits, from_bits};

const ROWS: usize = 9000;

/// So few rows would not be allowed the scratch memory for the planes.
const BANDED: Options = Options::new().route(Route::Banded).scratch_limit(100 << 20);

/// Inputs for one band, for several, and for more than the planes hold, at both ends of the range.
fn inputs<T: Value>(random: &mut Random, bins: usize, width: usize) -> Vec<(Vec<u32>, Vec<T>)> {
    let top = (1 << format(T::DTYPE).unwrap().0) - 2;
    let windows = [(top / 2, 0), (top / 2, 12), (top, 60), (top, 105), (top, 125), (1, 1), (30, 30)];
    let mut inputs: Vec<(_, Vec<T>)> =
        windows.map(|(centre, spread)| (random.indices(ROWS, bins), random.near(ROWS * width, centre, spread))).into();
    let (indices, values) = inputs[2].clone();
    let nearly_negated = |&value| from_bits::<T>(bits(value) & !1 ^ 1 << (8 * size_of::<T>() - 1));
    inputs.push((indices.repeat(2), values.iter().copied().chain(values.iter().map(nearly_negated)).collect()));
    // The input after this one finds the planes as a failed trial has left them.
    inputs.insert(1, random.cancelling(ROWS, bins, width));
    inputs
}

fn check<T: Value, R: Value>(bins: usize, width: usize, onto: bool) {
    let (engine, options, mut random) = (Engine::from(FULL.clone()), BANDED.width(width), Random(width as u64));
    for (number, (indices, values)) in inputs::<T>(&mut random, bins, width).into_iter().enumerate() {
        let initial: Vec<R> =
            if number % 2 == 0 { random.ordinary(bins * width) } else { random.anywhere(bins * width) };
        let problem = Problem { initial: onto.then_some(&initial[..]), ..Problem::new(&indices, &values, bins) };
        let found = if onto {
            engine.scatter_onto(&indices, &values, &initial, &options)
        } else {
            engine.scatter(&indices, &values, bins, &options)
        };
        let context = format!("input {number} of {} into {bins} {options:?}", T::DTYPE);
        assert_same_bits(&found.unwrap().values, &problem.sums(), &context);
    }
}

#[test]
fn cells_that_workgroup_memory_holds_wholly_or_in_part() {
    check::<f32, f32>(300, 1, false);
    check::<f32, f32>(7001, 3, true);
    check::<f16, f16>(5000, 5, true);
    check::<bf16, f32>(20_001, 1, false);
}

#[test]
fn cells_past_workgroup_memory() {
    check::<f32, f64>(20_000, 4, false);
    check::<bf16, bf16>(30_001, 3, false);
}

#[test]
fn values_of_two_words() {
    check::<f64, f64>(300, 1, true);
    check::<f64, f64>(5000, 3, false);
}

#[test]
fn a_word_holds_the_largest_terms_of_every_row() {
    const ROWS: usize = 1 << 22;
    let (engine, indices) = (Engine::from(FULL.clone()), vec![1_u32; ROWS]);
    for bins in [2, 100_000] {
        let single = -(2_f32.next_down());
        let sums = engine.scatter::<f32>(&indices, &vec![single; ROWS], bins, &BANDED).unwrap().values;
        assert_eq!(sums[..2], [0.0, single * ROWS as f32]);
    }
    for double in [2_f64.next_down(), -1_f64.next_up()] {
        let sums = engine.scatter::<f64>(&indices, &vec![double; ROWS], 2, &BANDED).unwrap().values;
        assert_eq!(sums, [0.0, double * ROWS as f64]);
    }
}

#[test]
fn stray_indices_are_counted_once_whichever_route_finishes() {
    let (gpu, bins) = (&*FULL, 9001);
    let mut indices = Random(1).indices(ROWS, bins);
    (indices[17], indices[4000], indices[ROWS - 1]) = (bins as u32, u32::MAX, 1 << 20);
    let scatter = Scatter::new(gpu, &BANDED.width(2)).unwrap();
    for last_column in [1.0, f32::NAN] {
        let buffers =
            [gpu.upload(&indices), gpu.upload(&[1.0, last_column].repeat(ROWS)), gpu.upload(&vec![0_f32; 2 * bins])];
        let [indices, values, sums] = &buffers.map(Result::unwrap);
        let (indices, values) = (Span::of::<u32>(indices, ROWS), Span::of::<f32>(values, 2 * ROWS));
        let sums = Span::of::<f32>(sums, 2 * bins);
        submit(gpu, |encoder| {
            scatter.record_clear_status(encoder);
            scatter.record(encoder, indices, values, Output::overwrite(sums)).unwrap();
        });
        let refusal = scatter.status();
        assert!(matches!(refusal, Err(Error::IndexOutOfRange { count: 3, position: 17, .. })), "{refusal:?}");
        assert_eq!(gpu.download::<f32>(sums).unwrap().iter().step_by(2).sum::<f32>(), (ROWS - 3) as f32);
    }
}

#[test]
fn a_job_that_the_probe_declines_is_left_whole_to_the_standby() {
    let mut indices = vec![7_u32; 1 << 24];
    indices[1000] = 10_000;
    let (engine, options) = (Engine::from(FULL.clone()), Options::new().out_of_range(OutOfRange::Drop));
    let outcome = engine.scatter::<f32>(&indices, &vec![1_f32; indices.len()], 10_000, &options).unwrap();
    assert_eq!((outcome.values[7], outcome.status.dropped()), ((indices.len() - 1) as f32, 1));
}

#[test]
fn rows_past_a_count_on_the_gpu_are_left_out_by_the_standby_too() {
    let (gpu, bins, counted) = (&*FULL, 9001, ROWS / 3);
    let scatter = Scatter::new(gpu, &BANDED).unwrap();
    let (indices, whole_range) = Random(1).cancelling::<f32>(ROWS, bins, 1);
    for values in [Random(2).ordinary(ROWS), whole_range] {
        let buffers =
            [gpu.upload(&indices), gpu.upload(&values), gpu.upload(&vec![1_f32; bins]), gpu.upload(&[counted as u32])];
        let [index_buffer, value_buffer, sums, count] = &buffers.map(Result::unwrap);
        let (some, sums) = (Span::of::<u32>(index_buffer, ROWS).counted_by(count, 0), Span::of::<f32>(sums, bins));
        let all = Span::of::<f32>(value_buffer, ROWS);
        submit(gpu, |encoder| scatter.record(encoder, some, all, Output::overwrite(sums)).unwrap());
        let expected = Problem::new(&indices[..counted], &values[..counted], bins).sums();
        assert_same_bits::<f32>(&gpu.download(sums).unwrap(), &expected, "counted rows");
    }
}
