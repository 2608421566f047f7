//! From wgpu's description of a device to the planners'.

use wgpu::{DeviceType, Features};

use crate::plan::Capabilities;

pub(super) fn of(device: &wgpu::Device) -> Capabilities {
    let (limits, features) = (device.limits(), device.features());
    let kind = device.adapter_info().device_type;
    Capabilities {
        threads: limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x),
        workgroup_bytes: limits.max_compute_workgroup_storage_size,
        groups: limits.max_compute_workgroups_per_dimension,
        storage_buffers: limits.max_storage_buffers_per_shader_stage,
        binding: limits.max_storage_buffer_binding_size.min(limits.max_buffer_size),
        alignment: limits.min_storage_buffer_offset_alignment.into(),
        uniform_alignment: limits.min_uniform_buffer_offset_alignment.into(),
        int64: features.contains(Features::SHADER_INT64),
        int64_atomics: features.contains(Features::SHADER_INT64 | Features::SHADER_INT64_ATOMIC_ALL_OPS),
        exact_products: false,
        float_atomics: features.contains(Features::SHADER_FLOAT32_ATOMIC),
        discrete: kind == DeviceType::DiscreteGpu,
        multiprocessors: match kind {
            DeviceType::Cpu => 4,
            DeviceType::IntegratedGpu => 32,
            _ => Capabilities::WEBGPU.multiprocessors,
        },
    }
    .usable()
}
