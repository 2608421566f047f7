// Adds a slot of an exact sum of floats to its cell in the accumulator, four limbs at a time.

// imports: accumulate/window
// needs: accrue_UNIT, accrue_flush_slot, accrue_local, accrue_store_digits, window

fn local_limb(home: u32, limb: u32) -> u32 {
    return select(0u, atomicLoad(&accrue_local[min(limb, window.limbs - 1u) * window.stride + home]), limb < window.limbs);
}

fn flush_slot(home: u32, cell: u32) {
    for (var first = 0u; first < window.limbs; first += 4u) {
        let limbs = first + vec4(0u, 1u, 2u, 3u);
        let digits = vec4(local_limb(home, limbs.x), local_limb(home, limbs.y), local_limb(home, limbs.z), local_limb(home, limbs.w));
        accrue_store_digits(vec4(cell), u32(window.unit - accrue_UNIT) + 32u * limbs, digits);
    }
    let other_planes = accrue_Window(window.unit, 0u, window.flags, window.counts, window.stride);
    accrue_flush_slot(other_planes, window.limbs * window.stride + home, cell);
}
