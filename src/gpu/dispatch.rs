//! Compiling compute pipelines and recording their dispatches.

use std::collections::HashMap;

use super::{Source, lock};
use crate::{Gpu, Result};

/// How a shader declares a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Access {
    Uniform,
    Read,
    Write,
}

/// A compute shader whose entry point is `main`, with the bindings of its group 0.
///
/// It must clear the workgroup memory that it uses, and every loop in it must end.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Program {
    pub label: &'static str,
    pub source: Source,
    pub bindings: Vec<(u32, Access)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Pipeline {
    label: &'static str,
    pipeline: wgpu::ComputePipeline,
    layout: wgpu::BindGroupLayout,
}

pub(super) type Pipelines = HashMap<Program, Pipeline>;

/// A pipeline with its buffers and grid, ready to record.
pub(crate) struct Dispatch {
    pipeline: Pipeline,
    buffers: wgpu::BindGroup,
    grid: [u32; 3],
}

impl Dispatch {
    fn record(&self, pass: &mut wgpu::ComputePass<'_>) {
        pass.set_pipeline(&self.pipeline.pipeline);
        pass.set_bind_group(0, &self.buffers, &[]);
        pass.dispatch_workgroups(self.grid[0], self.grid[1], self.grid[2]);
    }
}

fn layout_entry(&(binding, access): &(u32, Access)) -> wgpu::BindGroupLayoutEntry {
    let ty = match access {
        Access::Uniform => wgpu::BufferBindingType::Uniform,
        _ => wgpu::BufferBindingType::Storage { read_only: access == Access::Read },
    };
    wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
        count: None,
    }
}

fn compile(device: &wgpu::Device, program: &Program) -> Pipeline {
    let label = Some(program.label);
    let source = wgpu::ShaderSource::Wgsl(program.source.text().into());
    let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
    // SAFETY: only the guard against endless loops is left out; bounds checks stay. Each loop in
    // shaders/ runs to a bound, but for the trading of floats, which ends in two turns once an
    // invocation is alone and thins out any crowd. The guard stops drivers from unrolling loops, and
    // made partitioning over twice as slow on an H200.
    let module = unsafe { device.create_shader_module_trusted(wgpu::ShaderModuleDescriptor { label, source }, checks) };
    let entries: Vec<_> = program.bindings.iter().map(layout_entry).collect();
    let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
    let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label,
        bind_group_layouts: &[Some(&layout)],
        immediate_size: 0,
    });
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout: Some(&pipeline_layout),
        module: &module,
        entry_point: Some("main"),
        // Some back ends would clear workgroup memory with a single invocation.
        compilation_options: wgpu::PipelineCompilationOptions {
            zero_initialize_workgroup_memory: false,
            ..Default::default()
        },
        cache: None,
    });
    Pipeline { label: program.label, pipeline, layout }
}

impl Gpu {
    /// The compiled form of `program`, made at its first use.
    pub(crate) fn pipeline(&self, program: &Program) -> Result<Pipeline> {
        if let Some(pipeline) = lock(&self.0.pipelines).get(program) {
            return Ok(pipeline.clone());
        }
        log::debug!("compiling {}", program.label);
        let pipeline = self.checked_now(|| Ok(compile(self.device(), program)))?;
        lock(&self.0.pipelines).insert(program.clone(), pipeline.clone());
        Ok(pipeline)
    }

    /// Binds `program` to the buffer that `buffer_at` gives for each of its binding numbers.
    /// `groups` beyond the device's limit for x are folded into z; `blocks` is the grid's y.
    pub(crate) fn bind<'a>(
        &self,
        program: &Program,
        [groups, blocks]: [u32; 2],
        buffer_at: impl Fn(u32) -> wgpu::BufferBinding<'a>,
    ) -> Result<Dispatch> {
        let pipeline = self.pipeline(program)?;
        let entry = |&(binding, _): &(u32, Access)| wgpu::BindGroupEntry {
            binding,
            resource: wgpu::BindingResource::Buffer(buffer_at(binding)),
        };
        let entries: Vec<_> = program.bindings.iter().map(entry).collect();
        let descriptor =
            wgpu::BindGroupDescriptor { label: Some(program.label), layout: &pipeline.layout, entries: &entries };
        let buffers = self.checked_now(|| Ok(self.device().create_bind_group(&descriptor)))?;
        let layers = groups.div_ceil(self.device().limits().max_compute_workgroups_per_dimension).max(1);
        Ok(Dispatch { pipeline, buffers, grid: [groups.div_ceil(layers), blocks, layers] })
    }

    /// Records `dispatches` in order: in one pass, or in one each while a stopwatch times them.
    pub(crate) fn record(&self, encoder: &mut wgpu::CommandEncoder, dispatches: &[Dispatch]) {
        let mut stage_log = lock(&self.0.stage_log);
        let together = if stage_log.is_some() { 1 } else { usize::MAX };
        for dispatches in dispatches.chunks(together) {
            let timestamp_writes = stage_log.as_mut().and_then(|log| log.next(dispatches[0].pipeline.label));
            let mut pass =
                encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("accrue"), timestamp_writes });
            dispatches.iter().for_each(|dispatch| dispatch.record(&mut pass));
        }
    }
}
