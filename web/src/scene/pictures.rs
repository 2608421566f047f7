//! Totals as RGBA pixels.

use super::photons::COLOURS;

/// How much of each colour the water lets through.
const TINT: [f32; COLOURS] = [0.3, 0.78, 1.0];
const AMBIENT: [f32; COLOURS] = [0.0, 0.06, 0.13];

/// The light on the floor, given the photons that a bin gets on average.
pub fn light(totals: &[f32], average: f32) -> Vec<u8> {
    let gains = TINT.map(|tint| 0.38 * tint / average);
    let pixel = |totals: &[f32]| {
        let [red, green, blue] = [0, 1, 2].map(|colour| {
            let exposure = totals[colour] * gains[colour] + AMBIENT[colour];
            (255.0 * exposure / (1.0 + exposure * exposure).sqrt()) as u8
        });
        [red, green, blue, u8::MAX]
    };
    totals.chunks_exact(COLOURS).map(pixel).collect::<Vec<_>>().into_flattened()
}

/// A map that is black where the two results have the same bits, and brighter the more last places
/// they are apart; and how many pixels differ.
pub fn changes(first: &[f32], second: &[f32]) -> (Vec<u8>, usize) {
    const BY_LAST_PLACES: [[u8; 4]; 5] =
        [[0, 0, 0, 255], [92, 36, 16, 255], [214, 104, 28, 255], [255, 190, 84, 255], [255, 248, 220, 255]];
    let mut changed = 0;
    let pixel = |(first, second): (&[f32], &[f32])| {
        let apart = first.iter().zip(second).map(|(a, b)| a.to_bits().abs_diff(b.to_bits())).max().unwrap_or(0);
        changed += usize::from(apart != 0);
        BY_LAST_PLACES[apart.min(4) as usize]
    };
    let pixels: Vec<_> = first.chunks_exact(COLOURS).zip(second.chunks_exact(COLOURS)).map(pixel).collect();
    (pixels.into_flattened(), changed)
}
