// For a dispatch that an earlier one may have made needless. That one leaves 0 here if so, and otherwise
// all ones. It is no flag, since Mesa 22 can crash if a branch depends on a uniform buffer alone.

@group(0) @binding(23) var<uniform> needed_groups: u32;

fn is_needed(group: u32) -> bool {
    return group < needed_groups;
}
