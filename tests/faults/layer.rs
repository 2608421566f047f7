//! A Vulkan layer that makes the driver below it fail, and tells what it was given. The tests build this file alone,
//! as a shared library.
//!
//! `ACCRUE_TEST_FAULT` names a fault and the submission at which it strikes, counted from 0, as in `drop 2`.
//!
//! | Fault | What happens |
//! |---|---|
//! | `refuse` | This submission and every later call report a lost device |
//! | `lose` | This submission is accepted, and every later call reports a lost device |
//! | `drop` | None of its commands run, and it is reported as completed |
//! | `cut` | Only the first half of its command buffers run, and it is reported as completed |
//!
//! Every function here is called by the Vulkan loader, with the pointers that the Vulkan specification promises.

#![allow(unsafe_op_in_unsafe_fn)]

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_void};
use std::mem::transmute_copy;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};

/// Printed to stderr when the fault strikes.
pub const STRUCK: &str = "layer: the fault struck";

/// Printed to stderr for each submission, before its number of command buffers.
pub const SUBMITTED: &str = "layer: command buffers ";

/// Printed to stderr for each command buffer that writes a timestamp, before its number of dispatches.
pub const TIMED: &str = "layer: timed dispatches ";

const DEVICE_LOST: i32 = -4;

type Pointer = *const c_void;
type Lookup = unsafe extern "C" fn(Pointer, *const c_char) -> Pointer;

/// The start of `VkLayerInstanceCreateInfo` and of `VkLayerDeviceCreateInfo`.
#[repr(C)]
struct Chain {
    kind: u32,
    next: *mut Chain,
    function: u32,
    link: *const Link,
}

/// `VkLayerDeviceLink`. That of an instance begins in the same way.
#[repr(C)]
struct Link {
    next: *const Link,
    instance_lookup: Lookup,
    device_lookup: Lookup,
}

/// `VkSubmitInfo`.
#[repr(C)]
#[derive(Clone, Copy)]
struct Submission {
    head_and_waits: [usize; 5],
    command_buffers: u32,
    commands_and_signals: [usize; 3],
}

/// The functions of the next layer or of the driver. The tests use one driver at a time.
static BELOW: Mutex<BTreeMap<Vec<u8>, usize>> = Mutex::new(BTreeMap::new());
static SUBMISSIONS: AtomicU32 = AtomicU32::new(0);
static LOST: AtomicBool = AtomicBool::new(false);
/// For each open command buffer, whether it writes a timestamp, and its number of dispatches.
static RECORDED: Mutex<BTreeMap<usize, (bool, u32)>> = Mutex::new(BTreeMap::new());

fn remember(name: &CStr, function: Pointer) {
    BELOW.lock().unwrap().insert(name.to_bytes().to_vec(), function as usize);
}

unsafe fn below<Function>(name: &CStr) -> Function {
    transmute_copy(&BELOW.lock().unwrap()[name.to_bytes()])
}

/// Takes this layer's link off the chain of a create info.
unsafe fn take_link<'a>(mut chain: *mut Chain, kind: u32) -> &'a Link {
    while (*chain).kind != kind || (*chain).function != 0 {
        chain = (*chain).next;
    }
    let link = &*(*chain).link;
    (*chain).link = link.next;
    link
}

unsafe extern "C" fn create_instance(info: *mut Chain, allocator: Pointer, instance: *mut Pointer) -> i32 {
    let lookup = take_link(info, 47).instance_lookup;
    remember(c"vkGetInstanceProcAddr", lookup as Pointer);
    let create: unsafe extern "C" fn(*mut Chain, Pointer, *mut Pointer) -> i32 =
        transmute_copy(&lookup(std::ptr::null(), c"vkCreateInstance".as_ptr()));
    let outcome = create(info, allocator, instance);
    if outcome == 0 {
        remember(c"vkCreateDevice", lookup(*instance, c"vkCreateDevice".as_ptr()));
    }
    outcome
}

unsafe extern "C" fn create_device(adapter: Pointer, info: *mut Chain, allocator: Pointer, device: Pointer) -> i32 {
    remember(c"vkGetDeviceProcAddr", take_link(info, 48).device_lookup as Pointer);
    LOST.store(false, SeqCst);
    let create: unsafe extern "C" fn(Pointer, *mut Chain, Pointer, Pointer) -> i32 = below(c"vkCreateDevice");
    create(adapter, info, allocator, device)
}

unsafe extern "C" fn submit(queue: Pointer, count: u32, submissions: *const Submission, fence: u64) -> i32 {
    assert_eq!(count, 1, "wgpu submits one batch at a time");
    let mut submission = *submissions;
    eprintln!("{SUBMITTED}{}", submission.command_buffers);
    let plan = std::env::var("ACCRUE_TEST_FAULT").unwrap_or_default();
    let fault = plan.strip_suffix(&format!(" {}", SUBMISSIONS.fetch_add(1, SeqCst)));
    match fault {
        Some("refuse") => LOST.store(true, SeqCst),
        Some("drop") => submission.command_buffers = 0,
        Some("cut") => submission.command_buffers /= 2,
        _ => {}
    }
    fault.inspect(|_| eprintln!("{STRUCK}"));
    if LOST.swap(LOST.load(SeqCst) || fault == Some("lose"), SeqCst) {
        return DEVICE_LOST;
    }
    below::<unsafe extern "C" fn(Pointer, u32, &Submission, u64) -> i32>(c"vkQueueSubmit")(queue, 1, &submission, fence)
}

unsafe extern "C" fn write_timestamp(commands: usize, stage: u32, queries: u64, query: u32) {
    RECORDED.lock().unwrap().entry(commands).or_default().0 = true;
    below::<unsafe extern "C" fn(usize, u32, u64, u32)>(c"vkCmdWriteTimestamp")(commands, stage, queries, query)
}

unsafe extern "C" fn dispatch(commands: usize, x: u32, y: u32, z: u32) {
    RECORDED.lock().unwrap().entry(commands).or_default().1 += 1;
    below::<unsafe extern "C" fn(usize, u32, u32, u32)>(c"vkCmdDispatch")(commands, x, y, z)
}

unsafe extern "C" fn end_commands(commands: usize) -> i32 {
    if let Some((true, dispatches)) = RECORDED.lock().unwrap().remove(&commands) {
        eprintln!("{TIMED}{dispatches}");
    }
    below::<unsafe extern "C" fn(usize) -> i32>(c"vkEndCommandBuffer")(commands)
}

/// Defines stand-ins that report the loss. They call the driver first, which is still at work on its buffers.
macro_rules! waits {
    ($($name:literal($($argument:ident: $type:ty),*);)*) => {
        fn wait(name: &CStr) -> Option<Pointer> {
            $(if name == $name {
                unsafe extern "C" fn stand_in($($argument: $type),*) -> i32 {
                    let outcome = below::<unsafe extern "C" fn($($type),*) -> i32>($name)($($argument),*);
                    if LOST.load(SeqCst) { DEVICE_LOST } else { outcome }
                }
                return Some(stand_in as Pointer);
            })*
            None
        }
    };
}

waits! {
    c"vkWaitSemaphores"(device: Pointer, info: Pointer, timeout: u64);
    c"vkWaitSemaphoresKHR"(device: Pointer, info: Pointer, timeout: u64);
    c"vkGetSemaphoreCounterValue"(device: Pointer, semaphore: u64, value: Pointer);
    c"vkGetSemaphoreCounterValueKHR"(device: Pointer, semaphore: u64, value: Pointer);
    c"vkWaitForFences"(device: Pointer, count: u32, fences: Pointer, all: u32, timeout: u64);
    c"vkGetFenceStatus"(device: Pointer, fence: u64);
    c"vkQueueWaitIdle"(queue: Pointer);
    c"vkDeviceWaitIdle"(device: Pointer);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn faulty_instance_lookup(instance: Pointer, name: *const c_char) -> Pointer {
    match CStr::from_ptr(name).to_bytes() {
        b"vkGetInstanceProcAddr" => faulty_instance_lookup as Pointer,
        b"vkGetDeviceProcAddr" => faulty_device_lookup as Pointer,
        b"vkCreateInstance" => create_instance as Pointer,
        b"vkCreateDevice" => create_device as Pointer,
        _ if instance.is_null() => std::ptr::null(),
        _ => below::<Lookup>(c"vkGetInstanceProcAddr")(instance, name),
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn faulty_device_lookup(device: Pointer, name: *const c_char) -> Pointer {
    let (theirs, name) = (below::<Lookup>(c"vkGetDeviceProcAddr")(device, name), CStr::from_ptr(name));
    let ours = match name.to_bytes() {
        b"vkGetDeviceProcAddr" => return faulty_device_lookup as Pointer,
        b"vkQueueSubmit" => Some(submit as Pointer),
        b"vkCmdWriteTimestamp" => Some(write_timestamp as Pointer),
        b"vkCmdDispatch" => Some(dispatch as Pointer),
        b"vkEndCommandBuffer" => Some(end_commands as Pointer),
        _ => wait(name),
    };
    ours.filter(|_| !theirs.is_null()).inspect(|_| remember(name, theirs)).unwrap_or(theirs)
}
