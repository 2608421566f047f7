//! Collects the figures, and prints them as Markdown tables with their ratios.

use std::fmt;
use std::path::Path;

use accrue::wgpu::{AdapterInfo, DeviceType};
use anyhow::Result;

use crate::workloads::Workload;

struct Row {
    suite: &'static str,
    workload: String,
    milliseconds: Vec<(String, f64)>,
}

impl Row {
    fn get(&self, name: &str) -> Option<f64> {
        self.milliseconds.iter().find(|figure| figure.0 == name).map(|figure| figure.1)
    }

    /// The fastest CUDA or PyTorch route that is not deterministic.
    fn best_cuda(&self) -> Option<f64> {
        let peers = self.milliseconds.iter().filter(|(name, _)| {
            (name.starts_with("CUDA") || name.starts_with("CUB") || name.starts_with("PyTorch"))
                && !name.ends_with("deterministic")
        });
        peers.map(|figure| figure.1).reduce(f64::min)
    }
}

pub struct Report {
    adapter: String,
    rows: Vec<Row>,
}

type Column = (String, Vec<Option<f64>>);

fn cell(figure: Option<f64>) -> String {
    figure.map_or(String::new(), |figure| {
        format!("{figure:.*}", (2 - figure.max(0.1).log10().floor() as i32).max(0) as usize)
    })
}

fn columns(rows: &[Row]) -> Vec<Column> {
    let mut columns: Vec<Column> = Vec::new();
    let mut add = |name: &str, figure: &dyn Fn(&Row) -> Option<f64>| {
        let figures: Vec<_> = rows.iter().map(figure).collect();
        if figures.iter().any(Option::is_some) && columns.iter().all(|column| column.0 != name) {
            columns.push((name.to_owned(), figures));
        }
    };
    for (name, _) in rows.iter().flat_map(|row| &row.milliseconds) {
        add(name, &|row| row.get(name));
    }
    add("best CUDA", &Row::best_cuda);
    for name in ["exact", "exact portable"] {
        add(&format!("{name} / best CUDA"), &|row| Some(row.get(name)? / row.best_cuda()?));
    }
    if rows[0].suite == "family" {
        add("exact / PyTorch index_add_", &|row| Some(row.get("exact")? / row.get("PyTorch index_add_")?));
    }
    columns
}

impl Report {
    pub fn new(info: &AdapterInfo) -> Self {
        let caveat = if info.device_type == DeviceType::Cpu {
            ", a software adapter: its times say nothing about GPUs"
        } else {
            ""
        };
        Self {
            adapter: format!("{} ({}, driver {}){caveat}", info.name, info.backend, info.driver_info),
            rows: Vec::new(),
        }
    }

    pub fn add(&mut self, workload: &Workload, name: &str, milliseconds: f64) {
        if self.rows.last().is_none_or(|row| row.workload != workload.name) {
            self.rows.push(Row { suite: workload.suite, workload: workload.name.clone(), milliseconds: Vec::new() });
        }
        self.rows.last_mut().into_iter().for_each(|row| row.milliseconds.push((name.to_owned(), milliseconds)));
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let row = |row: &Row| {
            let figures: serde_json::Map<_, _> =
                row.milliseconds.iter().map(|(name, time)| (name.clone(), (*time).into())).collect();
            serde_json::json!({ "suite": row.suite, "workload": row.workload, "best_cuda": row.best_cuda(), "milliseconds": figures })
        };
        let all =
            serde_json::json!({ "adapter": self.adapter, "workloads": self.rows.iter().map(row).collect::<Vec<_>>() });
        Ok(std::fs::write(path, serde_json::to_string_pretty(&all)? + "\n")?)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}; milliseconds", self.adapter)?;
        for rows in self.rows.chunk_by(|a, b| a.suite == b.suite) {
            let columns = columns(rows);
            let mut table = vec![
                [rows[0].suite.to_owned()]
                    .into_iter()
                    .chain(rows.iter().map(|row| row.workload.clone()))
                    .collect::<Vec<_>>(),
            ];
            table.extend(
                columns.iter().map(|(name, figures)| {
                    [name.clone()].into_iter().chain(figures.iter().copied().map(cell)).collect()
                }),
            );
            if rows.len() > columns.len() {
                table = (0..=rows.len()).map(|at| table.iter().map(|line| line[at].clone()).collect()).collect();
            }
            writeln!(out, "\n| {} |\n|---{}|", table[0].join(" | "), "|--:".repeat(table[0].len() - 1))?;
            table[1..].iter().try_for_each(|line| writeln!(out, "| {} |", line.join(" | ")))?;

            let speedups: Option<Vec<f64>> =
                rows.iter().map(|row| Some(row.best_cuda()? / row.get("exact")?)).collect();
            if let (Some(speedups), "seven") = (speedups, rows[0].suite) {
                let mean = speedups.iter().product::<f64>().powf(1.0 / speedups.len() as f64);
                writeln!(out, "\nIn geometric mean, exact is {mean:.2} times as fast as best CUDA.")?;
            }
        }
        Ok(())
    }
}
