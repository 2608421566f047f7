//! Sums inside a user's own shader.

use accrue::{DropIn, DropInOptions, Error, Fixed, Method, wgpu};

use crate::buffers::submit;
use crate::support::assert_same_bits;
use crate::support::data::Random;
use crate::support::devices::{CORE, levels};
use crate::support::oracle::Problem;
use crate::user_shader::{ADD, ADD_BITS, ADD_IN_WORKGROUP, INPUTS, add, bind, module, read, read_in_shader, run};

#[test]
fn exact_covers_the_whole_range() {
    let (indices, values) = Random(1).cancelling::<f32>(20_000, 500, 1);
    for (level, gpu) in levels() {
        let heat = DropIn::new(gpu, 500, &DropInOptions::new()).unwrap();
        add(gpu, &heat, ADD_BITS, &indices, &values);
        assert_same_bits::<f32>(&read(gpu, &heat, 500), &Problem::new(&indices, &values, 500).sums(), level);
        assert_same_bits::<f64>(&read(gpu, &heat, 500), &Problem::new(&indices, &values, 500).sums(), level);
        heat.status().unwrap();
    }
}

#[test]
fn wide_limbs_carry() {
    // The largest term that a limb takes, so that a 64-bit one overflows every 256 adds.
    let values = [[3.999_999_8_f32; 3000], [-3.999_999_5; 3000]].concat();
    let indices = [vec![0; 3000], vec![1; 3000]].concat();
    for (level, gpu) in levels() {
        let heat = DropIn::new(gpu, 2, &DropInOptions::new()).unwrap();
        add(gpu, &heat, ADD, &indices, &values);
        assert_same_bits::<f64>(&read(gpu, &heat, 2), &Problem::new(&indices, &values, 2).sums(), level);
    }
}

#[test]
fn one_shader_serves_every_method() {
    let mut random = Random(2);
    let indices = random.indices(5000, 300);
    let values: Vec<f32> = (0..5000).map(|_| random.below(200) as f32 - 80.0).collect();
    let expected: Vec<f32> = Problem::new(&indices, &values, 300).sums();
    let exact = DropInOptions::new();
    let methods = [Fixed::bits32().step(0.25), Fixed::bits64().bounds(200.0, 5000)].map(Method::Fixed);
    let methods = methods.into_iter().chain([Method::Float, Method::Cas]).map(|method| exact.method(method));
    for options in methods.chain([exact, exact.range(1.0, 200.0), exact.integer(), exact.largest(200.0)]) {
        for (level, gpu) in levels() {
            let (heat, context) = (DropIn::new(gpu, 300, &options).unwrap(), format!("{level} {options:?}"));
            for body in [ADD, ADD_BITS, ADD_IN_WORKGROUP] {
                submit(gpu, |encoder| heat.record_clear(encoder).unwrap());
                add(gpu, &heat, body, &indices, &values);
                assert_same_bits(&read(gpu, &heat, 300), &expected, &context);
                heat.status().unwrap();
            }
            let totals: Vec<f32> = read_in_shader(gpu, &heat, "heat_total(i)", 320);
            assert_same_bits(&totals, &[&expected[..], &[0.0; 20]].concat(), &context);
        }
    }
}

#[test]
fn a_stated_range_saves_memory_and_stays_exact() {
    let mut random = Random(3);
    let (indices, values) = (random.indices(9000, 200), random.near::<f32>(9000, 140, 35));
    let ranged = DropInOptions::new().range(2.0_f32.powi(-22), 2.0_f32.powi(14));
    assert_eq!((ranged.bytes_per_bin().unwrap(), DropInOptions::new().bytes_per_bin().unwrap()), (12, 44));
    for (level, gpu) in levels() {
        let heat = DropIn::new(gpu, 200, &ranged).unwrap();
        add(gpu, &heat, ADD_IN_WORKGROUP, &indices, &values);
        add(gpu, &heat, ADD, &indices, &values);
        let (indices, values) = (indices.repeat(2), values.repeat(2));
        assert_same_bits::<f32>(&read(gpu, &heat, 200), &Problem::new(&indices, &values, 200).sums(), level);
        heat.status().unwrap();
    }
}

#[test]
fn the_small_form_rounds_each_value_to_its_step_and_sums_past_32_bits() {
    let (mut random, step) = (Random(7), 2.0_f64.powi(-22));
    let ties = [0.5, 1.5, -2.5].map(|steps| (steps * step) as f32);
    let mut values =
        [&random.near::<f32>(12_791, 133, 30)[..], &ties, &[1e-40, -0.0, 200.0, -200.0, 0.0, 0.0]].concat();
    values.iter_mut().for_each(|value| *value = value.clamp(-200.0, 200.0));
    // These carry out of the low limb about every twenty adds, in both directions.
    values.extend([199.9, -199.3, 0.1, 150.0].repeat(3200));
    let indices = random.indices(6400, 16);
    let mut steps = [0_i64; 64];
    for (at, &value) in values.iter().enumerate() {
        steps[4 * indices[at / 4] as usize + at % 4] += (f64::from(value) / step).round_ties_even() as i64;
    }
    assert!(steps[0] > 1 << 33 && steps[1] < -1 << 33);
    let expected = steps.map(|steps| steps as f32 * step as f32);

    let by_rows = "let v = 4u * i;
        heat_add_vec4(indices[i], bitcast<vec4<f32>>(vec4(values[v], values[v + 1u], values[v + 2u], values[v + 3u])));";
    let one_by_one = "heat_begin_workgroup(i % 64u, 64u, i / 64u);
        for (var c = 0u; c < 2u; c++) {
            heat_add_bits(4u * indices[i] + c, values[4u * i + c]);
            heat_add_in_workgroup(4u * indices[i] + c + 2u, bitcast<f32>(values[4u * i + c + 2u]));
        }
        heat_end_workgroup(i % 64u, 64u);";
    for ((level, gpu), portable) in levels().into_iter().flat_map(|level| [(level, false), (level, true)]) {
        let heat = DropIn::new(gpu, 64, &DropInOptions::new().largest(200.0).width(4).portable(portable)).unwrap();
        assert_eq!(heat.buffer().size(), 256 + 8 * 64);
        for body in [by_rows, one_by_one] {
            submit(gpu, |encoder| heat.record_clear(encoder).unwrap());
            add(gpu, &heat, body, &indices, &values);
            assert_same_bits(&read(gpu, &heat, 64), &expected, level);
            assert_same_bits(&read_in_shader(gpu, &heat, "heat_total(i)", 64), &expected, level);
            assert_eq!(heat.status().unwrap().step(), Some(step));
        }
    }
}

#[test]
fn vectors_and_several_accumulators_in_one_shader() {
    let mut random = Random(4);
    let (indices, values) = (random.indices(6400, 90), random.ordinary::<f32>(3 * 6400));
    for (level, gpu) in levels() {
        let force = DropIn::new(gpu, 3 * 90, &DropInOptions::new()).unwrap();
        let hits = DropIn::new(gpu, 90, &DropInOptions::new().integer()).unwrap();
        let declarations = force.wgsl("force", 0, 2) + &hits.wgsl("hits", 0, 3) + INPUTS;
        let body = "
            force_add_vec3(indices[i], bitcast<vec3<f32>>(vec3(values[3u * i], values[3u * i + 1u], values[3u * i + 2u])));
            hits_add_i32(indices[i], 0x7fffffff);";
        let buffers = [&gpu.upload(&indices).unwrap(), &gpu.upload(&values).unwrap(), force.buffer(), hits.buffer()];
        run(gpu, &declarations, body, 6400, &buffers);
        assert_same_bits::<f32>(&read(gpu, &force, 270), &Problem::new(&indices, &values, 90).sums(), level);
        assert_same_bits::<i64>(&read(gpu, &hits, 90), &Problem::new(&indices, &[i32::MAX; 6400], 90).sums(), level);
    }
}

#[test]
fn a_shader_reads_vectors() {
    let (indices, values) = ((0..120).collect::<Vec<u32>>(), Random(5).ordinary::<f32>(120));
    let heat = DropIn::new(&CORE, 120, &DropInOptions::new()).unwrap();
    add(&CORE, &heat, ADD, &indices, &values);
    for width in [2, 3, 4] {
        let found: Vec<f32> =
            read_in_shader(&CORE, &heat, &format!("heat_total_vec{width}(i / {width}u)[i % {width}u]"), 128);
        assert_same_bits(&found, &[&values[..], &[0.0; 8]].concat(), &format!("vec{width}"));
    }
    // The number of this row's first cell wraps around to 0.
    assert_eq!(read_in_shader::<f32>(&CORE, &heat, "heat_total_vec4(0x40000000u).x", 64), [0.0; 64]);
}

#[test]
fn integers_past_24_bits_stay_whole_in_a_shader() {
    let add_integers = "if i < arrayLength(&indices) { heat_add_i32(indices[i], i32(values[i])); }";
    for (level, gpu) in levels() {
        let heat = DropIn::new(gpu, 2, &DropInOptions::new().integer()).unwrap();
        add(gpu, &heat, add_integers, &[0, 0, 0, 1, 1], &[i32::MAX, 9, -10, i32::MIN + 3, -2]);
        assert_eq!(
            read_in_shader::<i32>(gpu, &heat, "heat_total_i32(i)", 64)[..3],
            [i32::MAX - 1, i32::MIN + 1, 0],
            "{level}"
        );
        heat.status().unwrap();
        add(gpu, &heat, add_integers, &[1], &[-2]);
        read_in_shader::<i32>(gpu, &heat, "heat_total_i32(i)", 64);
        assert!(matches!(heat.status(), Err(Error::Overflow { position: 1, .. })));
    }
}

#[test]
fn a_portable_accumulator_suits_wgsl_written_out_in_advance() {
    let (indices, values) = Random(6).cancelling::<f32>(640, 50, 1);
    let options = DropInOptions::new().portable(true);
    for (level, gpu) in levels() {
        let heat = DropIn::new(gpu, 50, &options).unwrap();
        let buffers = [&gpu.upload(&indices).unwrap(), &gpu.upload(&values).unwrap(), heat.buffer()];
        run(gpu, &(options.wgsl("heat", 0, 2).unwrap() + INPUTS), ADD_BITS, 640, &buffers);
        assert_same_bits::<f32>(&read(gpu, &heat, 50), &Problem::new(&indices, &values, 50).sums(), level);
    }
}

#[test]
fn a_fragment_shader_adds() {
    for (level, gpu) in levels() {
        let heat = DropIn::new(gpu, 16, &DropInOptions::new()).unwrap();
        let source = heat.wgsl("heat", 0, 0)
            + "@vertex fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4<f32> {
                return vec4(f32(corner & 1u) * 4.0 - 1.0, f32(corner & 2u) * 2.0 - 1.0, 0.0, 1.0);
            }
            @fragment fn shade(@builtin(position) pixel: vec4<f32>) -> @location(0) vec4<f32> {
                heat_add(u32(pixel.x), select(pixel.x, 1e30 * (pixel.y - 1.0), pixel.y < 2.0));
                return vec4(0.0);
            }";
        let (module, format) = (module(gpu, &source), wgpu::TextureFormat::Rgba8Unorm);
        let (entry_point, options) = (None, wgpu::PipelineCompilationOptions::default);
        let pipeline = gpu.device().create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState { module: &module, entry_point, compilation_options: options(), buffers: &[] },
            fragment: Some(wgpu::FragmentState {
                module: &module,
                entry_point,
                compilation_options: options(),
                targets: &[Some(format.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let screen = gpu.device().create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: 16, height: 12, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        let view = &screen.create_view(&Default::default());
        submit(gpu, |encoder| {
            let screen = wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            };
            let descriptor = wgpu::RenderPassDescriptor { color_attachments: &[Some(screen)], ..Default::default() };
            let mut pass = encoder.begin_render_pass(&descriptor);
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &bind(gpu, &pipeline.get_bind_group_layout(0), &[heat.buffer()]), &[]);
            pass.draw(0..3, 0..1);
        });
        // The first two rows cancel, and each of the other ten adds its column's centre.
        let expected: Vec<f32> = (0..16).map(|column| 10.0 * (column as f32 + 0.5)).collect();
        assert_same_bits(&read(gpu, &heat, 16), &expected, level);
    }
}
