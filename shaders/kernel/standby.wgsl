// For a dispatch that an earlier one may have made needless. It has then left 0 here, and otherwise all ones.

@group(0) @binding(23) var<uniform> needed_groups: u32;

fn is_needed(group: u32) -> bool {
    return group < needed_groups;
}
