//! Owns the scratch memory, and records a plan's passes.

use std::collections::{HashMap, VecDeque};
use std::sync::Mutex;

use super::job::Job;
use super::passes::{Pass, Stage};
use super::plan::Plan;
use super::programs::{binding, program};
use crate::gpu::{Dispatch, lock, part_of};
use crate::status::fault;
use crate::{Gpu, Output, Result, Span, Status};

/// Parameter buffers kept, so that a few alternating jobs allocate nothing.
const KEPT_PARAMS: usize = 8;

/// The caller's buffers, and those of an accumulator that is kept.
pub struct Buffers<'a> {
    index: Option<&'a wgpu::Buffer>,
    values: Option<&'a wgpu::Buffer>,
    result: Option<&'a wgpu::Buffer>,
    positions: Option<&'a wgpu::Buffer>,
    slabs: &'a [wgpu::Buffer],
    /// Where the words start in each of `slabs`.
    slab_offset: u64,
}

impl<'a> Buffers<'a> {
    pub fn of(inputs: Option<[Span<'a>; 2]>, output: Option<Output<'a>>, slabs: &'a [wgpu::Buffer]) -> Self {
        Self {
            index: inputs.map(|[index, _]| index.buffer),
            values: inputs.map(|[_, values]| values.buffer),
            result: output.map(|output| output.values.buffer),
            positions: output.and_then(|output| output.positions).map(|span| span.buffer),
            slabs,
            slab_offset: 0,
        }
    }

    pub fn with_slab_offset(self, slab_offset: u64) -> Self {
        Self { slab_offset, ..self }
    }
}

#[derive(Debug, Default)]
struct Scratch {
    /// In the order of `Shape::scratch`. The accumulator is all zeros between calls.
    buffers: Vec<Option<wgpu::Buffer>>,
    /// Parameters are never rewritten, since earlier recordings may not have run yet.
    params: VecDeque<(Vec<u8>, wgpu::Buffer)>,
}

impl Scratch {
    fn provide(&mut self, gpu: &Gpu, plan: &Plan) -> Result<(Vec<wgpu::Buffer>, wgpu::Buffer)> {
        let needed = plan.shape.scratch();
        let mut room = plan.shape.job.options.scratch_limit.unwrap_or(u64::MAX);
        let held: u64 = self.buffers.iter().flatten().map(wgpu::Buffer::size).sum();
        let size_of = |role: usize| self.buffers.get(role).and_then(Option::as_ref).map_or(0, wgpu::Buffer::size);
        let growth: u64 = needed.iter().enumerate().map(|(role, bytes)| bytes.saturating_sub(size_of(role))).sum();
        if held + growth + plan.params_bytes() > room {
            self.buffers.clear();
        }
        self.buffers.resize(self.buffers.len().max(needed.len()), None);
        let mut buffers = Vec::new();
        for (slot, bytes) in self.buffers.iter_mut().zip(needed) {
            let buffer = match slot.take().filter(|buffer| buffer.size() >= bytes) {
                Some(buffer) => buffer,
                None => gpu.storage("accrue scratch", bytes)?,
            };
            buffers.push(slot.insert(buffer).clone());
        }

        room = room.saturating_sub(self.buffers.iter().flatten().map(wgpu::Buffer::size).sum());
        let mut bytes = vec![0; plan.params_bytes() as usize];
        for (pass, place) in plan.passes.iter().zip(bytes.chunks_mut(plan.shape.tuning.params_stride as usize)) {
            place[..size_of_val(&pass.params)].copy_from_slice(bytemuck::bytes_of(&pass.params));
        }
        let params = match self.params.iter().position(|(kept, _)| *kept == bytes).and_then(|at| self.params.remove(at))
        {
            Some((_, buffer)) => buffer,
            None => gpu.storage_with("accrue parameters", &bytes)?,
        };
        self.params.push_front((bytes, params.clone()));
        while self.params.len() > KEPT_PARAMS || self.params.iter().map(|kept| kept.0.len() as u64).sum::<u64>() > room
        {
            self.params.pop_back();
        }
        Ok((buffers, params))
    }
}

#[derive(Debug)]
pub struct Recorder {
    pub gpu: Gpu,
    pub status: wgpu::Buffer,
    facts: wgpu::Buffer,
    /// Stand-ins for the bindings that a job leaves empty: one to read, and two to write.
    blanks: [wgpu::Buffer; 3],
    scratch: Mutex<Scratch>,
}

impl Recorder {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let blank = || gpu.storage("accrue blank", 0);
        Ok(Self {
            gpu: gpu.clone(),
            status: gpu.storage("accrue status", Status::BYTES)?,
            facts: gpu.storage("accrue facts", 0)?,
            blanks: [blank()?, blank()?, blank()?],
            scratch: Mutex::default(),
        })
    }

    pub fn plan(&self, job: &Job) -> Result<Plan> {
        Plan::new(job, &self.gpu.device().limits(), self.gpu.device().features())
    }

    /// Compiles and allocates what `plan` needs.
    pub fn prepare(&self, plan: &Plan) -> Result<()> {
        lock(&self.scratch).provide(&self.gpu, plan)?;
        plan.passes.iter().try_for_each(|pass| self.gpu.pipeline(&program(&plan.shape, pass.stage)).map(drop))
    }

    /// The part of a caller's buffer behind `binding`, or a stand-in.
    fn callers<'a>(&'a self, binding: u32, pass: &Pass, buffers: &Buffers<'a>) -> wgpu::BufferBinding<'a> {
        let windows = &pass.windows;
        let (buffer, bytes, blank) = match binding {
            binding::INDEX_WORDS | binding::INDEX_QUADS => (buffers.index, &windows.index, 0),
            binding::VALUE_WORDS | binding::VALUE_QUADS => (buffers.values, &windows.values, 0),
            binding::RESULT => (buffers.result, &windows.result, 1),
            _ => (buffers.positions, &windows.positions, 2),
        };
        let unit = if matches!(binding, binding::INDEX_QUADS | binding::VALUE_QUADS) { 16 } else { 4 };
        match (buffer, bytes.end / unit * unit) {
            (Some(buffer), end) if end > bytes.start => part_of(buffer, bytes.start..end),
            _ => self.blanks[blank].as_entire_buffer_binding(),
        }
    }

    /// Records nothing unless it can record everything.
    pub fn record(&self, encoder: &mut wgpu::CommandEncoder, job: &Job, buffers: &Buffers<'_>) -> Result<()> {
        let plan = self.plan(job)?;
        let (scratch, params) = lock(&self.scratch).provide(&self.gpu, &plan)?;
        let [tables, parents, children] = [0, 1, 2].map(|role| &scratch[role]);
        let slabs = if buffers.slabs.is_empty() { &scratch[3..] } else { buffers.slabs };
        let stride = plan.shape.tuning.params_stride;
        let mut programs = HashMap::new();
        let bind = |(number, pass): (u64, &Pass)| {
            let program = programs.entry(pass.stage).or_insert_with(|| program(&plan.shape, pass.stage));
            let (records, sorted) = match pass.stage {
                Stage::Split { into_children: false } => (children, parents),
                Stage::Gather if pass.params.child_bits != 0 => (children, parents),
                _ => (parents, children),
            };
            self.gpu.bind(program, pass.grid, |binding| match binding {
                binding::PARAMS => part_of(&params, number * stride..(number + 1) * stride),
                binding::FACTS => self.facts.as_entire_buffer_binding(),
                binding::TABLES => tables.as_entire_buffer_binding(),
                binding::STATUS => self.status.as_entire_buffer_binding(),
                binding::ACCUMULATOR => part_of(&slabs[pass.slab], buffers.slab_offset..slabs[pass.slab].size()),
                binding::RECORDS => records.as_entire_buffer_binding(),
                binding::SORTED => sorted.as_entire_buffer_binding(),
                _ => self.callers(binding, pass, buffers),
            })
        };
        let dispatches: Vec<Dispatch> = (0..).zip(&plan.passes).map(bind).collect::<Result<_>>()?;
        self.gpu.record(encoder, &dispatches);
        Ok(())
    }

    pub async fn read_status(&self) -> Result<Status> {
        let status = self.gpu.read_status(&self.status).await?;
        if status.faults & fault::LOOP_CUT != 0 {
            // The pass that should have zeroed the accumulator may have been cut too.
            *lock(&self.scratch) = Scratch::default();
        }
        Ok(status)
    }
}
