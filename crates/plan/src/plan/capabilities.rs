//! What a planner knows of a device.

use crate::Result;
use crate::error::invalid;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capabilities {
    /// The most invocations in a workgroup, and the most bytes of workgroup memory.
    pub threads: u32,
    pub workgroup_bytes: u32,
    /// The most workgroups along one side of a grid.
    pub groups: u32,
    /// The most storage buffers that a kernel may bind, and the most bytes in each.
    pub storage_buffers: u32,
    pub binding: u64,
    /// What the offset of a storage binding, and of a uniform one, must be a multiple of.
    pub alignment: u64,
    pub uniform_alignment: u64,
    pub int64: bool,
    pub int64_atomics: bool,
    pub float_atomics: bool,
    /// Whether `*` on `f32` is promised to round as IEEE 754 does, subnormals included.
    pub exact_products: bool,
    /// Whether it is a card of its own. Anything else may be a hundred times slower.
    pub discrete: bool,
    /// How many multiprocessors share the workgroups. Only CUDA tells; elsewhere it is a guess.
    pub multiprocessors: u32,
}

impl Capabilities {
    /// WebGPU's default limits, with no optional feature.
    pub const WEBGPU: Self = Self {
        threads: 256,
        workgroup_bytes: 16 << 10,
        groups: 65_535,
        storage_buffers: 8,
        binding: 128 << 20,
        alignment: 256,
        uniform_alignment: 256,
        int64: false,
        int64_atomics: false,
        float_atomics: false,
        exact_products: false,
        discrete: false,
        multiprocessors: 132,
    };

    /// From limits as a device states them to those that plans keep to.
    pub fn usable(self) -> Self {
        Self {
            groups: self.groups.max(1),
            // Word addresses, and counts derived from them, must fit 32 bits.
            binding: self.binding.min(1 << 31) / 16 * 16,
            alignment: self.alignment.max(16),
            uniform_alignment: self.uniform_alignment.max(16),
            ..self
        }
    }

    /// For a job whose kernels come in one size.
    pub fn check_threads(&self, job: &str, threads: u32) -> Result<()> {
        if self.threads < threads {
            return invalid(format!(
                "{job} needs workgroups of {threads} invocations, and this device allows {}; request WebGPU's default \
                 limits or more, or use the CPU",
                self.threads
            ));
        }
        Ok(())
    }

    /// The most bytes of an array in one binding, wherever they start.
    pub fn span_bytes(&self) -> u64 {
        self.binding.saturating_sub(self.alignment)
    }

    /// The most values that one dispatch, or one submission of accrue's own, works through. That
    /// takes a fraction of a second; systems kill work after about two.
    pub fn most_work(&self) -> u64 {
        if self.discrete { 1 << 28 } else { 1 << 26 }
    }
}
