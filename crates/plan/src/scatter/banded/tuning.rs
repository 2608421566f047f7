//! The plain numbers of the banded route.

/// The range of values that the planes must hold at least, and that they hold if there is room. A billion
/// normally distributed values span about 36 binades.
pub const LEAST_BINADES: u32 = 48;
pub const MOST_BINADES: u32 = 96;
/// How much wider than a sample's the range of all values usually is.
pub const UNSEEN_BINADES: u32 = 20;
/// With fewer, reading the planes costs more than the adds save.
pub const LEAST_VALUES_A_CELL: u64 = 4;
/// Fewer values do not earn back the probe, and the dispatches that stand by.
pub const LEAST_VALUES: u64 = 1 << 24;
/// Partitioning is faster on shorter rows and on longer ones, and into fewer cells.
pub const ROW_WORDS: u32 = 4;
pub const LEAST_CELLS: u64 = 1 << 21;
/// Indices are local if they mostly lie within this many bins of those a few rows on.
pub const LOCAL_BINS: u32 = 1024;
/// The bytes of busy words beyond which adds wait for memory, and partitioning is faster.
pub const CACHE_BYTES: u64 = 36 << 20;
/// Adds to one cache line wait for each other. That sets the pace if it gets more than one in this many.
pub const HOTTEST: u32 = 100;
/// Workgroup memory is used if it holds one cell in this many.
pub const CACHED_SHARE: u64 = 5;
/// The percentage of single values that may miss workgroup memory before partitioning is faster.
pub const MOST_UNCACHED: u32 = 60;
/// Planes with fewer cells than this have copies, so that their adds spread over all of the GPU's cache.
pub const SPREAD_CELLS: u64 = 1 << 18;
pub const MOST_COPIES: u64 = 8;
/// Elements for a workgroup that has no cache to flush. With more, workgroups that run together lie far
/// apart in the input, and share fewer cache lines.
pub const LONGEST_SPAN: u32 = 8192;
/// Workgroups that finish cells, beyond which each takes more.
pub const FINISHING_GROUPS: u32 = 2048;
