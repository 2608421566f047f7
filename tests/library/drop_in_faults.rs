//! What a drop-in accumulator refuses, and the faults that it reports.

use accrue::{DropIn, DropInOptions, Error, Fixed, Method, Output, Span, wgpu};

use crate::buffers::submit;
use crate::support::devices::{CORE, TINY};
use crate::user_shader::{ADD, add, read, run};

#[test]
fn a_small_total_past_64_bits_is_reported() {
    let heat = DropIn::new(&CORE, 1, &DropInOptions::new().largest(1.0)).unwrap();
    CORE.queue().write_buffer(heat.buffer(), 256, bytemuck::cast_slice(&[i32::MAX; 2]));
    add(&CORE, &heat, ADD, &[0], &[1.0_f32]);
    assert!(matches!(heat.status(), Err(Error::ValueOutOfRange { .. })));
}

#[test]
fn a_flat_buffer_notes_each_fault_where_the_host_looks() {
    let options = DropInOptions::new().largest(8.0).portable(true);
    let fault = |text: DropInOptions, body| {
        let heat = DropIn::new(&CORE, 12, &options).unwrap();
        run(&CORE, &text.wgsl("heat", 0, 0).unwrap(), body, 64, &[heat.buffer()]);
        heat.status().unwrap_err()
    };
    let too_large = fault(options, "heat_add_vec3(2u, vec3(8.0, -8.5, 1.0));");
    assert!(matches!(too_large, Error::ValueOutOfRange { example: Some((2, -8.5)) }));
    assert!(matches!(fault(options, "heat_add_bits(1u, 0x7fc00000u + i);"), Error::NonFinite { .. }));
    assert!(matches!(fault(options, "heat_add(i, 1.0);"), Error::BinOutOfRange { lowest: 12, count: 52 }));
    assert!(matches!(fault(options.largest(9.0), "heat_add(0u, 1.0);"), Error::LayoutMismatch));
    assert!(matches!(fault(options, "heat_begin_workgroup(i, 64u, 0u);"), Error::UnfinishedWorkgroup));
    for body in [
        "heat_add_vec2(0u, vec2(1.0)); heat_add_vec3(0u, vec3(1.0));",
        "_ = heat_total_vec3(0u).xy + heat_total_vec2(0u);",
    ] {
        assert!(matches!(fault(options, body), Error::MixedWidths));
    }
}

#[test]
fn what_does_not_fit_is_reported() {
    let gpu = &*CORE;
    let outcome = |options: DropInOptions, bin: u32, value: f32| {
        let heat = DropIn::new(gpu, 2, &options).unwrap();
        add(gpu, &heat, ADD, &[0, bin, bin, bin], &[2.0, value, value, value]);
        let totals = gpu.upload(&[0.0_f32; 2]).unwrap();
        let totals = Span::of::<f32>(&totals, 2);
        submit(gpu, |encoder| {
            heat.record_read(encoder, Output::overwrite(totals)).unwrap();
            // The next frame must not hide what went wrong in this one.
            heat.record_clear(encoder).unwrap();
        });
        assert_eq!(gpu.download::<f32>(totals).unwrap()[0], 2.0);
        let status = heat.status().map(drop);
        assert_eq!(read::<f32>(gpu, &heat, 2), [0.0; 2]);
        submit(gpu, |encoder| heat.record_clear_status(encoder));
        heat.status().unwrap();
        status
    };
    let (exact, ranged) = (DropInOptions::new(), DropInOptions::new().range(0.5, 4.0));
    assert!(matches!(outcome(ranged, 0, 0.49), Err(Error::ValueOutOfRange { .. })));
    assert!(matches!(outcome(ranged, 0, -4.01), Err(Error::ValueOutOfRange { .. })));
    assert!(matches!(outcome(ranged, 0, f32::NAN), Err(Error::NonFinite { .. })));
    assert!(matches!(outcome(ranged, 1, -4.0), Ok(())));
    assert!(matches!(outcome(exact, 2, 1.0), Err(Error::BinOutOfRange { lowest: 2, count: 3, .. })));
    assert!(matches!(outcome(exact.integer(), 0, 1.5), Err(Error::ValueOutOfRange { .. })));
    let fixed = exact.method(Method::Fixed(Fixed::bits32().step(1e-7)));
    assert!(matches!(outcome(fixed, 1, 100.0), Err(Error::Overflow { position: 1, .. })));
}

#[test]
fn impossible_accumulators_are_refused() {
    let refusal = |len, options: DropInOptions| DropIn::new(&TINY, len, &options).unwrap_err().to_string();
    assert!(refusal(0, DropInOptions::new()).contains("at least one bin"));
    assert!(refusal(2000, DropInOptions::new()).contains("state a range"));
    assert!(refusal(9000, DropInOptions::new().largest(1.0)).contains("maxStorageBufferBindingSize"));
    for largest in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        assert!(refusal(1, DropInOptions::new().largest(largest)).contains("from 1e-25 to 1e25"));
    }
    assert!(refusal(1, DropInOptions::new().range(2.0, 1.0)).contains("smallest first"));
    assert!(refusal(1, DropInOptions::new().method(Method::Fixed(Fixed::bits32()))).contains("a step or bounds"));
}

#[test]
fn a_shader_for_another_layout_is_a_fault() {
    let gpu = &*CORE;
    let (whole, ranged) = (DropInOptions::new(), DropInOptions::new().range(0.5, 8.0));
    let stepped = |step| DropInOptions::new().method(Method::Fixed(Fixed::bits32().step(step)));
    for (written_for, bound_to) in [(whole, ranged), (stepped(0.5), stepped(0.25)), (whole.integer(), stepped(1.0))] {
        let heat = DropIn::new(gpu, 100, &bound_to).unwrap();
        submit(gpu, |encoder| heat.record_clear_status(encoder));
        run(gpu, &written_for.wgsl("heat", 0, 0).unwrap(), "heat_add(i % 2u, 1.0);", 64, &[heat.buffer()]);
        assert!(matches!(heat.status(), Err(Error::LayoutMismatch)));
    }
}

#[test]
fn portable_text_and_a_resized_accumulator_give_the_sums_or_a_fault() {
    let (options, features) = (DropInOptions::new(), crate::support::devices::FULL.device().features());
    let limits = wgpu::Limits { max_storage_buffer_binding_size: 64 << 10, ..Default::default() };
    let gpu = &crate::support::devices::open(features, limits);
    // With 64-bit atomics the first has wide limbs, which the second has no room for.
    let [small, large] = [100, 1200].map(|len| DropIn::new(gpu, len, &options).unwrap());
    for (text, heat, len) in
        [(small.wgsl("heat", 0, 0), &large, 1200), (options.wgsl("heat", 0, 0).unwrap(), &small, 100)]
    {
        run(gpu, &text, "heat_add(i % 2u, 0.25);", 64, &[heat.buffer()]);
        let sums = read::<f32>(gpu, heat, len);
        match heat.status() {
            Ok(_) => assert_eq!(sums[..3], [8.0, 8.0, 0.0]),
            Err(error) => assert!(matches!(error, Error::LayoutMismatch)),
        }
    }
}

#[test]
fn an_error_names_the_bin_and_the_value() {
    let gpu = &*CORE;
    let heat = DropIn::new(gpu, 10, &DropInOptions::new().range(0.5, 8.0)).unwrap();
    for (value, named) in [(100.5, "(100.5 for bin 7) overflows"), (f32::NAN, "(NaN for bin 7) is NaN")] {
        submit(gpu, |encoder| heat.record_clear_status(encoder));
        add(gpu, &heat, "if i < 2u { heat_add_bits(indices[i], values[i]); }", &[3, 7], &[1.0, value]);
        let message = heat.status().unwrap_err().to_string();
        assert!(message.contains(named), "{message}");
    }
}
