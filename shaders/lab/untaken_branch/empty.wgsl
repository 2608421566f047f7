fn in_branch(state: u32) {}
