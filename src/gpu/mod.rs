//! The device: adapters, shaders, pipelines, memory and timing.

mod adapter;
mod binding;
mod dispatch;
mod errors;
mod memory;
mod source;
mod span;
mod stopwatch;
#[cfg(test)]
pub(crate) mod translate;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(crate) use binding::{binding_alignment, largest_binding, part_of, window};
pub(crate) use dispatch::{Access, Dispatch, Program};
pub(crate) use source::{File, Source, wgsl};
pub use span::Span;
pub use stopwatch::Stopwatch;

/// A wgpu device with its queue and accrue's compiled pipelines. Clones share all three.
///
/// Any device with WebGPU's default limits works. One made with [`Gpu::features`] and [`Gpu::limits`] is faster.
#[derive(Clone, Debug)]
pub struct Gpu(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipelines: Mutex<dispatch::Pipelines>,
    stage_log: Mutex<Option<stopwatch::StageLog>>,
}

impl Gpu {
    /// Shares a device that the caller already has.
    #[cfg_attr(target_arch = "wasm32", allow(clippy::arc_with_non_send_sync))]
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self(Arc::new(Shared {
            device: device.clone(),
            queue: queue.clone(),
            pipelines: Mutex::default(),
            stage_log: Mutex::default(),
        }))
    }

    /// The device.
    pub fn device(&self) -> &wgpu::Device {
        &self.0.device
    }

    /// The device's queue.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.0.queue
    }
}

/// Locks a cache, which stays valid even if a holder panicked.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
