//! What the demo's workers call. Each export turns JavaScript's values into a call of accrue and
//! back; the page itself is in `site/`.

#![cfg(target_arch = "wasm32")]

mod check;
mod density;
mod lab;
mod scene;

use serde::Serialize;
use wasm_bindgen::prelude::*;

/// Errors reach the page as exceptions with accrue's own message.
type Result<T> = std::result::Result<T, JsError>;

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
}

/// A plain object, which a worker can post.
fn plain(value: &impl Serialize) -> Result<JsValue> {
    Ok(serde_wasm_bindgen::to_value(value)?)
}

/// Tells the page how far a long job is. A job does not fail for want of a listener.
fn report_progress(listener: &js_sys::Function, label: &str, done: usize, total: usize) {
    let _ = listener.call3(&JsValue::NULL, &label.into(), &done.into(), &total.into());
}
