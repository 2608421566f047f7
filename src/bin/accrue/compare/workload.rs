//! The data that the methods are compared on.

use accrue::wgpu::DeviceType;
use accrue::{Engine, Method, Options, Outcome, Result, Value};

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
        let (bins, mut random) = (rows / 1024, Random(1));
        let indices = (0..rows).map(|_| random.below(bins) as u32).collect();
        let values = (0..rows).map(|_| random.normal()).collect();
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
        let mut random = Random(2);
        for row in 1..indices.len() {
            let other = random.below(row + 1);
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

/// SplitMix64.
struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    fn below(&mut self, end: usize) -> usize {
        ((u128::from(self.next()) * end as u128) >> 64) as usize
    }

    /// By the Box-Muller transform.
    fn normal(&mut self) -> f32 {
        let [radius, turn] = [self.next(), self.next()].map(|bits| ((bits >> 11) + 1) as f64 / (1_u64 << 53) as f64);
        ((-2.0 * radius.ln()).sqrt() * (std::f64::consts::TAU * turn).cos()) as f32
    }
}
