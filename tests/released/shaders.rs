//! The names that users' own shaders call.

use accrue::cells::{CellList, Domain, Grid};
use accrue::{Append, DropInOptions, Fixed, Gpu, Method, Op};
use naga::valid::{Capabilities, ValidationFlags, Validator};

fn validate(text: &str) {
    let module = naga::front::wgsl::parse_str(text).unwrap_or_else(|error| panic!("{}", error.emit_to_string(text)));
    let outcome = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module);
    outcome.unwrap_or_else(|error| panic!("{}", error.emit_to_string(text)));
}

#[test]
fn a_shader_written_for_the_release_compiles() {
    let gpu = Gpu::open(None).expect("the tests need a GPU adapter; scripts/test installs a software one");
    let grid = Grid::new(&Domain::periodic(&[9.0; 3]), &[3; 3]).unwrap();
    // The user's text comes first, which it could not if accrue's began with an `enable`.
    let others = [
        include_str!("client.wgsl").to_owned(),
        DropInOptions::new().integer().wgsl("votes", 0, 1).unwrap(),
        Append::new(&gpu).unwrap().wgsl("hits", 0, 2),
        CellList::new(&gpu, &grid, 9).unwrap().wgsl("near", 0, 3),
    ];
    for method in [Method::Exact, Method::Fixed(Fixed::bits64().step(0.5)), Method::Cas] {
        validate(&(others.concat() + &DropInOptions::new().method(method).wgsl("heat", 0, 0).unwrap()));
    }
}

#[test]
fn a_shader_that_declares_the_buffer_itself_compiles() {
    let own = "@group(2) @binding(7) var<storage, read_write> light_buffer: light_Buffer;
        @compute @workgroup_size(1) fn main() { light_add(0u, light_total(1u)); }";
    for op in [Op::Sum, Op::Min, Op::Max] {
        validate(&(DropInOptions::new().op(op).wgsl_without_binding("light").unwrap() + own));
    }
}

/// JavaScript hosts are told to take this file as it is.
#[test]
fn the_file_of_the_append_needs_only_two_constants() {
    let own = "const accrue_CLAIMS_GROUP = 0u; const accrue_CLAIMS_BINDING = 0u;
        @compute @workgroup_size(1) fn main() { let slot: u32 = accrue_claim(9u); }";
    validate(&[own, include_str!("../../shaders/drop_in/append.wgsl")].concat());
}
