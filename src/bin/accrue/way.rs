//! Whether `scatter` streams its input, and where to.

use accrue::Method;

/// Past this, neither an input nor a GPU's accumulator is held whole if the twin can do with less.
const LARGE_BYTES: u64 = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    AtOnce,
    Streamed,
    StreamedOnTwin,
}

impl Way {
    pub fn choose(input_bytes: u64, accumulator_bytes: u64, saves_state: bool, method: Method) -> Self {
        let is_sparse = input_bytes < accumulator_bytes;
        // Only with the same bits may the twin stand in for the adapter that was chosen.
        let is_reproducible = !matches!(method, Method::Float | Method::Cas);
        if is_sparse && input_bytes <= LARGE_BYTES && !saves_state {
            Self::AtOnce
        } else if is_sparse && accumulator_bytes > LARGE_BYTES && is_reproducible {
            Self::StreamedOnTwin
        } else {
            Self::Streamed
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_input_is_never_read_whole() {
        let choose = |input_mib: u64, accumulator_mib: u64, saves_state, method| {
            Way::choose(input_mib << 20, accumulator_mib << 20, saves_state, method)
        };
        assert_eq!(choose(100, 27_000, false, Method::Exact), Way::AtOnce);
        assert_eq!(choose(100, 27_000, true, Method::Exact), Way::StreamedOnTwin);
        assert_eq!(choose(2000, 27_000, false, Method::Exact), Way::StreamedOnTwin);
        assert_eq!(choose(2000, 4000, false, Method::Float), Way::Streamed);
        assert_eq!(choose(100, 200, true, Method::Exact), Way::Streamed);
        assert_eq!(choose(9000, 4000, false, Method::Exact), Way::Streamed);
    }
}
