// Takes the sum out, adds to it and puts it back. Whatever another invocation left there meanwhile
// comes back from the second exchange, and is the next thing to add.

@group(0) @binding(2) var<storage, read_write> sums: array<atomic<u32>>;

fn add(bin: u32, value: f32) -> u32 {
    var carried = value;
    for (var attempts = 1u; attempts != 0u; attempts++) {
        let sum = carried + bitcast<f32>(atomicExchange(&sums[bin], 0u));
        let displaced = atomicExchange(&sums[bin], bitcast<u32>(sum));
        if displaced == 0u {
            return attempts;
        }
        carried = bitcast<f32>(displaced);
    }
    return 0u;
}
