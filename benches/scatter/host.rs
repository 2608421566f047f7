//! What a scatter costs the host, by the wall clock.

use std::time::Instant;

use accrue::{Engine, Gpu, Options, Output, Scatter, Span};
use anyhow::Result;

use crate::measure::Case;

fn milliseconds<T>(work: impl FnOnce() -> accrue::Result<T>) -> Result<(f64, T)> {
    let start = Instant::now();
    let outcome = work()?;
    Ok((start.elapsed().as_secs_f64() * 1e3, outcome))
}

fn median(count: usize, mut sample: impl FnMut() -> Result<f64>) -> Result<f64> {
    let mut samples = (0..count).map(|_| sample()).collect::<Result<Vec<_>>>()?;
    samples.sort_by(f64::total_cmp);
    Ok(samples[count / 2])
}

/// The first call compiles its pipelines, unless the driver has them from an earlier workload or run.
pub fn time(gpu: &Gpu, case: &Case<'_, f32>) -> Result<Vec<(String, f64)>> {
    let gpu = Gpu::new(gpu.device(), gpu.queue());
    let (rows, bins) = (case.indices.len(), case.workload.bins);
    let (indices, values, sums) = (gpu.upload(case.indices)?, gpu.upload(case.values)?, gpu.upload(&case.expected)?);
    let (indices, values) = (Span::of::<u32>(&indices, rows), Span::of::<f32>(&values, rows));
    let scatter = Scatter::new(&gpu, &Options::new())?;
    let record = || {
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        let (time, commands) = milliseconds(|| {
            scatter.record(&mut encoder, indices, values, Output::overwrite(Span::of::<f32>(&sums, bins)))?;
            Ok(encoder.finish())
        })?;
        gpu.queue().submit([commands]);
        scatter.status()?;
        Ok(time)
    };
    let slices = |engine: Engine| {
        median(3, || {
            let (time, sums) = milliseconds(|| engine.scatter_add(case.indices, case.values, bins))?;
            case.check(&sums).map(|()| time)
        })
    };
    Ok(vec![
        ("first recording".into(), record()?),
        ("later recordings".into(), median(21, record)?),
        ("slices in, Vec out".into(), slices(gpu.clone().into())?),
        ("the same on the CPU twin".into(), slices(Engine::cpu())?),
    ])
}
