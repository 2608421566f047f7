//! Times accrue on the workloads of docs/performance.md, beside CUDA and PyTorch on request.

mod drop_in;
mod host;
mod measure;
mod peers;
mod report;
mod workloads;

use std::path::PathBuf;

use accrue::wgpu::{Adapter, Features, Limits};
use accrue::{DropInOptions, Fixed, Gpu, Method, Options, Route, Value};
use anyhow::Result;
use clap::Parser;

use measure::Case;
use peers::Peers;
use report::Report;
use workloads::{Workload, generate};

#[derive(Parser)]
struct Arguments {
    /// Workloads, or the suites host, seven, family, drop-in, cliffs, bins and lengths.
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
    adapter: Adapter,
    full: Gpu,
    /// WebGPU's default limits, and no optional feature but timestamps.
    portable: Gpu,
    peers: Option<Peers>,
    report: Report,
}

impl Bench {
    fn time<T: Value + Into<f64>>(&mut self, name: &str, case: &Case<'_, T>) -> Result<()> {
        for (name, gpu) in [(name.to_owned(), &self.full), (format!("{name} portable"), &self.portable)] {
            let wanted = matches!(case.workload.suite, "seven" | "family") || !name.ends_with("portable");
            if wanted {
                let (milliseconds, stages) = case.time(gpu, Options::new())?;
                if self.arguments.stages {
                    eprintln!("{} {name} {milliseconds:.3}: {stages}", case.workload.name);
                }
                self.report.add(case.workload, &name, milliseconds);
            }
        }
        Ok(())
    }

    fn time_peers<T: Value>(&mut self, case: &Case<'_, T>) -> Result<()> {
        if let Some(peers) = &mut self.peers {
            for (name, milliseconds) in peers.time(case)? {
                self.report.add(case.workload, &name, milliseconds);
            }
        }
        Ok(())
    }

    /// The suites that time something other than a `Scatter` on the GPU.
    fn run_other(&mut self, workload: &Workload) -> Result<()> {
        let (indices, values) = (workload.indices(), generate(workload.rows, |row| workload.value(row) as f32));
        let case = Case::new(workload, &indices, &values, Method::Exact)?;
        let figures = if workload.suite == "host" {
            host::time(&self.full, &case)?
        } else {
            let plain = Gpu::request(&self.adapter, Features::TIMESTAMP_QUERY, Gpu::limits(&self.adapter))?;
            let (whole, stated) = (DropInOptions::new(), DropInOptions::new().range(1e-12, 1e3));
            vec![
                ("stated range".into(), drop_in::time(&self.full, &case, &stated)?),
                ("whole range".into(), drop_in::time(&self.full, &case, &whole)?),
                ("stated range, 32-bit atomics".into(), drop_in::time(&plain, &case, &stated)?),
                ("whole range, 32-bit atomics".into(), drop_in::time(&plain, &case, &whole)?),
            ]
        };
        figures.iter().for_each(|(name, milliseconds)| self.report.add(workload, name, *milliseconds));
        self.time_peers(&case)
    }

    fn run<T: Value + Into<f64>>(&mut self, workload: &Workload, convert: fn(f64) -> T) -> Result<()> {
        let indices = workload.indices();
        let values = generate(workload.rows * workload.width, |element| convert(workload.value(element)));
        let exact = Case::new(workload, &indices, &values, Method::Exact)?;
        self.time("exact", &exact)?;
        self.time_peers(&exact)?;
        if workload.suite != "seven" || self.arguments.exact_only {
            return Ok(());
        }
        for (name, method) in OTHER_METHODS {
            let case = match method {
                Method::Fixed(_) => Case::new(workload, &indices, &values, method)?,
                _ => Case { method, expected: exact.expected.clone(), ..exact },
            };
            self.time(name, &case)?;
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
        adapter,
        arguments,
    };
    for mut workload in workloads {
        if bench.arguments.names.iter().any(|name| named(&workload, name)) {
            workload.rows = workload.rows.div_ceil(bench.arguments.shrink.get());
            match workload.suite {
                "host" | "drop-in" => bench.run_other(&workload)?,
                _ if workload.double => bench.run(&workload, |value| value)?,
                _ => bench.run(&workload, |value| value as f32)?,
            }
            // Saved as it grows, so that a run which is cut short still leaves its figures.
            bench.arguments.json.iter().try_for_each(|path| bench.report.save(path))?;
        }
    }
    print!("{}", bench.report);
    Ok(())
}
