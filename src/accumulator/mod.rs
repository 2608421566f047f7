//! What an accumulator holds for each method, on the GPU, on the host and in a file.

mod file;
mod fixed;
mod layout;
mod shaders;
mod state;

pub use fixed::Fixed;
pub(crate) use fixed::Step;
pub(crate) use layout::{Finish, Kind, Layout};
pub(crate) use shaders::declare_type;
pub use state::State;
