//! A GPU, with all that is kept for it.

use std::ffi::c_int;
use std::sync::OnceLock;

use accrue_core::Result;
use accrue_plan::plan::Capabilities;

use crate::driver::Context;
use crate::faults::{Fault, Mailbox};
use crate::kernels::Kernels;
use crate::nvrtc::Nvrtc;
use crate::support::{self, Support};

/// Blocks of a support kernel that fill a multiprocessor.
const RESIDENT_BLOCKS: u32 = 8;

const MULTIPROCESSOR_COUNT: c_int = 16;
const COMPUTE_CAPABILITY: [c_int; 2] = [75, 76];
const MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: c_int = 97;

/// What the planners may ask of a CUDA GPU with this much shared memory for a block.
pub fn capabilities(workgroup_bytes: u32, multiprocessors: u32) -> Capabilities {
    let device = Capabilities {
        threads: 1024,
        workgroup_bytes,
        groups: 65_535,
        storage_buffers: 64,
        binding: u64::MAX,
        alignment: 32,
        uniform_alignment: 32,
        int64: true,
        int64_atomics: true,
        float_atomics: true,
        exact_products: true,
        discrete: true,
        multiprocessors,
    };
    device.usable()
}

/// A GPU in its primary context, which is also that of CUDA's runtime. Any number of threads may use it.
pub struct Device {
    pub(crate) context: Context,
    pub(crate) capabilities: Capabilities,
    pub(crate) kernels: Kernels,
    pub(crate) mailbox: Mailbox,
    support: OnceLock<Support>,
}

impl Device {
    /// The GPU that CUDA gives this number.
    pub fn open(ordinal: i32, nvrtc: Nvrtc) -> Result<Self> {
        let context = Context::of(ordinal)?;
        let [major, minor] = COMPUTE_CAPABILITY.map(|part| context.attribute(part));
        let kernels = Kernels::new(context, 10 * major? + minor?, nvrtc);
        Ok(Self {
            context,
            capabilities: capabilities(
                context.attribute(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?,
                context.attribute(MULTIPROCESSOR_COUNT)?,
            ),
            mailbox: Mailbox::new(&context)?,
            support: OnceLock::new(),
            kernels,
        })
    }

    /// The fault with which a kernel has failed a stream of this device, if one has so far.
    pub fn fault(&self) -> Option<Fault> {
        self.mailbox.fault()
    }

    pub(crate) fn support(&self) -> Result<&Support> {
        match self.support.get() {
            Some(support) => Ok(support),
            None => Support::load(&self.kernels).map(|loaded| self.support.get_or_init(|| loaded)),
        }
    }

    /// Runs `work`. The first time, the support kernels are compiled meanwhile.
    pub(crate) fn beside_support<T>(&self, work: impl FnOnce() -> T) -> T {
        if self.support.get().is_some() {
            return work();
        }
        std::thread::scope(|scope| {
            // An error comes again when they are needed.
            scope.spawn(|| self.support().is_ok());
            work()
        })
    }

    /// The grid of a support kernel whose threads share `items`.
    pub(crate) fn grid_for(&self, items: u64) -> [u32; 3] {
        let resident = RESIDENT_BLOCKS * self.capabilities.multiprocessors;
        [items.div_ceil(support::THREADS.into()).clamp(1, resident.into()) as u32, 1, 1]
    }
}
