//! Timing work on the GPU.

use std::time::Duration;

use super::lock;
use crate::error::{check_limit, invalid};
use crate::{Gpu, Result};

const MOST_STAGES: u32 = 1024;

/// The labels of the dispatches being timed, two timestamps each.
#[derive(Debug)]
pub(super) struct StageLog {
    queries: wgpu::QuerySet,
    labels: Vec<&'static str>,
}

impl StageLog {
    pub fn next(&mut self, label: &'static str) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        let stage = self.labels.len() as u32;
        (stage < MOST_STAGES).then(|| {
            self.labels.push(label);
            wgpu::ComputePassTimestampWrites {
                query_set: &self.queries,
                beginning_of_pass_write_index: Some(2 * stage),
                end_of_pass_write_index: Some(2 * stage + 1),
            }
        })
    }
}

/// Measures recorded work by the GPU's own clock.
#[derive(Debug)]
pub struct Stopwatch {
    gpu: Gpu,
    queries: wgpu::QuerySet,
    ticks: wgpu::Buffer,
}

impl Stopwatch {
    /// Needs a device with `TIMESTAMP_QUERY`.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let device = gpu.device();
        if !device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return invalid("timing needs a device with the TIMESTAMP_QUERY feature");
        }
        let label = Some("accrue stopwatch");
        gpu.checked_now(|| {
            let ty = wgpu::QueryType::Timestamp;
            let queries = device.create_query_set(&wgpu::QuerySetDescriptor { label, ty, count: 2 * MOST_STAGES });
            let ticks = device.create_buffer(&wgpu::BufferDescriptor {
                label,
                size: 16 * u64::from(MOST_STAGES),
                usage: wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC,
                mapped_at_creation: false,
            });
            Ok(Self { gpu: gpu.clone(), queries, ticks })
        })
    }

    /// An empty pass that writes timestamp `index`. Timestamps between passes are not in WebGPU.
    fn mark(&self, encoder: &mut wgpu::CommandEncoder, index: u32) {
        let timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: index.is_multiple_of(2).then_some(index),
            end_of_pass_write_index: (index % 2 == 1).then_some(index),
        });
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
    }

    async fn read(&self, intervals: usize) -> Result<Vec<Duration>> {
        let mut ticks = vec![[0_u64; 2]; intervals];
        self.gpu.read_into(&self.ticks, 0, bytemuck::cast_slice_mut(&mut ticks)).await?;
        let seconds = f64::from(self.gpu.queue().get_timestamp_period()) * 1e-9;
        let interval = |[start, end]: [u64; 2]| Duration::from_secs_f64(end.saturating_sub(start) as f64 * seconds);
        Ok(ticks.into_iter().map(interval).collect())
    }

    /// Submits what `record` records, and returns the time that the GPU spent on it. Coarse clocks,
    /// as in browsers, may give zero.
    pub async fn time_async(&self, record: impl FnOnce(&mut wgpu::CommandEncoder) -> Result<()>) -> Result<Duration> {
        let mut record = Some(record);
        Ok(self.samples_async(1, |encoder| record.take().map_or(Ok(()), |record| record(encoder))).await?[0])
    }

    /// Times up to 1,024 recordings, back to back in one submission. Prefer this for benchmarks: a
    /// GPU that idles between short submissions lowers its clocks, to a fifth on some cards.
    pub async fn samples_async(
        &self,
        count: u32,
        mut record: impl FnMut(&mut wgpu::CommandEncoder) -> Result<()>,
    ) -> Result<Vec<Duration>> {
        check_limit("the number of samples", count.into(), MOST_STAGES.into())?;
        self.gpu
            .submit(|encoder| {
                for sample in 0..count {
                    self.mark(encoder, 2 * sample);
                    record(encoder)?;
                    self.mark(encoder, 2 * sample + 1);
                }
                encoder.resolve_query_set(&self.queries, 0..2 * count, &self.ticks, 0);
                Ok(())
            })
            .await?;
        self.read(count as usize).await
    }

    /// Submits what `record` records, and times each of accrue's first 1,024 dispatches in it. The
    /// labels are for people and may change.
    pub async fn stages_async(
        &self,
        record: impl FnOnce(&mut wgpu::CommandEncoder) -> Result<()>,
    ) -> Result<Vec<(&'static str, Duration)>> {
        let stage_log = &self.gpu.0.stage_log;
        let labels = self
            .gpu
            .submit(|encoder| {
                *lock(stage_log) = Some(StageLog { queries: self.queries.clone(), labels: Vec::new() });
                let recorded = record(encoder);
                let labels = lock(stage_log).take().map(|log| log.labels).unwrap_or_default();
                encoder.resolve_query_set(&self.queries, 0..2 * labels.len() as u32, &self.ticks, 0);
                recorded.map(|()| labels)
            })
            .await?;
        let times = self.read(labels.len()).await?;
        Ok(labels.into_iter().zip(times).collect())
    }
}

#[cfg(not(target_arch = "wasm32"))]
impl Stopwatch {
    /// [`Stopwatch::time_async`], blocking.
    pub fn time(&self, record: impl FnOnce(&mut wgpu::CommandEncoder) -> Result<()>) -> Result<Duration> {
        pollster::block_on(self.time_async(record))
    }

    /// [`Stopwatch::samples_async`], blocking.
    pub fn samples(
        &self,
        count: u32,
        record: impl FnMut(&mut wgpu::CommandEncoder) -> Result<()>,
    ) -> Result<Vec<Duration>> {
        pollster::block_on(self.samples_async(count, record))
    }

    /// [`Stopwatch::stages_async`], blocking.
    pub fn stages(
        &self,
        record: impl FnOnce(&mut wgpu::CommandEncoder) -> Result<()>,
    ) -> Result<Vec<(&'static str, Duration)>> {
        pollster::block_on(self.stages_async(record))
    }
}
