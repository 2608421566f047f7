//! The inputs that are timed. docs/performance.md describes them.

/// How the indices are spread over the bins.
#[derive(Clone, Copy)]
pub enum Spread {
    Uniform,
    /// About Zipf 1, through a random permutation.
    Skewed,
    Sorted,
    /// Uniform in the first half of the input, and one bin in the second.
    LateHot,
    /// Uniform over every 4,096th bin.
    Strided,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Magnitudes {
    Normal,
    /// Standard normal, but for a single 1e30.
    Outlier,
    /// Standard normal times 10^u, with u uniform in ±30.
    SixtyDecades,
}

#[derive(Clone)]
pub struct Workload {
    pub name: String,
    pub suite: &'static str,
    pub rows: usize,
    pub bins: usize,
    pub width: usize,
    pub double: bool,
    pub spread: Spread,
    pub magnitudes: Magnitudes,
}

pub fn all() -> Vec<Workload> {
    use Spread::{LateHot, Skewed, Sorted, Strided, Uniform};
    let workload = |suite, name: &str, rows: usize, bins: usize, spread| Workload {
        name: name.into(),
        suite,
        rows,
        bins,
        width: 1,
        double: false,
        spread,
        magnitudes: Magnitudes::Normal,
    };
    let many = |suite, name| workload(suite, name, 1 << 26, 1 << 20, Uniform);
    let mut all = vec![
        // First, so that the driver has compiled nothing yet.
        workload("host", "host-small", 1 << 20, 1 << 16, Uniform),
        many("host", "host-many"),
        Workload { bins: 1, ..many("seven", "one") },
        Workload { bins: 256, ..many("seven", "few") },
        Workload { bins: 1 << 16, ..many("seven", "mid") },
        many("seven", "many"),
        Workload { bins: 1 << 24, ..many("seven", "huge") },
        Workload { spread: Skewed, ..many("seven", "skewed") },
        Workload { spread: Sorted, ..many("seven", "sorted") },
        Workload { width: 64, ..workload("family", "rows", 1 << 22, 1 << 17, Uniform) },
        Workload { width: 64, ..workload("family", "rows-skewed", 1 << 22, 1 << 17, Skewed) },
        Workload { width: 3, ..workload("family", "vec3", 1 << 24, 1 << 20, Uniform) },
        workload("family", "small", 1 << 20, 1 << 16, Uniform),
        Workload { double: true, ..many("family", "many-f64") },
        many("drop-in", "drop-in-many"),
        Workload { spread: LateHot, ..many("cliffs", "late-hot") },
        Workload { spread: Strided, ..many("cliffs", "strided") },
        Workload { magnitudes: Magnitudes::Outlier, ..many("cliffs", "outlier") },
        Workload { magnitudes: Magnitudes::SixtyDecades, ..many("cliffs", "sixty-decades") },
        Workload { magnitudes: Magnitudes::SixtyDecades, bins: 3000, ..many("cliffs", "sixty-decades-3000") },
        Workload { magnitudes: Magnitudes::SixtyDecades, bins: 1 << 24, ..many("cliffs", "sixty-decades-huge") },
    ];
    for bins in [1, 7, 100, 1000, 1500, 5000, 12_000, 50_000, 300_000, 2_000_000, 5_000_000, 30_000_000, 1 << 26] {
        all.extend([22, 26].map(|bits| workload("bins", &format!("2^{bits}-into-{bins}"), 1 << bits, bins, Uniform)));
    }
    for rows in (0..=6).rev().map(|tens| (1 << 30) / 10_usize.pow(tens)) {
        all.push(workload("lengths", &format!("{rows}-into-100000"), rows, 100_000, Uniform));
    }
    all
}

/// A uniform number in [0, 1) for each counter, by SplitMix64.
fn uniform(stream: u64, counter: usize) -> f64 {
    let state = (stream << 40 | counter as u64).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    ((mixed ^ mixed >> 31) >> 11) as f64 / (1_u64 << 53) as f64
}

/// `item` of every position below `len`, on all cores.
pub fn generate<T: bytemuck::Pod + Send>(len: usize, item: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let mut items = bytemuck::zeroed_vec(len);
    let share = len.div_ceil(std::thread::available_parallelism().map_or(1, usize::from)).max(1);
    std::thread::scope(|scope| {
        for (part, first) in items.chunks_mut(share).zip((0..).step_by(share)) {
            let item = &item;
            scope.spawn(move || part.iter_mut().zip(first..).for_each(|(slot, at)| *slot = item(at)));
        }
    });
    items
}

impl Workload {
    pub fn indices(&self) -> Vec<u32> {
        let (rows, bins) = (self.rows, self.bins);
        let below = |limit: usize, row| (uniform(1, row) * limit as f64) as u32;
        match self.spread {
            Spread::Uniform => generate(rows, |row| below(bins, row)),
            Spread::LateHot => generate(rows, |row| if row < rows / 2 { below(bins, row) } else { bins as u32 / 3 }),
            Spread::Strided => generate(rows, |row| 4096 * below(bins / 4096, row)),
            Spread::Sorted => {
                let mut counts = vec![0; bins];
                (0..rows).for_each(|row| counts[below(bins, row) as usize] += 1);
                (0..).zip(counts).flat_map(|(bin, count)| std::iter::repeat_n(bin, count)).collect()
            }
            Spread::Skewed => {
                let mut bin_of_rank: Vec<u32> = (0..bins as u32).collect();
                (1..bins).for_each(|last| bin_of_rank.swap(last, (uniform(2, last) * (last + 1) as f64) as usize));
                generate(rows, |row| {
                    bin_of_rank[((bins as f64 + 1.0).powf(uniform(1, row)) as usize - 1).min(bins - 1)]
                })
            }
        }
    }

    pub fn value(&self, element: usize) -> f64 {
        let normal =
            (-2.0 * (1.0 - uniform(3, element)).ln()).sqrt() * (std::f64::consts::TAU * uniform(4, element)).cos();
        match self.magnitudes {
            Magnitudes::Outlier if element == self.rows / 3 => 1e30,
            Magnitudes::SixtyDecades => normal * 10_f64.powf(60.0 * uniform(5, element) - 30.0),
            _ => normal,
        }
    }
}
