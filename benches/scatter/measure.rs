//! Times one scatter on the GPU, and checks what it wrote.

use std::time::Duration;

use accrue::{Engine, Gpu, Method, Options, OutOfRange, Output, Scatter, Span, Stopwatch, Value};
use anyhow::{Result, ensure};

use crate::workloads::Workload;

const SAMPLES: usize = 9;

/// A GPU's clocks rise only under load.
const WARM_UP: Duration = Duration::from_millis(20);

pub fn median(mut time: impl FnMut() -> accrue::Result<Duration>) -> Result<f64> {
    let mut spent = Duration::ZERO;
    for _ in 0..50 {
        if spent < WARM_UP {
            spent += time()?;
        }
    }
    let mut samples = (0..SAMPLES).map(|_| time()).collect::<accrue::Result<Vec<_>>>()?;
    samples.sort();
    Ok(samples[SAMPLES / 2].as_secs_f64() * 1e3)
}

/// A workload's inputs and the CPU twin's result for one method.
pub struct Case<'a, T> {
    pub workload: &'a Workload,
    pub indices: &'a [u32],
    pub values: &'a [T],
    pub method: Method,
    pub expected: Vec<T>,
}

impl<'a, T: Value + Into<f64>> Case<'a, T> {
    pub fn new(workload: &'a Workload, indices: &'a [u32], values: &'a [T], method: Method) -> Result<Self> {
        let reference = if matches!(method, Method::Fixed(_)) { method } else { Method::Exact };
        let options = Options::new().width(workload.width).method(reference).scratch_limit(u64::MAX);
        let expected = Engine::cpu().scatter(indices, values, workload.bins, &options)?.values;
        Ok(Self { workload, indices, values, method, expected })
    }

    /// Reproducible methods must give the twin's bits. Float adds must come as near as rounding
    /// errors on standard-normal values allow.
    pub fn check(&self, found: &[T]) -> Result<()> {
        let agrees = if matches!(self.method, Method::Float | Method::Cas) {
            let tolerance = 1e-5 * self.workload.rows as f64 / (self.workload.bins as f64).sqrt() + 1e-4;
            found
                .iter()
                .zip(&self.expected)
                .all(|(&found, &expected)| (found.into() - expected.into()).abs() <= tolerance)
        } else {
            bytemuck::cast_slice::<T, u8>(found) == bytemuck::cast_slice::<T, u8>(&self.expected)
        };
        ensure!(agrees, "{} by {:?} gave a wrong result", self.workload.name, self.method);
        Ok(())
    }

    /// The median GPU time in milliseconds, and a line with the time of each stage.
    pub fn time(&self, gpu: &Gpu, options: Options) -> Result<(f64, String)> {
        let (indices, values) = (gpu.upload(self.indices)?, gpu.upload(self.values)?);
        // Wrong contents, so that a cell which is never written shows.
        let sums = gpu.upload(&vec![self.values[0]; self.expected.len()])?;
        let indices = Span::of::<u32>(&indices, self.indices.len());
        let values = Span::of::<T>(&values, self.values.len());
        let sums = Span::of::<T>(&sums, self.expected.len());

        let scatter = Scatter::new(gpu, &options.width(self.workload.width).method(self.method))?;
        let record = |encoder: &mut _| scatter.record(encoder, indices, values, Output::overwrite(sums));
        let stopwatch = Stopwatch::new(gpu)?;
        let milliseconds = median(|| stopwatch.time(record))?;
        scatter.status()?.check(OutOfRange::Error)?;
        self.check(&gpu.download(sums)?)?;

        let mut totals: Vec<(&str, f64)> = Vec::new();
        for (label, time) in stopwatch.stages(record)? {
            match totals.iter_mut().find(|total| total.0 == label) {
                Some(total) => total.1 += time.as_secs_f64(),
                None => totals.push((label, time.as_secs_f64())),
            }
        }
        let stages: Vec<_> = totals.iter().map(|(label, seconds)| format!("{label} {:.3}", seconds * 1e3)).collect();
        Ok((milliseconds, stages.join(", ")))
    }
}
