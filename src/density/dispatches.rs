//! Lists the steps of a density on a device, and assembles their shaders. It touches no GPU.

use std::ops::Range;

use bytemuck::{bytes_of, cast_slice};

use super::Kernel;
use super::blur::Blur;
use super::ruler::Ruler;
use super::scheme::Scheme;
use super::stencil::GAUSSIAN_TABLE;
use crate::error::check_limit;
use crate::gpu::Access::{Read, Uniform, Write};
use crate::gpu::{Access, File, Program, Source, binding_alignment, largest_binding, wgsl, window};
use crate::{Dtype, Result};

const THREADS: u32 = 256;

/// The most shares, or taps of a blur, in one dispatch: well under a second on an integrated GPU.
const DISPATCH_SHARES: u64 = 1 << 26;
const DISPATCH_TAPS: u64 = 1 << 29;

/// The buffers of a job. The caller brings the first three.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Coordinates,
    Weights,
    Output,
    Tables,
    LeftOut,
    Indices,
    Shares,
    Sums,
    /// A grid between blurs.
    Unblurred(usize),
}

#[derive(Clone, Copy, Debug)]
pub enum Stage {
    Share,
    Weave,
    Blur,
}

#[derive(Debug)]
pub enum Step {
    /// `bindings` follow the parameters, in bytes of their buffers; none means the whole.
    Dispatch { stage: Stage, groups: u32, params: Vec<u8>, bindings: Vec<(Role, Option<Range<u64>>)> },
    /// Sums `Shares` by `Indices`.
    Scatter { rows: u64, into: Role, bins: u64 },
}

/// The words that the shaders look up, and where each part starts.
#[derive(Debug)]
pub struct Tables {
    pub words: Vec<u32>,
    starts: Vec<u32>,
}

impl Tables {
    /// A histogram's edges for each axis, or a Gaussian's table and then the taps of each blur.
    pub fn new(scheme: &Scheme) -> Self {
        let (mut words, mut starts) = (Vec::new(), Vec::new());
        if scheme.grid.kernel() == Kernel::Nearest {
            for (ruler, edges) in scheme.rulers.iter().zip(scheme.grid.edges()) {
                starts.push(words.len() as u32);
                words.extend(ruler.edge_words(&edges, scheme.inputs.coordinates));
            }
        } else {
            words.extend(GAUSSIAN_TABLE.iter());
        }
        for blur in &scheme.blurs {
            starts.push(words.len() as u32);
            words.extend(&blur.taps);
        }
        Self { words, starts }
    }
}

struct Lister<'a> {
    scheme: &'a Scheme,
    tables: &'a Tables,
    /// Where the caller's three spans start.
    offsets: [u64; 3],
    alignment: u64,
    /// The most bytes in a binding, wherever they start.
    room: u64,
    steps: Vec<Step>,
}

fn parts(count: u64, most: u64) -> impl Iterator<Item = Range<u64>> {
    (0..count).step_by(most.max(1) as usize).map(move |first| first..count.min(first + most.max(1)))
}

fn count(range: &Range<u64>) -> u32 {
    (range.end - range.start) as u32
}

impl Lister<'_> {
    /// An aligned binding around some numbers of a buffer, and how many precede them in it.
    fn window(&self, role: Role, dtype: Dtype, numbers: Range<u64>) -> ((Role, Option<Range<u64>>), u32) {
        let callers = [Role::Coordinates, Role::Weights, Role::Output].iter().position(|&other| other == role);
        let offset = callers.map_or(0, |at| self.offsets[at]);
        let (bytes, skip) = window(self.alignment, offset, dtype, numbers);
        ((role, Some(bytes)), skip)
    }

    fn push(&mut self, stage: Stage, threads: u32, params: &[&[u8]], bindings: &[(Role, Option<Range<u64>>)]) {
        let (groups, params, bindings) = (threads.div_ceil(THREADS), params.concat(), bindings.to_vec());
        self.steps.push(Step::Dispatch { stage, groups, params, bindings });
    }

    /// The most points in a dispatch, and the most shares in a pass of several classes.
    fn most_shares(&self) -> u64 {
        let inputs = &self.scheme.inputs;
        let point_bytes = inputs.stride * inputs.coordinates.bytes();
        (self.room / point_bytes.max(inputs.shares().bytes())).min(DISPATCH_SHARES)
    }

    fn share(&mut self, pass: &Range<u32>) {
        let Self { scheme, tables, .. } = *self;
        let (inputs, dimensions, classes) = (scheme.inputs, scheme.dimensions() as u64, pass.len() as u32);
        let mut rulers: [Ruler; 3] = scheme.rulers;
        rulers.iter_mut().zip(&tables.starts).for_each(|(ruler, &start)| ruler.first_edge = start);
        let colourings = scheme.colourings.map(|colouring| colouring.words());
        for points in parts(inputs.points, self.most_shares()) {
            let pairs = points.start..points.end * u64::from(classes);
            let coordinates = points.start * inputs.stride..(points.end - 1) * inputs.stride + dimensions;
            let (coordinates, coordinate_skip) = self.window(Role::Coordinates, inputs.coordinates, coordinates);
            let (weights, weight_skip) = match inputs.weights {
                Some(dtype) => self.window(Role::Weights, dtype, points.clone()),
                None => ((Role::Tables, None), 0),
            };
            let (indices, index_skip) = self.window(Role::Indices, Dtype::U32, pairs.clone());
            let (shares, share_skip) = self.window(Role::Shares, inputs.shares(), pairs.clone());
            let sizes = [count(&points), pass.start, classes, scheme.is_direct(pass).into()];
            let skips = [coordinate_skip, weight_skip, index_skip, share_skip];
            self.push(
                Stage::Share,
                count(&pairs),
                &[bytes_of(&rulers), bytes_of(&scheme.stencils), bytes_of(&colourings), cast_slice(&[sizes, skips])],
                &[(Role::Tables, None), coordinates, weights, indices, shares, (Role::LeftOut, None)],
            );
        }
    }

    fn weave(&mut self, pass: &Range<u32>, into: Role) {
        let Self { scheme, .. } = *self;
        let (result, colourings) = (scheme.result, scheme.colourings.map(|colouring| colouring.words()));
        for sums in parts(scheme.sums(pass), self.room / result.bytes()) {
            for cells in parts(scheme.cells(), self.room / result.bytes()) {
                let (source, sum_skip) = self.window(Role::Sums, result, sums.clone());
                let (target, cell_skip) = self.window(into, result, cells.clone());
                let from = [pass.start, sums.start as u32, count(&sums), sum_skip];
                let to = [cells.start as u32, count(&cells), cell_skip, 0];
                self.push(
                    Stage::Weave,
                    count(&sums),
                    &[bytes_of(&colourings), cast_slice(&[from, to])],
                    &[source, target],
                );
            }
        }
    }

    fn blur(&mut self, number: usize, blur: &Blur, into: Role) {
        let result = self.scheme.result;
        let source_cells = blur.cells / u64::from(blur.length) * u64::from(blur.source_length);
        let (source, _) = self.window(Role::Unblurred(number % 2), result, 0..source_cells);
        let (target, cell_skip) = self.window(into, result, 0..blur.cells);
        for cells in parts(blur.cells, DISPATCH_TAPS / blur.taps_each()) {
            let params = [
                [cells.start as u32, count(&cells), cell_skip, blur.stride],
                [blur.source_length, blur.length, self.tables.starts[number], blur.offset as u32],
                [blur.taps.len() as u32, blur.tap_exponent as u32, 0, 0],
            ];
            let bindings = [source.clone(), target.clone(), (Role::Tables, None)];
            self.push(Stage::Blur, count(&cells), &[bytes_of(&params)], &bindings);
        }
    }
}

pub fn list(scheme: &Scheme, tables: &Tables, offsets: [u64; 3], limits: &wgpu::Limits) -> Result<Vec<Step>> {
    let alignment = binding_alignment(limits);
    let room = largest_binding(limits).saturating_sub(alignment);
    check_limit("the table of the grid's edges, in bytes,", size_of_val(&tables.words[..]) as u64, room)?;
    if !scheme.blurs.is_empty() {
        check_limit("a grid for a wide Gaussian, in bytes,", scheme.cells() * scheme.result.bytes(), room)?;
    }
    let after = |blurs: usize| if blurs == scheme.blurs.len() { Role::Output } else { Role::Unblurred(blurs % 2) };
    let mut lister = Lister { scheme, tables, offsets, alignment, room, steps: Vec::new() };
    for pass in scheme.passes(lister.most_shares()) {
        lister.share(&pass);
        let (rows, direct) = (scheme.inputs.points * pass.len() as u64, scheme.is_direct(&pass));
        let into = if direct { after(0) } else { Role::Sums };
        lister.steps.push(Step::Scatter { rows, into, bins: scheme.sums(&pass) });
        if !direct {
            lister.weave(&pass, after(0));
        }
    }
    for (number, blur) in scheme.blurs.iter().enumerate() {
        lister.blur(number, blur, after(number + 1));
    }
    Ok(lister.steps)
}

pub fn program(scheme: &Scheme, stage: Stage, features: wgpu::Features) -> Program {
    let mut source = Source::default();
    source.number("THREADS", THREADS);
    source.include(wgsl!["number/wide", "number/decode", "number/encode", "density/common"]);
    let wide = features.contains(wgpu::Features::SHADER_INT64);
    source.include(if wide { wgsl!["density/product64"] } else { wgsl!["density/product32"] });
    let mut declare = |constant: &str, alias: &str, dtype: Dtype| {
        crate::accumulator::declare_type(&mut source, constant, dtype);
        source.alias(alias, if dtype.bits() == 64 { "vec2<u32>" } else { "u32" });
    };
    if let Stage::Share = stage {
        declare("COORDINATE", "CoordinateBits", scheme.inputs.coordinates);
        declare("WEIGHT", "WeightBits", scheme.inputs.shares());
        source.number("DIMENSIONS", scheme.dimensions() as u32);
        source.number("STRIDE", scheme.inputs.stride as u32);
        source.constant("WEIGHTED", scheme.inputs.weights.is_some());
        source.constant("NEAREST", scheme.grid.kernel() == Kernel::Nearest);
        source.constant("GAUSSIAN", scheme.grid.kernel() == Kernel::Gaussian);
    } else {
        declare("RESULT", "ResultBits", scheme.result);
    }
    source.constant("PERIODIC", scheme.grid.periodic());
    if !matches!(stage, Stage::Blur) {
        let mut triple = |name, [x, y, z]: [u32; 3]| source.constant(name, format_args!("vec3({x}u, {y}u, {z}u)"));
        triple("TAPS", scheme.stencils.map(|stencil| stencil.taps()));
        triple("PERIOD", scheme.colourings.map(|colouring| colouring.period));
        triple("COLOURS", scheme.colourings.map(|colouring| colouring.colours()));
    }
    let (label, files, accesses): (_, &[File], &[Access]) = match stage {
        Stage::Share => (
            "share",
            wgsl!["density/locate", "density/colours", "density/share"],
            &[Uniform, Read, Read, Read, Write, Write, Write],
        ),
        Stage::Weave => ("weave", wgsl!["density/colours", "density/weave"], &[Uniform, Read, Write]),
        Stage::Blur => ("blur", wgsl!["density/blur"], &[Uniform, Read, Write, Read]),
    };
    source.include(files);
    Program { label, source, bindings: (0..).zip(accesses.iter().copied()).collect() }
}
