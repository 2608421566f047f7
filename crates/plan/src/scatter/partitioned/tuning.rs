//! The plain numbers of the partitioned route.

use crate::scatter::tuning::Group;

/// Fewer values do not earn back the three dispatches.
pub const LEAST_VALUES: u32 = 1 << 19;
pub const LEAST_GROUP: Group = Group { threads: 64, words: 2048 };

/// Longer rows stay in the input, and their records carry their numbers.
pub const MOST_CARRIED_WORDS: u32 = 4;
/// Columns of a wide row that one workgroup takes: 256 bytes of `f32`.
pub const BLOCK_COLUMNS: u32 = 64;

/// A longer tile gives longer runs, but would not fit the registers.
pub const LONGEST_TILE: u32 = 8192;
/// The registers for the rows of a sorting workgroup, and the most that one invocation has for them.
pub const SORT_REGISTERS: u32 = 48 << 10;
pub const MOST_SORT_REGISTERS: u32 = 112;
/// A workgroup waits for its first tile, and has the others loaded meanwhile.
pub const MOST_TILES_EACH: u32 = 16;
/// The fewest runs of a tile where there are two sorts.
pub const LEAST_FOLDED_RUNS: u32 = 256;
/// Below this many words of values in the average run, a second sort is faster than reading them.
pub const LEAST_RUN_WORDS: u32 = 6;
/// How many times over a tile may be read before sorting it once, or twice, is faster.
pub const MOST_PULLS: [u32; 2] = [3, 5];

/// The invocations that collect rows of one word, and longer ones, which need twice the registers.
pub const COLLECT_THREADS: [u32; 2] = [1024, 512];
/// Each list of pulled units ends with barriers, and takes room from the slots.
pub const SHORTEST_LIST: u32 = 96;
/// With more waves of partitions, those of CUDA take twice the workgroup memory. More still would leave too little cache.
pub const MOST_ROOMY_WAVES: u64 = 2;
/// Pieces are so small that this many waves of them would hold all rows.
pub const WAVES_OF_PIECES: u32 = 3;
/// The rows of a piece for each of its bins, below which flushing them costs more than sharing the work saves.
pub const PIECE_ROWS_A_BIN: u32 = 4;
/// With this many cells for each element, it pays to pick out the cells in use before rounding.
pub const SPARSE_CELLS: u64 = 4;
/// Workgroups that resolve the pool.
pub const RESOLVING_GROUPS: u32 = 512;
