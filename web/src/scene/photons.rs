//! The scene's input, made on the GPU: a bin and an energy for each photon.

use accrue::wgpu::{self, BufferUsages};
use accrue::{Gpu, Span};

/// The grid grows with the photons, so that each bin always has several terms to round.
const SIZES: [(u32, [u32; 2]); 9] = [
    (16, [80, 60]),
    (17, [112, 84]),
    (18, [160, 120]),
    (19, [208, 156]),
    (20, [288, 216]),
    (21, [400, 300]),
    (22, [512, 384]),
    (23, [560, 420]),
    (24, [640, 480]),
];

/// Red, green and blue each have a bin.
pub const COLOURS: usize = 3;

const WORKGROUP: u32 = 256;

pub fn pipeline(gpu: &Gpu) -> wgpu::ComputePipeline {
    let module = gpu.device().create_shader_module(wgpu::include_wgsl!("photons.wgsl"));
    gpu.device().create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some("photons"),
        layout: None,
        module: &module,
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    })
}

/// The buffers for 2^`bits` photons and for the grid that they fall on.
pub struct Photons {
    pub bits: u32,
    pub size: [u32; 2],
    gpu: Gpu,
    pipeline: wgpu::ComputePipeline,
    bindings: wgpu::BindGroup,
    /// The frame's parameters, the bins, the energies and the totals.
    buffers: [wgpu::Buffer; 4],
}

impl Photons {
    /// None if the scene has no grid for so many.
    pub fn new(gpu: &Gpu, pipeline: &wgpu::ComputePipeline, bits: u32) -> Option<Self> {
        let (_, size) = SIZES.into_iter().find(|(own, _)| *own == bits)?;
        let buffers = [8, 1 << bits, 1 << bits, size[0] * size[1] * COLOURS as u32].map(|words| {
            gpu.device().create_buffer(&wgpu::BufferDescriptor {
                label: Some("scene"),
                size: 4 * u64::from(words),
                usage: BufferUsages::STORAGE | BufferUsages::UNIFORM | BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
                mapped_at_creation: false,
            })
        });
        let entry =
            |binding: u32| wgpu::BindGroupEntry { binding, resource: buffers[binding as usize].as_entire_binding() };
        let bindings = gpu.device().create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("photons"),
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[0, 1, 2].map(entry),
        });
        Some(Self { bits, size, gpu: gpu.clone(), pipeline: pipeline.clone(), bindings, buffers })
    }

    pub fn count(&self) -> usize {
        1 << self.bits
    }

    pub fn bins(&self) -> Span<'_> {
        Span::of::<u32>(&self.buffers[1], self.count())
    }

    pub fn energies(&self) -> Span<'_> {
        Span::of::<f32>(&self.buffers[2], self.count())
    }

    pub fn totals(&self) -> Span<'_> {
        Span::of::<f32>(&self.buffers[3], (self.size[0] * self.size[1]) as usize * COLOURS)
    }

    /// Lists the photons of the frame at `seconds`, shuffled by `order`.
    pub fn trace(&self, seconds: f32, order: u32) {
        let frame = [self.size[0], self.size[1], self.bits, order, seconds.to_bits()];
        self.gpu.queue().write_buffer(&self.buffers[0], 0, bytemuck::cast_slice(&frame));
        let mut encoder = self.gpu.device().create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.dispatch_workgroups(WORKGROUP, (1 << self.bits) / (WORKGROUP * WORKGROUP), 1);
        drop(pass);
        self.gpu.queue().submit([encoder.finish()]);
    }
}

impl Drop for Photons {
    /// A browser would free them only at some later garbage collection.
    fn drop(&mut self) {
        self.buffers.iter().for_each(wgpu::Buffer::destroy);
    }
}
