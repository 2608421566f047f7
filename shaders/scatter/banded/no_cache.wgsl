// For jobs with far more cells than workgroup memory holds.

fn clear_cache(thread: u32) {}

fn left_by_cache(cell: u32, binade: u32, term: i64) -> i64 {
    return term;
}

fn flush_cache(thread: u32) {}
