// One time step of a Lennard-Jones liquid in a heat bath, in reduced units. accrue provides the
// functions that start with `near_` (the cell list) and `force_` (the accumulator).

struct Particle {
    position: vec3<f32>,
    steps: u32,
    velocity: vec3<f32>,
}

@group(0) @binding(3) var<storage, read_write> particles: array<Particle>;

const TIME_STEP = 0.005;
const FRICTION = 1.0;

// Works out each pair's force once, and adds it to both particles.
@compute @workgroup_size(64)
fn push(@builtin(global_invocation_id) id: vec3<u32>) {
    let i = id.x;
    if i >= arrayLength(&particles) {
        return;
    }
    let position = particles[i].position;
    var walk = near_around(position);
    while near_next(&walk) {
        let apart = near_separation(position, particles[walk.id].position);
        let square = dot(apart, apart);
        if walk.id > i && square < CUTOFF * CUTOFF {
            let sixth = 1.0 / (square * square * square);
            let force = 24.0 * sixth * (2.0 * sixth - 1.0) / square * apart;
            force_add_vec3(walk.id, force);
            force_add_vec3(i, -force);
        }
    }
}

fn hash(seed: vec3<u32>) -> vec3<u32> {
    let once = (seed ^ (seed >> vec3(16u))) * 0x7feb352du;
    let twice = (once ^ (once >> vec3(15u))) * 0x846ca68bu;
    return twice ^ (twice >> vec3(16u));
}

// Three standard normal numbers that depend only on the particle and the step.
fn noise(particle: u32, steps: u32) -> vec3<f32> {
    let bits = hash(hash(3u * particle + vec3(0u, 1u, 2u)) + hash(vec3(steps)));
    let size = (vec3<f32>(bits >> vec3(9u)) + 0.5) / 8388608.0;
    let turn = vec3<f32>(hash(bits)) / 4294967296.0 - 0.5;
    return sqrt(max(-2.0 * log(size), vec3(0.0))) * cos(6.2831853 * turn);
}

// The BAOAB scheme, with the two half kicks joined: kick, half drift, heat bath, half drift.
@compute @workgroup_size(64)
fn advance(@builtin(global_invocation_id) id: vec3<u32>) {
    let i = id.x;
    if i >= arrayLength(&particles) {
        return;
    }
    let old = particles[i];
    let force = force_total_vec3(i);
    let kicked = old.velocity + TIME_STEP * force;
    let kept = exp(-FRICTION * TIME_STEP);
    let velocity = kept * kicked + sqrt((1.0 - kept * kept) * TEMPERATURE) * noise(i, old.steps);
    // Positions need no wrapping: the cell list takes any finite one.
    particles[i] = Particle(old.position + 0.5 * TIME_STEP * (kicked + velocity), old.steps + 1u, velocity);
}
