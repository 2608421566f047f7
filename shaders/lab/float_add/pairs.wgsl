// The input of every variant. Sizes and bin counts are powers of two.

struct Job {
    pairs: u32,
    bins: u32,
    // An odd multiplier, which sets the order of the pairs.
    order: u32,
    // Whether to log each add's attempts.
    counting: u32,
    // What a value is multiplied by to make an integer of it.
    scale: f32,
}

struct Pair {
    hash: u32,
    value: f32,
}

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read> pairs: array<Pair>;
@group(0) @binding(3) var<storage, read_write> log: array<u32>;

fn bin_of(pair: Pair) -> u32 {
    return pair.hash & (job.bins - 1u);
}
