//! The `accrue` command. Each subcommand is a module with an `Args` and a `run`.

mod adapters;
mod check;
#[allow(dead_code)]
mod device;
#[allow(dead_code, unused_imports)]
mod npy;
#[allow(dead_code)]
mod output;
#[allow(dead_code)]
mod terminal;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Scatter-add for every GPU: the exact sum, with the same bits in any order and on any device.
#[derive(Parser)]
#[command(version)]
struct Cli {
    /// Part of an adapter's name, or `cpu` for the CPU twin
    #[arg(long, global = true, value_name = "NAME", display_order = 900)]
    adapter: Option<String>,

    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// List the GPU adapters and the atomics that each has
    Adapters,
    /// Compare every method and route on an adapter with the CPU twin
    Check(check::Args),
}

fn run(Cli { adapter, command }: Cli) -> anyhow::Result<()> {
    let adapter = adapter.as_deref();
    match command {
        Command::Adapters => adapters::run(adapter),
        Command::Check(args) => check::run(&args, adapter),
    }
}

fn main() -> ExitCode {
    // wgpu logs an error for each driver that is merely absent, so it is silent unless RUST_LOG asks.
    env_logger::Builder::from_env(env_logger::Env::new().default_filter_or("accrue=warn")).init();
    match run(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::note(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}
