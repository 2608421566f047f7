// Traces sunlight through rippled water, and lists the bin and the energy of each photon. A frame's
// photons are always the same; `order` decides only where in the list each one goes.

struct Frame {
    size: vec2<u32>,
    // There are 2^bits photons.
    bits: u32,
    order: u32,
    seconds: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var<storage, read_write> bins: array<u32>;
@group(0) @binding(2) var<storage, read_write> energies: array<f32>;

const TAU = 6.2831853;
const TILE = vec2(4.0, 3.0);
// Whole periods across and down the tile, so that light that leaves it comes back in.
const WAVES = array(
    vec2(3.0, 1.0), vec2(-2.0, 2.0), vec2(1.0, -3.0), vec2(-5.0, -1.0),
    vec2(4.0, 3.0), vec2(-3.0, 4.0), vec2(7.0, -2.0), vec2(2.0, 6.0),
);

// A permutation of the photons for each order: every step can be undone.
fn shuffled(slot: u32) -> u32 {
    let mask = (1u << frame.bits) - 1u;
    var photon = slot;
    for (var turn = 1u; turn <= 2u; turn++) {
        photon = (photon * 0x2c1b3c6du + frame.order * turn * 0x9e3779b9u) & mask;
        photon ^= photon >> (frame.bits / 2u);
    }
    return photon;
}

fn slope(at: vec2<f32>) -> vec2<f32> {
    var sum = vec2(0.0);
    for (var wave = 0u; wave < 8u; wave++) {
        let periods = WAVES[wave] / TILE;
        let frequency = length(periods);
        let phase = fract(dot(periods, at) + 0.06 * sqrt(frequency) * frame.seconds + 0.37 * f32(wave * wave));
        sum += periods / (frequency * frequency) * cos(TAU * phase - 0.5 * TAU) / (1.0 + frequency);
    }
    return sum;
}

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let slot = id.y * groups.x * 256u + id.x;
    let photon = shuffled(slot);
    let colour = photon % 3u;
    // Multiples of these two spread far more evenly over the tile than random points would.
    let entry = vec2<f32>(vec2(0xc13fa9a9u, 0x91e10da5u) * (photon / 3u)) / 4294967296.0 * TILE;
    let tilt = slope(entry);
    // Blue bends more than red: here far more so than in real water.
    let hit = fract((entry + tilt * (0.21 + 0.006 * f32(colour))) / TILE);
    let pixel = min(vec2<u32>(hit * vec2<f32>(frame.size)), frame.size - 1u);
    bins[slot] = (pixel.y * frame.size.x + pixel.x) * 3u + colour;
    energies[slot] = inverseSqrt(1.0 + 0.1 * dot(tilt, tilt));
}
