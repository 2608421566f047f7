//! The data that the methods are compared on.

use accrue::wgpu::DeviceType;
use accrue::{Engine, Method, Options, Outcome, Result, Value};
use fastrand::Rng;

pub struct Workload<T> {
    pub indices: Vec<u32>,
    pub values: Vec<T>,
    pub width: usize,
    pub bins: usize,
    /// All but the method.
    pub options: Options,
}

impl Workload<f32> {
    /// Large enough to keep such a device busy, and small enough to take seconds.
    pub fn built_in(device: DeviceType) -> Self {
        let rows = match device {
            DeviceType::DiscreteGpu => 1 << 24,
            DeviceType::Cpu => 1 << 20,
            _ => 1 << 22,
        };
        let (bins, mut random) = (rows / 1024, Rng::with_seed(1));
        let indices = (0..rows).map(|_| random.usize(..bins) as u32).collect();
        let values = (0..rows).map(|_| normal(&mut random)).collect();
        Self { indices, values, width: 1, bins, options: Options::new() }
    }
}

impl<T: Value> Workload<T> {
    pub fn sums(&self, engine: &Engine, method: Method) -> Result<Outcome<T>> {
        engine.scatter(&self.indices, &self.values, self.bins, &self.options.method(method))
    }

    /// The same rows in another order.
    pub fn shuffled(&self) -> Result<Self> {
        let (mut indices, mut values, width) = (copy(&self.indices)?, copy(&self.values)?, self.width);
        let mut random = Rng::with_seed(2);
        for row in 1..indices.len() {
            let other = random.usize(..=row);
            indices.swap(row, other);
            (0..width).for_each(|column| values.swap(row * width + column, other * width + column));
        }
        Ok(Self { indices, values, ..*self })
    }
}

/// An error where `to_vec` would abort.
fn copy<T: Copy>(numbers: &[T]) -> Result<Vec<T>> {
    let mut copy = Vec::new();
    copy.try_reserve_exact(numbers.len())?;
    copy.extend_from_slice(numbers);
    Ok(copy)
}

/// A standard-normal number, by the Box-Muller transform.
fn normal(random: &mut Rng) -> f32 {
    ((-2.0 * (1.0 - random.f64()).ln()).sqrt() * (std::f64::consts::TAU * random.f64()).cos()) as f32
}
