//! Runs a shader as a user would write it, on a drop-in accumulator.

use accrue::wgpu::{self, Buffer};
use accrue::{DropIn, Gpu, Output, Span, Value};

use crate::buffers::submit;

pub const INPUTS: &str = "
    @group(0) @binding(0) var<storage, read> indices: array<u32>;
    @group(0) @binding(1) var<storage, read> values: array<u32>;
";

pub fn module(gpu: &Gpu, source: &str) -> wgpu::ShaderModule {
    let source = wgpu::ShaderSource::Wgsl(source.into());
    gpu.device().create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
}

pub fn bind(gpu: &Gpu, layout: &wgpu::BindGroupLayout, buffers: &[&Buffer]) -> wgpu::BindGroup {
    let entries: Vec<_> = (0..)
        .zip(buffers)
        .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
        .collect();
    gpu.device().create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

/// Runs `body` for `count` invocations `i`, rounded up to workgroups of 64, with `buffers` bound in order.
pub fn run(gpu: &Gpu, declarations: &str, body: &str, count: usize, buffers: &[&Buffer]) {
    let source = format!(
        "{declarations}
        @compute @workgroup_size(64)
        fn main(@builtin(global_invocation_id) id: vec3<u32>) {{ let i = id.x; {body} }}"
    );
    let pipeline = gpu.device().create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &module(gpu, &source),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    submit(gpu, |encoder| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &bind(gpu, &pipeline.get_bind_group_layout(0), buffers), &[]);
        pass.dispatch_workgroups(count.div_ceil(64) as u32, 1, 1);
    });
}

/// Runs `body` for each index, with the accumulator as `heat`.
pub fn add<T: Value>(gpu: &Gpu, heat: &DropIn, body: &str, indices: &[u32], values: &[T]) {
    let buffers = [&gpu.upload(indices).unwrap(), &gpu.upload(values).unwrap(), heat.buffer()];
    run(gpu, &(heat.wgsl("heat", 0, 2) + INPUTS), body, indices.len(), &buffers);
}

pub fn read<R: Value>(gpu: &Gpu, heat: &DropIn, len: usize) -> Vec<R> {
    let totals = gpu.upload(&bytemuck::zeroed_vec::<R>(len)).unwrap();
    let totals = Span::of::<R>(&totals, len);
    submit(gpu, |encoder| heat.record_read(encoder, Output::overwrite(totals)).unwrap());
    gpu.download(totals).unwrap()
}

/// The value of `expression` for each `i` below `len`, which is a multiple of 64.
pub fn read_in_shader<R: Value>(gpu: &Gpu, heat: &DropIn, expression: &str, len: usize) -> Vec<R> {
    let totals = gpu.upload(&vec![u32::MAX; len]).unwrap();
    let declarations = heat.wgsl("heat", 0, 0) + "@group(0) @binding(1) var<storage, read_write> totals: array<u32>;";
    run(gpu, &declarations, &format!("totals[i] = bitcast<u32>({expression});"), len, &[heat.buffer(), &totals]);
    gpu.download(Span::of::<R>(&totals, len)).unwrap()
}

pub const ADD: &str = "if i < arrayLength(&indices) { heat_add(indices[i], bitcast<f32>(values[i])); }";
pub const ADD_BITS: &str = "if i < arrayLength(&indices) { heat_add_bits(indices[i], values[i]); }";
pub const ADD_IN_WORKGROUP: &str = "
    heat_begin_workgroup(i % 64u, 64u, i / 64u);
    if i < arrayLength(&indices) { heat_add_in_workgroup(indices[i], bitcast<f32>(values[i])); }
    heat_end_workgroup(i % 64u, 64u);";
