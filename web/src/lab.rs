//! The lab on the browser's adapter, and its results beside recorded ones.

use accrue::Gpu;
use accrue::lab::{Experiment, LabOptions, Results};
use serde::Serialize;
use wasm_bindgen::prelude::*;

use crate::{Result, plain, report_progress};

/// Runs the named experiment, or all of them, and gives the contents of a results file.
#[wasm_bindgen]
pub async fn lab(experiment: Option<String>, quick: bool, listener: js_sys::Function) -> Result<String> {
    let mut options = LabOptions::new().quick(quick);
    if let Some(name) = experiment {
        options = options.only(&[name.parse()?]);
    }
    let adapter = Gpu::adapter_async(None).await?;
    let results = accrue::lab::run_async(&adapter, &options, |progress| {
        report_progress(&listener, progress.study, progress.done, progress.total);
    });
    Ok(results.await?.to_json())
}

#[derive(Serialize)]
struct Question {
    name: &'static str,
    question: &'static str,
    findings: Vec<Finding>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Finding {
    claim: &'static str,
    thread: &'static str,
    adapter: String,
    verdict: String,
    figure: String,
    software_timing: bool,
}

#[derive(Serialize)]
struct Comparison {
    experiments: Vec<Question>,
    html: String,
}

/// The findings of these results files for each experiment, and the page of `accrue report`.
#[wasm_bindgen]
pub fn compare(files: Vec<String>) -> Result<JsValue> {
    let mut results = Results::default();
    for json in files {
        results.append(Results::from_json(&json)?);
    }
    let findings = results.findings();
    let question = |&experiment: &Experiment| {
        let own = findings.iter().filter(|finding| finding.experiment == experiment).map(|finding| Finding {
            claim: finding.claim,
            thread: finding.thread,
            adapter: finding.adapter.clone(),
            verdict: finding.verdict.to_string(),
            figure: finding.figure.clone(),
            software_timing: finding.software_timing,
        });
        Question { name: experiment.name(), question: experiment.question(), findings: own.collect() }
    };
    plain(&Comparison { experiments: Experiment::ALL.iter().map(question).collect(), html: results.to_html() })
}
