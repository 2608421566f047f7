//! The WGSL that visits neighbours, in a user's shader.

use accrue::cells::{CellList, Grid};
use accrue::{Gpu, Span, wgpu};

use crate::oracle::Space;
use crate::support::data::Random;
use crate::support::devices::levels;

const PARTICLES: usize = 256;

/// Each pair as often as the shader met it from its lower id, and from its higher one.
fn visits(gpu: &Gpu, grid: &Grid, positions: &[f64]) -> [Vec<[u32; 2]>; 2] {
    let dimensions = grid.shape().len();
    let stride = dimensions.next_power_of_two();
    let padded = |position: &[f64]| (0..stride).map(|axis| position[axis % dimensions] as f32).collect::<Vec<_>>();
    let positions = gpu.upload(&positions.chunks(dimensions).flat_map(padded).collect::<Vec<_>>()).unwrap();
    let met = gpu.upload(&vec![0_u32; PARTICLES * PARTICLES]).unwrap();
    let list = CellList::new(gpu, grid, PARTICLES).unwrap();

    let device = gpu.device();
    let source = wgpu::ShaderSource::Wgsl((list.wgsl("near", 0, 2) + include_str!("visit.wgsl")).into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let buffers = [&positions, &met, list.offsets(), list.ids()];
    let entries = [0, 1, 2, 3]
        .map(|binding| wgpu::BindGroupEntry { binding, resource: buffers[binding as usize].as_entire_binding() });
    let layout = pipeline.get_bind_group_layout(0);
    let buffers =
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &layout, entries: &entries });

    let mut encoder = device.create_command_encoder(&Default::default());
    list.record(&mut encoder, Span::of::<f32>(&positions, stride * PARTICLES), stride).unwrap();
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &buffers, &[]);
    pass.dispatch_workgroups(PARTICLES as u32 / 64, 1, 1);
    drop(pass);
    gpu.queue().submit([encoder.finish()]);

    let met: Vec<u32> = gpu.download(Span::of::<u32>(&met, PARTICLES * PARTICLES)).unwrap();
    assert!((0..PARTICLES).all(|i| met[i * PARTICLES + i] & 0xffff == 1), "a particle meets itself once");
    assert!((0..PARTICLES).all(|i| met[i * PARTICLES + i] >> 16 == 1), "a particle is once in its cell");
    let pairs = (0..PARTICLES).flat_map(|i| (i + 1..PARTICLES).map(move |j| (i, j)));
    [[PARTICLES, 1], [1, PARTICLES]].map(|[a, b]| {
        pairs.clone().flat_map(|(i, j)| vec![[i as u32, j as u32]; met[i * a + j * b] as usize]).collect()
    })
}

#[test]
fn a_shader_meets_each_neighbour_once() {
    let mut random = Random(9);
    let centred = Space { origin: vec![-2.5, -3.0, 0.3], ..Space::new(&[5.0, 6.0, 4.0], false) };
    let spaces = [
        (Space::new(&[5.0, 4.5, 6.0], true), 1.0),
        (Space::new(&[1.5, 2.0, 3.0], true), 1.0),
        (Space::new(&[9.0, 2.5], true), 1.0),
        (Space { periodic: vec![false, true, false], ..centred }, 1.0),
        // All in one cell.
        (Space::new(&[8.0; 3], false), 0.04),
    ];
    for (space, spread) in spaces {
        // On multiples of 1/32, f32 measures distances without error.
        let positions: Vec<_> =
            space.sprinkle(&mut random, PARTICLES).iter().map(|x| (x * spread * 32.0).round() / 32.0).collect();
        let expected = space.pairs(&positions, 1.0);
        assert!(expected.len() > 100);
        let grid = Grid::for_cutoff(&space.domain(), 1.0, PARTICLES).unwrap();
        for (level, gpu) in levels() {
            assert!(visits(gpu, &grid, &positions).iter().all(|found| *found == expected), "{level}: {space:?}");
        }
    }
}
