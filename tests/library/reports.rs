//! A fault on the GPU reaches the caller, whatever they clear, read or resize, and even if they never ask.

use accrue::cells::{CellList, Domain, Grid};
use accrue::wgpu::{self, CommandEncoder};
use accrue::{
    BufferAccumulator, DropIn, DropInOptions, Dtype, Engine, Error, Gpu, Options, OutOfRange, Output, Result,
};
use accrue::{Scatter, Span, Value};

use crate::buffers::submit;
use crate::support::devices::{levels, open};
use crate::user_shader::{ADD, add, read, read_in_shader, run};

thread_local! {
    /// wgpu calls back on whichever thread polls, so on a shared device the frame that hears of a fault would vary.
    static GPU: Gpu = open(Default::default(), Default::default());
}

fn gpu() -> Gpu {
    GPU.with(Gpu::clone)
}

struct Numbers(wgpu::Buffer, Dtype, usize);

impl Numbers {
    fn span(&self) -> Span<'_> {
        Span::new(&self.0, self.1, self.2)
    }

    fn output(&self) -> Output<'_> {
        Output::overwrite(self.span())
    }
}

fn numbers<T: Value>(numbers: &[T]) -> Numbers {
    Numbers(gpu().upload(numbers).unwrap(), T::DTYPE, numbers.len())
}

fn add_batch<T: Value>(total: &mut BufferAccumulator, indices: &[u32], values: &[T]) {
    submit(&gpu(), |encoder| total.record_add(encoder, numbers(indices).span(), numbers(values).span()).unwrap());
}

/// The errors of eight frames that never ask for a status. Each frame ends before the next, as a display sees to.
fn errors_of_frames(mut record: impl FnMut(&mut CommandEncoder, usize) -> Result<()>) -> Vec<Error> {
    let mut errors = Vec::new();
    for frame in 0..8 {
        submit(&gpu(), |encoder| errors.extend(record(encoder, frame).err()));
        gpu().device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
    }
    errors
}

#[test]
fn a_status_is_an_error_until_it_is_cleared_and_no_clear_erases_an_unreported_fault() {
    let (scatter, sum) = (Scatter::new(&gpu(), &Options::new()).unwrap(), numbers(&[0.0_f32]));
    submit(&gpu(), |encoder| {
        scatter.record(encoder, numbers(&[0_u32, 3]).span(), numbers(&[1.0_f32, 2.0]).span(), sum.output()).unwrap();
        scatter.record_clear_status(encoder);
    });
    for _ in 0..2 {
        assert!(matches!(scatter.status(), Err(Error::IndexOutOfRange { position: 1, count: 1, .. })));
    }
    submit(&gpu(), |encoder| scatter.record_clear_status(encoder));
    scatter.status().unwrap();
}

#[test]
fn an_accumulator_keeps_a_bad_index_through_a_read_and_a_clear() {
    let (mut total, sum) = (BufferAccumulator::new(&gpu(), Dtype::F32, 1, &Options::new()).unwrap(), numbers(&[0_f32]));
    submit(&gpu(), |encoder| {
        total.record_add(encoder, numbers(&[9_u32]).span(), numbers(&[1.0_f32]).span()).unwrap();
        total.record_read(encoder, sum.output()).unwrap();
        total.record_clear(encoder);
    });
    assert!(matches!(total.status(), Err(Error::IndexOutOfRange { .. })));
    assert!(matches!(total.state(), Err(Error::IndexOutOfRange { .. })));
    submit(&gpu(), |encoder| total.record_clear(encoder));
    assert_eq!(total.state().unwrap().status().dropped(), 0);
}

#[test]
fn a_read_that_overflowed_is_reported_once_whatever_follows() {
    let (mut total, sum) = (BufferAccumulator::new(&gpu(), Dtype::I32, 1, &Options::new()).unwrap(), numbers(&[0_i32]));
    let empty = total.state().unwrap();
    submit(&gpu(), |encoder| {
        for batch in [[i32::MAX, 1], [-5, 0]] {
            total.record_add(encoder, numbers(&[0_u32; 2]).span(), numbers(&batch).span()).unwrap();
            total.record_read(encoder, sum.output()).unwrap();
        }
    });
    total.merge(&empty).unwrap();
    assert!(matches!(total.status(), Err(Error::Overflow { position: 0, .. })));
    total.status().unwrap();
    assert_eq!(gpu().download::<i32>(sum.span()).unwrap(), [i32::MAX - 4]);
}

#[test]
fn a_state_that_dropped_rows_merges_only_where_the_options_drop() {
    let dropping = Options::new().out_of_range(OutOfRange::Drop);
    let mut source = BufferAccumulator::new(&gpu(), Dtype::F32, 1, &dropping).unwrap();
    add_batch(&mut source, &[0, 9], &[1.0_f32, 2.0]);
    let state = source.state().unwrap();
    assert!(BufferAccumulator::new(&gpu(), Dtype::F32, 1, &Options::new()).unwrap().merge(&state).is_err());
    assert!(DropIn::new(&gpu(), 1, &DropInOptions::new()).unwrap().merge(&state).is_err());
    source.merge(&state).unwrap();
    assert_eq!(source.status().unwrap().dropped(), 2);
}

#[test]
fn a_drop_in_keeps_a_bad_bin_through_a_resize() {
    let mut heat = DropIn::new(&gpu(), 1, &DropInOptions::new()).unwrap();
    add(&gpu(), &heat, ADD, &[5], &[1.0_f32]);
    heat.resize(8).unwrap();
    assert!(matches!(heat.status(), Err(Error::BinOutOfRange { lowest: 5, count: 1, .. })));
    heat.resize(9).unwrap();
    heat.status().unwrap();

    let mut heat = DropIn::new(&gpu(), 1, &DropInOptions::new().out_of_range(OutOfRange::Drop)).unwrap();
    add(&gpu(), &heat, ADD, &[5], &[1.0_f32]);
    assert_eq!(heat.status().unwrap().dropped(), 1);
    heat.resize(8).unwrap();
    assert_eq!(heat.status().unwrap().dropped(), 0);
}

#[test]
fn work_on_the_buffer_from_before_a_resize_is_refused() {
    let mut heat = DropIn::new(&gpu(), 1, &DropInOptions::new()).unwrap();
    let old = heat.buffer().clone();
    heat.resize(8).unwrap();
    let scope = gpu().device().push_error_scope(wgpu::ErrorFilter::Validation);
    run(&gpu(), &heat.wgsl("heat", 0, 0), "heat_add(0u, 1.0);", 1, &[&old]);
    assert!(pollster::block_on(scope.pop()).unwrap().to_string().contains("destroyed"));
}

#[test]
fn a_frame_loop_hears_of_a_lost_device() {
    let gpu = open(Default::default(), Default::default());
    let [indices, values, sum] = [0; 3].map(|zero: u32| Numbers(gpu.upload(&[zero]).unwrap(), Dtype::U32, 1));
    let scatter = Scatter::new(&gpu, &Options::new()).unwrap();
    let mut errors = Vec::new();
    for frame in 0..5 {
        submit(&gpu, |encoder| {
            errors.extend(scatter.record(encoder, indices.span(), values.span(), sum.output()).err());
            if frame == 1 {
                gpu.device().destroy();
            }
        });
        // On a lost device, only a poll makes wgpu call back.
        drop(gpu.device().poll(wgpu::PollType::wait_indefinitely()));
    }
    assert!(matches!(errors[..], [Error::DeviceLost, ..]), "{errors:?}");
}

#[test]
fn a_frame_loop_that_never_asks_hears_of_each_fault_once() {
    let (values, sum) = (numbers(&[1.0_f32]), numbers(&[0.0_f32]));
    let index = |frame| numbers(&[u32::from(frame == 1 || frame == 5)]);
    let scatter = Scatter::new(&gpu(), &Options::new()).unwrap();
    let errors = errors_of_frames(|encoder, frame| {
        scatter.record_clear_status(encoder);
        scatter.record(encoder, index(frame).span(), values.span(), sum.output())
    });
    assert!(matches!(errors[..], [Error::IndexOutOfRange { .. }, Error::IndexOutOfRange { .. }]), "{errors:?}");

    let mut total = BufferAccumulator::new(&gpu(), Dtype::F32, 1, &Options::new()).unwrap();
    let errors = errors_of_frames(|encoder, frame| {
        total.record_clear(encoder);
        total.record_add(encoder, index(frame).span(), values.span())?;
        total.record_read(encoder, sum.output())
    });
    assert!(matches!(errors[..], [Error::IndexOutOfRange { .. }, Error::IndexOutOfRange { .. }]), "{errors:?}");

    let list = CellList::new(&gpu(), &Grid::new(&Domain::periodic(&[1.0, 1.0]), &[4, 4]).unwrap(), 1).unwrap();
    let errors = errors_of_frames(|encoder, frame| {
        list.record(encoder, numbers(&[0.5, if frame == 1 { f32::NAN } else { 0.5 }]).span(), 2)
    });
    assert!(matches!(errors[..], [Error::NonFinitePosition { particle: 0, .. }]), "{errors:?}");

    let dropping = Scatter::new(&gpu(), &Options::new().out_of_range(OutOfRange::Drop)).unwrap();
    let record = |encoder: &mut _, frame| dropping.record(encoder, index(frame).span(), values.span(), sum.output());
    assert!(errors_of_frames(record).is_empty());
    assert_eq!(dropping.status().unwrap().dropped(), 2);
}

#[test]
fn a_drop_in_that_is_only_cleared_tells_of_a_value_that_it_refused() {
    let heat = DropIn::new(&gpu(), 1, &DropInOptions::new().range(0.5, 4.0)).unwrap();
    add(&gpu(), &heat, ADD, &[0, 0], &[1.0_f32, 1e20]);
    let errors = errors_of_frames(|encoder, _| heat.record_clear(encoder));
    assert!(matches!(errors[..], [Error::ValueOutOfRange { example: Some((0, _)), .. }]), "{errors:?}");
    assert!(heat.status().is_err());
}

#[test]
fn a_dropped_encoder_is_an_error_and_an_open_one_is_not() {
    let (indices, values, sum) = (numbers(&[0_u32]), numbers(&[1.0_f32]), numbers(&[0.0_f32]));
    let scatter = Scatter::new(&gpu(), &Options::new()).unwrap();
    let mut total = BufferAccumulator::new(&gpu(), Dtype::F32, 1, &Options::new()).unwrap();
    let mut encoder = gpu().device().create_command_encoder(&Default::default());
    scatter.record(&mut encoder, indices.span(), values.span(), sum.output()).unwrap();
    total.record_add(&mut encoder, indices.span(), values.span()).unwrap();
    scatter.status().and(total.status()).unwrap();
    drop(encoder);
    assert!(matches!(scatter.status(), Err(Error::Interrupted)));
    scatter.status().unwrap();
    assert!(matches!((total.status(), total.state()), (Err(Error::Interrupted), Err(Error::Interrupted))));

    // The copy of the status went with the encoder, and that must not silence later ones.
    let bad = numbers(&[1_u32]);
    assert!(
        !errors_of_frames(|encoder, _| scatter.record(encoder, bad.span(), values.span(), sum.output())).is_empty()
    );
}

#[test]
fn adds_in_a_workgroup_all_count_or_are_a_fault() {
    let (begin, add) = ("heat_begin_workgroup(i % 64u, 64u, i / 64u);", "heat_add_in_workgroup(i % 64u, 1.0);");
    let end = "heat_end_workgroup(i % 64u, 64u);";
    for (body, total) in [
        ([begin, add, end, begin, add, end].concat(), Some(4.0)),
        ([add, begin, add, end, add, end].concat(), Some(6.0)),
        ([begin, add].concat(), None),
        ([begin, add, begin, end].concat(), None),
        ([begin, add, "heat_end_workgroup(i, 64u);"].concat(), None),
    ] {
        let heat = DropIn::new(&gpu(), 64, &DropInOptions::new()).unwrap();
        run(&gpu(), &heat.wgsl("heat", 0, 0), &body, 128, &[heat.buffer()]);
        match total {
            Some(total) => assert_eq!((read(&gpu(), &heat, 64), heat.status().is_ok()), (vec![total as f32; 64], true)),
            None => assert!(matches!(heat.status(), Err(Error::UnfinishedWorkgroup)), "{body}"),
        }
        submit(&gpu(), |encoder| heat.record_clear_status(encoder));
        heat.status().unwrap();
    }
}

#[test]
fn vectors_of_two_widths_share_stated_rows_or_are_a_fault() {
    let [four, three] = ["heat_add_vec4(1u, vec4(1.0));", "heat_add_vec3(1u, vec3(2.0));"];
    for (level, gpu) in levels() {
        let outcome = |options: DropInOptions, bodies: &[&str]| {
            let heat = DropIn::new(gpu, 12, &options).unwrap();
            bodies.iter().for_each(|body| run(gpu, &heat.wgsl("heat", 0, 0), body, 64, &[heat.buffer()]));
            heat.status().map(|_| heat)
        };
        let heat = outcome(DropInOptions::new().width(4), &[four, three]).unwrap();
        assert_eq!(read::<f32>(gpu, &heat, 12)[3..9], [0.0, 192.0, 192.0, 192.0, 64.0, 0.0], "{level}");
        assert_eq!(read_in_shader::<f32>(gpu, &heat, "heat_total_vec2(i).x", 64)[..4], [0.0, 192.0, 0.0, 0.0]);
        let mut elsewhere = Engine::cpu().accumulator::<f32>(3, &Options::new().width(4)).unwrap();
        elsewhere.merge(&heat.state().unwrap()).unwrap();

        let misread = "_ = heat_total_vec3(1u);";
        for bodies in [[four, three], [three, four], [four, misread]] {
            assert!(matches!(outcome(DropInOptions::new(), &bodies), Err(Error::MixedWidths)), "{level} {bodies:?}");
        }

        let heat = outcome(DropInOptions::new(), &[four]).unwrap();
        submit(gpu, |encoder| heat.record_clear(encoder).unwrap());
        run(gpu, &heat.wgsl("heat", 0, 0), three, 64, &[heat.buffer()]);
        heat.status().unwrap();
    }
    assert!(DropIn::new(&gpu(), 10, &DropInOptions::new().width(4)).unwrap_err().to_string().contains("whole rows"));
}
