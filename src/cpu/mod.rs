//! The CPU twin: the same bits as the shaders, by plainer means.

mod add;
mod number;
mod planes;
mod resolve;

pub(crate) use add::{add_rows, merge};
pub(crate) use number::Number;
pub(crate) use planes::Planes;
pub(crate) use resolve::resolve;
