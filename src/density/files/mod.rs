//! Points from files, and heat maps. It all works on bytes, and so in a browser too.

mod csv;
mod heat_map;
mod npy;
mod table;

pub use heat_map::{HeatMap, Scale};
pub use table::{PointSet, Table};
