//! Seeded inputs. They are made without rounding, so that every host makes the same.

use crate::{Dtype, Value};

/// What the values of a case are like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Values {
    /// Floats from 2^-12 to 4 in magnitude, or integers below 2^15.
    Ordinary,
    /// The type's whole range. Most floats cancel so that the low limbs show, and a few are not finite.
    Extreme,
    /// Small whole `f32` numbers, which add without rounding in any order.
    Whole,
}

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, limit: u32) -> u32 {
        (self.next() % u64::from(limit)) as u32
    }

    /// Half uniform indices, then runs, then mostly one hot bin, with a few out of range.
    fn indices(&mut self, rows: usize, bins: u32) -> Vec<u32> {
        let (hot, mut previous) = (self.below(bins), 0);
        let mut index = |row: usize| {
            previous = match row * 4 / rows {
                2 if self.below(20) != 0 => previous,
                3 if self.below(5) != 0 => hot,
                _ => self.below(bins),
            };
            match row % 4099 {
                77 => bins,
                78 => u32::MAX,
                _ => previous,
            }
        };
        (0..rows).map(&mut index).collect()
    }

    fn bits(&mut self, dtype: Dtype, values: Values) -> u64 {
        let (noise, negative) = (self.next(), dtype.has_sign() && self.below(2) == 1);
        if values == Values::Whole {
            return (self.below(200) as f32 - 80.0).to_bits().into();
        }
        if !dtype.is_float() {
            let most_bits = if values == Values::Ordinary { 15 } else { dtype.bits() };
            let magnitude = noise >> (63 - self.below(most_bits));
            return if negative { magnitude.wrapping_neg() } else { magnitude };
        }
        let field = match values {
            Values::Ordinary => dtype.top_field() / 2 + 1 - self.below(14),
            _ => self.below(dtype.top_field()),
        };
        let magnitude = u64::from(field) << dtype.fraction() | noise >> (64 - dtype.fraction());
        u64::from(negative) << (dtype.bits() - 1) | if self.below(16) == 0 { 0 } else { magnitude }
    }

    /// `count` finite numbers.
    pub fn numbers<T: Value>(&mut self, count: usize, values: Values) -> Vec<T> {
        (0..count).map(|_| from_bits(self.bits(T::DTYPE, values))).collect()
    }

    /// `rows` indices, each with `width` values.
    pub fn rows<T: Value>(&mut self, rows: usize, bins: u32, width: usize, values: Values) -> (Vec<u32>, Vec<T>) {
        let dtype = T::DTYPE;
        let mut indices = self.indices(rows, bins);
        let mut numbers: Vec<u64> = (0..rows * width).map(|_| self.bits(dtype, values)).collect();
        if values == Values::Extreme && dtype.is_float() {
            let sign = 1 << (dtype.bits() - 1);
            for row in (0..rows - 1).step_by(2) {
                // An odd row far from this one takes back whatever lies above the bin's own threshold.
                let other = (rows - 2 - row) | 1;
                indices[other] = indices[row];
                let threshold = Self(indices[row].into()).next() % sign;
                for column in 0..width {
                    let bits = numbers[row * width + column];
                    numbers[other * width + column] = if bits % sign < threshold { bits } else { bits ^ sign };
                }
            }
            let infinity = u64::from(dtype.top_field()) << dtype.fraction();
            for (row, special) in [infinity, infinity | sign, infinity | sign | 5].into_iter().enumerate() {
                numbers[row * width] = special;
            }
        }
        (indices, numbers.into_iter().map(from_bits).collect())
    }
}

fn from_bits<T: Value>(bits: u64) -> T {
    let mut number = T::zeroed();
    T::DTYPE.put(bits, bytemuck::bytes_of_mut(&mut number));
    number
}
