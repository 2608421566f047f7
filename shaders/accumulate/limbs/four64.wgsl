// As four32.wgsl, for 64-bit limbs, which take a digit in one add.

// imports: number/decode
// needs: accrue_LIMBS, accrue_add_words

fn accrue_store_digits(cells: vec4<u32>, bits: vec4<u32>, digits: vec4<u32>) {
    for (var item = 0u; item < 4u; item++) {
        if digits[item] != 0u {
            accrue_add_words(cells[item], bits[item] >> 5u, accrue_LIMBS, accrue_spread_word(digits[item], bits[item] & 31u));
        }
    }
}
