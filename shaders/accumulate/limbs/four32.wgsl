// Adds four digits to 32-bit limbs in the buffer. Each add waits for the carry of the one before, so the four take their
// steps together.

// imports: accumulate/status, number/wide
// needs: accrue_LIMBS, accrue_buffer, accrue_report, accrue_stride

// Returns what the limb held, or 0 if nothing was added.
fn accrue_add_to_limb(cell: u32, plane: u32, addend: u32) -> u32 {
    var before = 0u;
    if (addend != 0u) & (plane < accrue_LIMBS) {
        before = atomicAdd(&accrue_buffer.words[plane * accrue_stride() + cell], addend);
    }
    return before;
}

// A digit is a signed word, whose lowest bit goes to this one of its cell's `bits`.
fn accrue_store_digits(cells: vec4<u32>, bits: vec4<u32>, digits: vec4<u32>) {
    let shifts = bits & vec4(31u);
    var addends = digits << shifts;
    var uppers = vec4<u32>(vec4<i32>(digits) >> min(32u - shifts, vec4(31u))) + (addends >> vec4(31u));
    for (var planes = bits >> vec4(5u); any((addends | uppers) != vec4(0u)); planes += 1u) {
        accrue_report(select(0u, accrue_LIMBS_EXHAUSTED, any((addends != vec4(0u)) & (planes >= vec4(accrue_LIMBS)))));
        let before = vec4(
            accrue_add_to_limb(cells.x, planes.x, addends.x),
            accrue_add_to_limb(cells.y, planes.y, addends.y),
            accrue_add_to_limb(cells.z, planes.z, addends.z),
            accrue_add_to_limb(cells.w, planes.w, addends.w),
        );
        let after = before + addends;
        let overflowed = ((before ^ after) & (addends ^ after)) >= vec4(accrue_SIGN);
        addends = uppers + select(vec4(0u), vec4<u32>(vec4<i32>(addends) >> vec4(31u)) | vec4(1u), overflowed);
        uppers = vec4(0u);
    }
}
