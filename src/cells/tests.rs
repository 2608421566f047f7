//! The shaders in every back end's language. tests/cells runs them.

use super::stages::Sorter;
use super::{Domain, Grid};
use crate::gpu::translate::translate_everywhere;
use crate::{Dtype, Gpu, Span};

#[test]
fn every_shader_validates_and_translates() {
    let gpu = Gpu::shared().expect("the tests need a GPU adapter; scripts/test installs a software one");
    let (sorter, buffer) = (Sorter::new(&gpu, 1, 1).unwrap(), gpu.storage("", 24).unwrap());
    let mut stages = sorter.sorting(1);
    let domains = [Domain::periodic(&[0.3, 1e36]), Domain::open(&[1e-36, 5.0, 9.0]).origin(&[0.0, -0.1, 1e5])];
    for (domain, shape) in domains.iter().zip([&[1, 7][..], &[2, 3, 1 << 20]]) {
        let grid = Grid::new(domain, shape).unwrap();
        for dtype in [Dtype::F32, Dtype::F64] {
            stages.extend(sorter.locating(&grid, (Span::new(&buffer, dtype, 3), 3), 1, &buffer));
        }
        let helper = grid.wgsl("near", 0, 2);
        translate_everywhere(&(helper + include_str!("../../tests/cells/visit.wgsl")), false);
    }
    for stage in stages {
        assert!(translate_everywhere(&stage.source.text(), false) <= 16 << 10);
    }
}
