//! The library against a big-integer oracle, on every capability level and on the CPU twin.

mod banded;
mod buffers;
mod by_value;
mod cases;
mod counts;
mod drop_in;
mod drop_in_faults;
mod drop_in_host;
mod drop_in_text;
mod errors;
mod grouped;
mod groups;
mod host;
mod limits;
mod methods;
mod partitioned;
mod properties;
mod reductions;
mod reports;
mod sharing;
mod states;
mod support;
mod untyped;
mod user_shader;
