//! Seeded inputs.

use accrue::Value;

use super::from_bits;
use super::oracle::format;

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, limit: usize) -> usize {
        (self.next() % limit as u64) as usize
    }

    /// Stretches of uniform indices, of runs and of one hot bin, with every seventh bin left empty.
    pub fn indices(&mut self, rows: usize, bins: usize) -> Vec<u32> {
        let hot = self.below(bins);
        let mut previous = 0;
        let mut index = |row: usize| {
            previous = match row * 4 / rows {
                1 if self.below(20) != 0 => previous,
                2 if self.below(5) != 0 => hot,
                _ => self.below(bins),
            };
            (previous - usize::from(previous % 7 == 6)) as u32
        };
        (0..rows).map(&mut index).collect()
    }

    /// Floats whose exponent fields lie within `spread` of `centre`, or integers of about that many
    /// bits. One in sixteen is zero.
    pub fn near<T: Value>(&mut self, count: usize, centre: u32, spread: u32) -> Vec<T> {
        let mut value = |_| {
            let size = u64::from(centre.saturating_sub(self.below(spread as usize + 1) as u32));
            let (noise, negative, zero) = (self.next(), self.next() & 1, self.below(16) == 0);
            let magnitude = match format(T::DTYPE) {
                _ if zero => 0,
                Some((_, fraction)) => size << fraction | noise >> (64 - fraction),
                None => noise >> (63 - size),
            };
            from_bits(match T::DTYPE {
                accrue::Dtype::U32 | accrue::Dtype::U64 => magnitude,
                dtype if dtype.is_float() => magnitude | negative << (8 * dtype.size() - 1),
                _ if negative == 1 => magnitude.wrapping_neg(),
                _ => magnitude,
            })
        };
        (0..count).map(&mut value).collect()
    }

    /// Values of ordinary size.
    pub fn ordinary<T: Value>(&mut self, count: usize) -> Vec<T> {
        match format(T::DTYPE) {
            Some((exponent_bits, _)) => self.near(count, 1 << (exponent_bits - 1), 12),
            None => self.near(count, 14, 14),
        }
    }

    /// Finite values from the type's whole range.
    pub fn anywhere<T: Value>(&mut self, count: usize) -> Vec<T> {
        let top = format(T::DTYPE).map_or(8 * size_of::<T>() as u32 - 1, |(exponent_bits, _)| (1 << exponent_bits) - 2);
        self.near(count, top, top)
    }

    /// Indices and values from the whole range, in which the largest values of a bin mostly cancel,
    /// so that the low limbs decide the result. A few are infinite or NaN.
    pub fn cancelling<T: Value>(&mut self, rows: usize, bins: usize, width: usize) -> (Vec<u32>, Vec<T>) {
        let mut indices = self.indices(rows, bins);
        let mut values: Vec<T> = self.anywhere(rows * width);
        let Some((exponent_bits, fraction)) = format(T::DTYPE) else { return (indices, values) };
        let sign = 1 << (exponent_bits + fraction);
        for row in 0..rows / 2 {
            let twin = rows - 1 - row;
            indices[twin] = indices[row];
            let kept_below = u64::from(indices[row]).wrapping_mul(0x9e37_79b9_7f4a_7c15) % sign;
            for (own, other) in (row * width..).zip(twin * width..).take(width) {
                let bits = super::bits(values[own]);
                values[other] = from_bits(if bits % sign < kept_below { bits / 2 % sign } else { bits ^ sign });
            }
        }
        let infinity = sign - (1 << fraction);
        for special in [infinity, infinity | sign, infinity | 1, infinity | sign | 5, infinity] {
            values[self.below(rows / 4) * width] = from_bits(special);
        }
        (indices, values)
    }
}
