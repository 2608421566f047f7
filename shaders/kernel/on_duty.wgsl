// For a dispatch that runs whatever earlier ones found.

fn is_needed(group: u32) -> bool {
    return true;
}
