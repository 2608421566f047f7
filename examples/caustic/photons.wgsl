// Traces sunlight through rippled water. Each dispatch sends a photon through each pixel-sized
// patch of the surface, and the floor collects them with `light_add_vec3`, which accrue provides.

struct Batch {
    size: vec2<u32>,
    number: u32,
    rounds: u32,
}

@group(0) @binding(1) var<uniform> batch: Batch;

// Lengths are in heights of the picture. Light also enters from this far beyond its edges.
const MARGIN = 0.125;
const DEPTH = 1.0;

fn hash(seed: u32) -> u32 {
    let mixed = (seed ^ (seed >> 16u)) * 0x7feb352du;
    return (mixed ^ (mixed >> 15u)) * 0x846ca68bu;
}

// The slope of the rings that spread from a drop.
fn rings(offset: vec2<f32>, radius: f32, strength: f32) -> vec2<f32> {
    let distance = length(offset) + 1e-6;
    let behind = (distance - radius) / (0.45 * radius);
    return offset / distance * strength * exp(-behind * behind) * sin(120.0 * distance);
}

fn slope(at: vec2<f32>) -> vec2<f32> {
    var sum = rings(at - vec2(1.17, 0.42), 0.2, 0.06) + rings(at - vec2(0.42, 0.7), 0.11, 0.045);
    // The swell: waves that shorten and turn by the golden angle.
    var wavenumber = 15.0;
    var direction = vec2(0.96, 0.28);
    for (var wave = 0.0; wave < 12.0; wave += 1.0) {
        sum += direction * 1.95 / wavenumber * cos(wavenumber * dot(direction, at) + wave * wave);
        direction = mat2x2(-0.7374, 0.6755, -0.6755, -0.7374) * direction;
        wavenumber *= 1.125;
    }
    return sum;
}

// The colour of light from red (0) to violet (1). All of them together are white.
fn spectrum(hue: f32) -> vec3<f32> {
    return max(1.0 - abs(hue - vec3(0.25, 0.5, 0.75)) * 4.0, vec3(0.0)) * 4.0;
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    // Over the rounds, a patch's photons spread evenly over its area and over the spectrum.
    let steps = vec2(0xc13fa9a9u, 0x91e10da5u) * batch.number + vec2(hash(id.x + hash(id.y)), hash(id.y + hash(~id.x)));
    let height = f32(batch.size.y);
    let entry = (vec2<f32>(id.xy) + vec2<f32>(steps) / 4294967296.0) / height - MARGIN;
    let hue = (f32(batch.number) + 0.5) / f32(batch.rounds);

    // Violet bends more than red: here several times more so than in real water.
    let ray = refract(vec3(0.0, 0.0, -1.0), normalize(vec3(-slope(entry), 1.0)), 1.0 / (1.3 + 0.07 * hue));
    let hit = (entry - ray.xy / ray.z * DEPTH) * height;
    if all(hit >= vec2(0.0)) && all(hit < vec2<f32>(batch.size)) {
        light_add_vec3(u32(hit.y) * batch.size.x + u32(hit.x), spectrum(hue) / f32(batch.rounds));
    }
}
