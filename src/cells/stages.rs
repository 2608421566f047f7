//! The dispatches that build a cell list: keys, a stable radix sort of them, and offsets.

use std::sync::Mutex;

use super::Grid;
use super::axis::Axis;
use crate::accumulator::declare_type;
use crate::error::check_limit;
use crate::gpu::{Access, File, Program, Source, binding_alignment, largest_binding, lock, part_of, wgsl, window};
use crate::{Gpu, Result, Span};

const THREADS: u32 = 256;
const KEYS_EACH: u32 = 8;
const TILE: u32 = THREADS * KEYS_EACH;

/// The widest digit whose tallies fit WebGPU's default workgroup memory beside the rest.
const DIGIT_BITS: u32 = 7;

/// `Params` in shaders/cells/params.wgsl, padded to the alignment of a uniform binding.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Params {
    axes: [Axis; 3],
    cells: u32,
    particles: u32,
    tiles: u32,
    shift: u32,
    digits: u32,
    first: u32,
    end: u32,
    skip: u32,
    stride: u32,
    padding: [u32; 19],
}

/// A dispatch, before its parameters are in a buffer. `buffers` are bound from 1 on.
pub(super) struct Stage<'a> {
    label: &'static str,
    pub source: Source,
    params: Params,
    groups: u32,
    buffers: Vec<(Access, wgpu::BufferBinding<'a>)>,
}

fn source(files: &[File]) -> Source {
    let mut source = Source::default();
    source.number("THREADS", THREADS);
    source.number("KEYS_EACH", KEYS_EACH);
    source.number("MOST_DIGITS", 1 << DIGIT_BITS);
    source.include(wgsl!["number/wide", "number/decode", "cells/locate", "cells/params"]);
    source.include(files);
    source
}

fn read(buffer: &wgpu::Buffer) -> (Access, wgpu::BufferBinding<'_>) {
    (Access::Read, buffer.as_entire_buffer_binding())
}

fn write(buffer: &wgpu::Buffer) -> (Access, wgpu::BufferBinding<'_>) {
    (Access::Write, buffer.as_entire_buffer_binding())
}

/// Groups particles by their keys, and owns all the memory for that.
#[derive(Debug)]
pub(super) struct Sorter {
    pub gpu: Gpu,
    cells: u32,
    /// The rounds of the sort go back and forth between the two sides, and end on side 0.
    keys: [wgpu::Buffer; 2],
    pub ids: [wgpu::Buffer; 2],
    table: wgpu::Buffer,
    pub offsets: wgpu::Buffer,
    pub counts: wgpu::Buffer,
    /// The last parameters, which repeat while the number and layout of the particles do.
    uniforms: Mutex<Option<(Vec<Params>, wgpu::Buffer)>>,
}

impl Sorter {
    pub fn new(gpu: &Gpu, cells: u32, particles: u32) -> Result<Self> {
        let most_words = largest_binding(&gpu.device().limits()) / 4;
        check_limit("the number of particles in a cell list on this device", particles.into(), most_words)?;
        check_limit("the number of cells on this device", cells.into(), most_words - 1)?;
        let words = |label, words: u32| gpu.storage(label, 4 * u64::from(words));
        Ok(Self {
            gpu: gpu.clone(),
            cells,
            keys: [words("accrue cell keys", particles)?, words("accrue cell keys", particles)?],
            ids: [words("accrue cell ids", particles)?, words("accrue cell ids", particles)?],
            table: words("accrue cell digits", (particles.div_ceil(TILE) + 1) << DIGIT_BITS)?,
            offsets: words("accrue cell offsets", cells + 1)?,
            counts: words("accrue cell counts", cells)?,
            uniforms: Mutex::default(),
        })
    }

    /// The largest key is `cells` itself, for particles that are in no cell.
    fn key_bits(&self) -> u32 {
        self.cells.ilog2() + 1
    }

    fn rounds(&self) -> u32 {
        self.key_bits().div_ceil(DIGIT_BITS)
    }

    /// Where the sort expects the keys.
    pub fn unsorted_keys(&self) -> &wgpu::Buffer {
        &self.keys[self.rounds() as usize % 2]
    }

    fn params(&self, particles: u32) -> Params {
        Params { cells: self.cells, particles, tiles: particles.div_ceil(TILE), ..bytemuck::Zeroable::zeroed() }
    }

    /// The stages that turn positions into keys: one for each binding's worth of them.
    pub fn locating<'a>(
        &'a self,
        grid: &Grid,
        (positions, stride): (Span<'a>, u64),
        particles: u32,
        status: &'a wgpu::Buffer,
    ) -> Vec<Stage<'a>> {
        let dimensions = grid.domain.dimensions() as u64;
        let mut source = source(wgsl!["cells/keys"]);
        source.number("DIMENSIONS", dimensions as u32);
        declare_type(&mut source, "COORDINATE", positions.dtype);

        let (limits, bytes) = (self.gpu.device().limits(), positions.dtype.bytes());
        let alignment = binding_alignment(&limits);
        let together = (((largest_binding(&limits) - alignment) / bytes - dimensions) / stride + 1) as u32;
        let stage = |first: u32| {
            let rows = together.min(particles - first);
            let numbers = u64::from(first) * stride..u64::from(first + rows - 1) * stride + dimensions;
            let (chunk, skip) = window(alignment, positions.offset, positions.dtype, numbers);
            let chunk = part_of(positions.buffer, chunk);
            let [skip, stride] = [skip.into(), stride].map(|numbers| (numbers * bytes / 4) as u32);
            Stage {
                label: "cell keys",
                source: source.clone(),
                params: Params { axes: grid.axes, first, end: first + rows, skip, stride, ..self.params(particles) },
                groups: rows.div_ceil(THREADS),
                buffers: vec![(Access::Read, chunk), write(self.unsorted_keys()), write(status)],
            }
        };
        (0..particles).step_by(together as usize).map(stage).collect()
    }

    /// The stages that turn keys into ids, offsets and counts.
    pub fn sorting(&self, particles: u32) -> Vec<Stage<'_>> {
        let Self { keys, ids, table, .. } = self;
        let (rounds, params) = (self.rounds(), self.params(particles));
        let digit_bits = self.key_bits().div_ceil(rounds);
        let stage =
            |label, files, params, groups, buffers| Stage { label, source: source(files), params, groups, buffers };
        let mut stages = Vec::new();
        for round in (0..rounds).filter(|_| particles != 0) {
            let params = Params { shift: round * digit_bits, digits: 1 << digit_bits, ..params };
            let from = (rounds - round) as usize % 2;
            let moved =
                vec![read(table), read(&keys[from]), read(&ids[from]), write(&keys[1 - from]), write(&ids[1 - from])];
            stages.extend([
                stage("cell count", wgsl!["cells/count"], params, params.tiles, vec![read(&keys[from]), write(table)]),
                stage("cell scan", wgsl!["cells/prefix", "cells/scan"], params, params.digits, vec![write(table)]),
                stage("cell move", wgsl!["cells/prefix", "cells/move"], params, params.tiles, moved),
            ]);
        }
        let buffers = vec![read(&keys[0]), write(&self.offsets), write(&self.counts)];
        stages.push(stage("cell offsets", wgsl!["cells/offsets"], params, self.cells / (THREADS - 1) + 1, buffers));
        stages
    }

    /// A buffer that holds `params`. It is never rewritten, since recorded work may still need it.
    fn uniforms(&self, params: Vec<Params>) -> Result<wgpu::Buffer> {
        let mut last = lock(&self.uniforms);
        if let Some((_, buffer)) = last.as_ref().filter(|last| last.0 == params) {
            return Ok(buffer.clone());
        }
        let buffer = self.gpu.storage_with("accrue cell parameters", bytemuck::cast_slice(&params))?;
        *last = Some((params, buffer.clone()));
        Ok(buffer)
    }

    pub fn record(&self, encoder: &mut wgpu::CommandEncoder, stages: Vec<Stage<'_>>) -> Result<()> {
        let uniforms = self.uniforms(stages.iter().map(|stage| stage.params).collect())?;
        let size = size_of::<Params>() as u64;
        let mut dispatches = Vec::new();
        for (Stage { label, source, groups, buffers, .. }, number) in stages.into_iter().zip(0..) {
            let own = part_of(&uniforms, number * size..(number + 1) * size);
            let buffers = [vec![(Access::Uniform, own)], buffers].concat();
            let program = Program { label, source, bindings: (0..).zip(buffers.iter().map(|bound| bound.0)).collect() };
            dispatches.push(self.gpu.bind(&program, [groups, 1], |binding| buffers[binding as usize].1.clone())?);
        }
        self.gpu.record(encoder, &dispatches);
        Ok(())
    }
}
