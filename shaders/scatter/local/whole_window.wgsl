// For all but exact sums of floats: the window is the whole accumulator, and holds every value.

// imports: accumulate/window, scatter/quad
// needs: accrue_COUNTED, accrue_LOCAL_LIMBS, accrue_UNIT, accrue_flush_slot, offer, window

fn choose_window(failures: u32, slots: u32) -> accrue_Window {
    return accrue_Window(accrue_UNIT, accrue_LOCAL_LIMBS, 0u, u32(accrue_COUNTED), 0u);
}

fn add_quad(quad: Quad, slots: vec4<u32>) {
    offer(quad, slots, accrue_UNIT);
}

fn flush_slot(home: u32, cell: u32) {
    accrue_flush_slot(window, home, cell);
}

fn has_missed() -> bool {
    return false;
}
