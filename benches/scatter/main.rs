//! Times accrue on the workloads of docs/performance.md, beside CUDA and PyTorch on request.

mod measure;
mod peers;
mod report;
mod workloads;

use std::path::PathBuf;

use accrue::wgpu::{Features, Limits};
use accrue::{Fixed, Gpu, Method, Options, Route, Value};
use anyhow::Result;
use clap::Parser;

use measure::Case;
use peers::Peers;
use report::Report;
use workloads::{Workload, generate};

#[derive(Parser)]
struct Arguments {
    /// Workloads, or the suites seven, family, cliffs, bins and lengths.
    #[arg(default_values = ["seven", "family"])]
    names: Vec<String>,
    /// Also time CUDA and PyTorch, with this script.
    #[arg(long, num_args = 0..=1, default_missing_value = "benches/peers/scatter.py")]
    peers: Option<PathBuf>,
    /// Time only the exact method.
    #[arg(long)]
    exact_only: bool,
    /// Print the time of each dispatch.
    #[arg(long)]
    stages: bool,
    /// Divide all lengths by this, to try the benchmark on a slow adapter.
    #[arg(long, default_value = "1")]
    shrink: std::num::NonZeroUsize,
    /// Write every figure to this file as JSON.
    #[arg(long)]
    json: Option<PathBuf>,
    /// Passed by `cargo bench`.
    #[arg(long, hide = true)]
    bench: bool,
}

/// A step that suits standard-normal values, in bins of up to 2^26 of them.
const STEP: f64 = 1.0 / 16384.0;

const OTHER_METHODS: [(&str, Method); 4] = [
    ("fixed32", Method::Fixed(Fixed::bits32().step(STEP))),
    ("fixed64", Method::Fixed(Fixed::bits64().step(STEP * STEP))),
    ("float", Method::Float),
    ("cas", Method::Cas),
];

struct Bench {
    arguments: Arguments,
    full: Gpu,
    /// WebGPU's default limits, and no optional feature but timestamps.
    portable: Gpu,
    peers: Option<Peers>,
    report: Report,
}

impl Bench {
    fn time<T: Value + Into<f64>>(&mut self, name: &str, case: &Case<'_, T>) -> Result<()> {
        let largest = size_of_val(case.values).max(size_of_val(&case.expected[..])) as u64;
        for (name, gpu) in [(name.to_owned(), &self.full), (format!("{name} portable"), &self.portable)] {
            if largest <= gpu.device().limits().max_buffer_size {
                if name == "exact" || name == "exact portable" {
                    for set in std::env::var(if name == "exact" { "KNOBS" } else { "PKNOBS" })
                        .unwrap_or_default()
                        .split_whitespace()
                    {
                        let (only, set) = set.split_once(':').unwrap_or(("", set));
                        if !only.is_empty() && !only.split('+').any(|n| n == case.workload.name) {
                            continue;
                        }
                        let pairs: Vec<_> = set.split(',').filter_map(|p| p.split_once('=')).collect();
                        pairs.iter().for_each(|(k, v)| unsafe { std::env::set_var(format!("K_{k}"), v) });
                        eprintln!(
                            "   {} {name} {set}: {:.3?}",
                            case.workload.name,
                            case.time(&Gpu::new(gpu.device(), gpu.queue()), Options::new())
                        );
                        pairs.iter().for_each(|(k, _)| unsafe { std::env::remove_var(format!("K_{k}")) });
                    }
                }
                let (milliseconds, stages) = case.time(gpu, Options::new())?;
                if self.arguments.stages {
                    eprintln!("{} {name} {milliseconds:.3}: {stages}", case.workload.name);
                }
                self.report.add(case.workload, &name, milliseconds);
            }
        }
        Ok(())
    }

    fn run<T: Value + Into<f64>>(&mut self, workload: &Workload, convert: fn(f64) -> T) -> Result<()> {
        let indices = workload.indices();
        let values = generate(workload.rows * workload.width, |element| convert(workload.value(element)));
        let exact = Case::new(workload, &indices, &values, Method::Exact)?;
        self.time("exact", &exact)?;
        if let Some(peers) = &mut self.peers {
            for (name, milliseconds) in peers.time(&exact)? {
                self.report.add(workload, &name, milliseconds);
            }
        }
        if workload.suite != "seven" || self.arguments.exact_only {
            return Ok(());
        }
        for (name, method) in OTHER_METHODS {
            self.time(name, &Case::new(workload, &indices, &values, method)?)?;
        }
        let integers = generate(workload.rows, |row| (workload.value(row) / STEP) as i32);
        let integers = Case::new(workload, &indices, &integers, Method::Exact)?;
        self.time("i32", &integers)?;
        // The plain kernel: one atomic add for each value.
        let plain = Options::new().route(Route::Direct).wrapping(true);
        self.report.add(workload, "plain", integers.time(&self.full, plain)?.0);
        Ok(())
    }
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let workloads = workloads::all();
    let named = |workload: &Workload, name: &String| *name == workload.name || name == workload.suite;
    if let Some(name) = arguments.names.iter().find(|name| !workloads.iter().any(|workload| named(workload, name))) {
        anyhow::bail!("there is no workload or suite called {name}; see --help");
    }
    let adapter = Gpu::adapter(None)?;
    let mut bench = Bench {
        full: Gpu::request(&adapter, Gpu::features(&adapter), Gpu::limits(&adapter))?,
        portable: Gpu::request(&adapter, Features::TIMESTAMP_QUERY, Limits::default())?,
        peers: arguments.peers.as_deref().map(Peers::start).transpose()?,
        report: Report::new(&adapter.get_info()),
        arguments,
    };
    for mut workload in workloads {
        if bench.arguments.names.iter().any(|name| named(&workload, name)) {
            workload.rows = workload.rows.div_ceil(bench.arguments.shrink.get());
            if workload.double {
                bench.run(&workload, |value| value)
            } else {
                bench.run(&workload, |value| value as f32)
            }?;
        }
    }
    if let Some(path) = &bench.arguments.json {
        bench.report.save(path)?;
    }
    print!("{}", bench.report);
    Ok(())
}
