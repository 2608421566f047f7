//! What the host does with a drop-in accumulator beyond adding and reading it whole.

use accrue::{
    Append, DropIn, DropInOptions, Engine, Error, Fixed, Gpu, Method, Op, Options, OutOfRange, Output, Span, State,
    Status, wgpu,
};

use crate::buffers::submit;
use crate::support::assert_same_bits;
use crate::support::data::Random;
use crate::support::devices::{CORE, TINY, levels};
use crate::support::oracle::Problem;
use crate::user_shader::{ADD, ADD_BITS, ADD_IN_WORKGROUP, add, read, read_in_shader, run};

const EXACT: DropInOptions = DropInOptions::new();

fn state_of(indices: &[u32], values: &[f32], bins: usize, options: Options) -> State {
    let mut total = Engine::cpu().accumulator::<f32>(bins, &options).unwrap();
    total.add(indices, values).unwrap();
    total.state().unwrap()
}

fn words(gpu: &Gpu, buffer: &wgpu::Buffer, len: usize) -> Vec<u32> {
    gpu.download(Span::of::<u32>(buffer, len)).unwrap()
}

#[test]
fn minima_and_maxima_are_those_of_a_scatter() {
    let (gpu, mut random) = (&*CORE, Random(1));
    let (indices, mut values) = (random.indices(2000, 120), random.ordinary::<f32>(2000));
    values[7] = f32::NAN;
    for (op, empty) in [(Op::Min, f32::INFINITY), (Op::Max, f32::NEG_INFINITY)] {
        let expected = Problem::new(&indices, &values, 128).extremes(op, empty).0;
        let best = DropIn::new(gpu, 128, &EXACT.op(op)).unwrap();
        for body in [ADD_BITS, ADD_IN_WORKGROUP] {
            submit(gpu, |encoder| best.record_clear(encoder).unwrap());
            add(gpu, &best, body, &indices, &values);
            assert_same_bits::<f32>(&read(gpu, &best, 128), &expected, body);
        }
        assert_same_bits::<f32>(&read_in_shader(gpu, &best, "heat_total_bits(i)", 128), &expected, "in a shader");
    }
    let largest = DropIn::new(gpu, 1, &EXACT.op(Op::Max)).unwrap();
    run(gpu, &EXACT.op(Op::Min).wgsl("least", 0, 0).unwrap(), "least_add(0u, 1.0);", 1, &[largest.buffer()]);
    assert!(matches!(largest.status(), Err(Error::LayoutMismatch)));
    assert!(
        DropIn::new(gpu, 1, &EXACT.op(Op::Mean)).is_err() && DropIn::new(gpu, 1, &EXACT.integer().op(Op::Min)).is_err()
    );
}

#[test]
fn a_resized_accumulator_suits_the_old_text_and_is_read_in_parts() {
    for (level, gpu) in levels() {
        let mut heat = DropIn::new(gpu, 3, &EXACT).unwrap();
        let text = heat.wgsl_without_binding("heat")
            + "@group(0) @binding(0) var<storage, read_write> heat_buffer: heat_Buffer;";
        assert!(heat.resize(usize::MAX).is_err());
        heat.resize(640).unwrap();
        run(gpu, &text, "heat_add(i, f32(i)); heat_add(i, 0.5);", 640, &[heat.buffer()]);
        let part = gpu.upload(&[0.0_f32; 3]).unwrap();
        let part = Span::of::<f32>(&part, 3);
        submit(gpu, |encoder| {
            heat.record_read_from(encoder, 637, Output::overwrite(part)).unwrap();
            heat.record_read_from(encoder, 1, Output::onto(part)).unwrap();
            assert!(heat.record_read_from(encoder, 638, Output::overwrite(part)).is_err());
        });
        assert_eq!(gpu.download::<f32>(part).unwrap(), [639.0, 641.0, 643.0], "{level}");
        heat.status().unwrap();
    }
}

#[test]
fn states_go_both_ways_with_the_bits_of_one_run() {
    let mut random = Random(2);
    let (indices, values) = (random.indices(3000, 50), random.ordinary::<f32>(3000));
    let fixed = Method::Fixed(Fixed::bits64().step(1e-3));
    let small = Method::Fixed(Fixed::bits64().step(1.0));
    let cases = [
        (EXACT.largest(1e9), Options::new().method(small)),
        (EXACT, Options::new()),
        (EXACT.range(1e-20, 1e20), Options::new()),
        (EXACT.method(fixed), Options::new().method(fixed)),
        (EXACT.op(Op::Min), Options::new().op(Op::Min)),
    ];
    for ((own, options), (level, gpu)) in cases.into_iter().flat_map(|case| levels().map(|level| (case, level))) {
        let expected = Engine::cpu().scatter::<f32>(&indices, &values, 50, &options).unwrap().values;
        let mut heat = DropIn::new(gpu, 50, &own).unwrap();
        add(gpu, &heat, ADD_BITS, &indices[..2000], &values[..2000]);
        heat.merge(&state_of(&indices[2000..], &values[2000..], 50, options)).unwrap();
        assert_same_bits::<f32>(&read(gpu, &heat, 50), &expected, &format!("{level} {own:?}"));

        let mut elsewhere = Engine::cpu().accumulator::<f32>(50, &options).unwrap();
        elsewhere.merge(&State::from_bytes(&heat.state().unwrap().to_bytes()).unwrap()).unwrap();
        assert_same_bits::<f32>(&elsewhere.read().unwrap().values, &expected, &format!("saved, {level} {own:?}"));
    }
}

#[test]
fn a_state_that_the_range_cannot_hold_is_refused_whole() {
    let mut heat = DropIn::new(&CORE, 2, &EXACT.range(0.5, 4.0)).unwrap();
    let mut merge = |value: f32| heat.merge(&state_of(&[0, 1], &[-1.0, value], 2, Options::new()));
    assert!(matches!(merge(1e-20), Err(Error::ValueOutOfRange { .. })));
    assert!(matches!(merge(1e30), Err(Error::ValueOutOfRange { .. })));
    assert!(matches!(merge(f32::INFINITY), Err(Error::NonFinite { .. })));
    merge(100.0).unwrap();
    heat.merge(&state_of(&[0], &[0.5, 0.25], 1, Options::new().width(2))).unwrap();
    assert!(matches!(heat.merge(&state_of(&[0], &[1.0], 3, Options::new())), Err(Error::StateMismatch { .. })));
    assert_eq!(read::<f32>(&CORE, &heat, 2), [-0.5, 100.25]);
}

#[test]
fn small_values_flush_to_zero_and_large_ones_show_in_the_status_buffer() {
    let gpu = &*CORE;
    let heat = DropIn::new(gpu, 1, &EXACT.range(0.5, 4.0).flush_to_zero(true)).unwrap();
    let status =
        || Status::from_words(words(gpu, heat.status_buffer(), 8).try_into().unwrap()).check(OutOfRange::Error);
    add(gpu, &heat, ADD, &[0; 4], &[0.49_f32, -1e-30, 0.5, 3.0]);
    assert_eq!((read::<f32>(gpu, &heat, 1)[0], status().is_ok()), (3.5, true));
    add(gpu, &heat, ADD, &[0], &[4.5_f32]);
    assert!(matches!(status(), Err(Error::ValueOutOfRange { .. })) && heat.state().is_err());
}

#[test]
fn the_range_that_an_error_names_is_the_widest_that_fits() {
    let message = DropIn::new(&TINY, 4000, &EXACT).unwrap_err().to_string();
    assert!(message.contains("at most 2^72 times its smallest"), "{message}");
    let fits = |binades| DropIn::new(&TINY, 4000, &EXACT.range(1.5, 1.5 * 2.0_f32.powi(binades))).is_ok();
    assert!(fits(72) && !fits(73));
}

#[test]
fn an_append_sizes_a_dispatch_over_its_list() {
    let gpu = &*TINY;
    let hits = Append::new(gpu).unwrap();
    let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::INDIRECT | wgpu::BufferUsages::COPY_SRC;
    let buffer =
        gpu.device().create_buffer(&wgpu::BufferDescriptor { label: None, size: 16, usage, mapped_at_creation: false });
    let size = |workgroup_size| {
        let arguments = Span::of::<u32>(&buffer, 3).at_byte(4);
        submit(gpu, |encoder| hits.record_dispatch_size(encoder, workgroup_size, arguments).unwrap());
        words(gpu, &buffer, 4)
    };
    assert_eq!(size(64), [0, 0, 1, 1]);
    run(gpu, &hits.wgsl("hits", 0, 0), "_ = hits_claim(129u);", 640, &[hits.buffer()]);
    // This device allows 40 workgroups along a side.
    assert_eq!((size(64), size(2)), (vec![0, 3, 1, 1], vec![0, 33, 2, 1]));
}

#[test]
fn an_append_fills_its_list_and_counts_the_rest() {
    for (level, gpu) in levels() {
        let hits = Append::new(gpu).unwrap();
        let declarations = hits.wgsl("hits", 0, 0) + "@group(0) @binding(1) var<storage, read_write> list: array<u32>;";
        let body = "let slot = hits_claim(1000u); if slot != hits_NO_SLOT { list[slot] = i + 1u; }";
        for (claims, taken) in [(64_000, 1000), (640, 640)] {
            let list = gpu.upload(&[0_u32; 1100]).unwrap();
            submit(gpu, |encoder| hits.record_clear(encoder));
            run(gpu, &declarations, body, claims, &[hits.buffer(), &list]);
            let found = hits.claims().unwrap();
            assert_eq!((found.taken as usize, found.refused as usize), (taken, claims - taken), "{level}");
            let list: Vec<u32> = gpu.download(Span::of::<u32>(&list, 1100)).unwrap();
            let distinct: std::collections::HashSet<_> =
                list[..taken].iter().filter(|&&claimant| claimant != 0).collect();
            assert!(distinct.len() == taken && list[taken..].iter().all(|&slot| slot == 0), "{level}");
        }
    }
}
