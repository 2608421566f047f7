//! One device for each capability level. With no adapter, the tests fail.

use std::sync::LazyLock;

use accrue::wgpu::{Adapter, Features, Limits};
use accrue::{Engine, Gpu};

static ADAPTER: LazyLock<Adapter> =
    LazyLock::new(|| Gpu::adapter(None).expect("the tests need a GPU adapter; scripts/test installs a software one"));

pub fn open(features: Features, limits: Limits) -> Gpu {
    let gpu = Gpu::request(&ADAPTER, features, limits).unwrap();
    // Closing a device while another test's thread ends can deadlock NVIDIA's driver.
    std::mem::forget(gpu.clone());
    gpu
}

/// All that the adapter has.
pub static FULL: LazyLock<Gpu> = LazyLock::new(|| open(Gpu::features(&ADAPTER), Gpu::limits(&ADAPTER)));

/// No optional feature, and WebGPU's default limits.
pub static CORE: LazyLock<Gpu> = LazyLock::new(|| open(Features::empty(), Limits::default()));

/// As `CORE`, with limits so low that small jobs need chunks, slabs and folded grids.
pub static TINY: LazyLock<Gpu> = LazyLock::new(|| {
    let limits = Limits {
        max_storage_buffer_binding_size: 64 << 10,
        max_buffer_size: 1 << 20,
        max_compute_workgroups_per_dimension: 40,
        ..Limits::default()
    };
    open(Features::empty(), limits)
});

pub fn levels() -> [(&'static str, &'static Gpu); 2] {
    [("full", &FULL), ("core", &CORE)]
}

pub fn engines() -> [(&'static str, Engine); 3] {
    [("cpu", Engine::cpu()), ("full", FULL.clone().into()), ("core", CORE.clone().into())]
}
