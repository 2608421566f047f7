//! The WGSL that is handed to users, and the names in it.

use accrue::cells::{CellList, Domain, Grid};
use accrue::{Append, DropIn, DropInOptions};

use crate::support::devices::CORE;

#[test]
fn the_text_holds_only_what_was_asked_for_and_may_follow_a_shader() {
    let text = DropInOptions::new().largest(200.0).width(2).workgroup_slots(0).wgsl("heat", 0, 0).unwrap();
    assert!(text.contains("fn heat_add_vec2") && !text.contains("heat_add_vec3") && !text.contains("workgroup"));
    assert!(text.lines().count() < 350, "{} lines", text.lines().count());
    let shader = "diagnostic(off, derivative_uniformity); fn mine() { heat_add(0u, 1.0); } // No line ends this";
    naga::front::wgsl::parse_str(&(shader.to_owned() + &text)).unwrap();
}

#[test]
fn the_wgsl_takes_only_documented_names_from_the_user() {
    let list = CellList::new(&CORE, &Grid::new(&Domain::periodic(&[1.0, 1.0]), &[4, 4]).unwrap(), 1).unwrap();
    let (drop_in, cells) = (include_str!("../../docs/drop-in.md"), include_str!("../../docs/cells.md"));
    for (text, name, page) in [
        (DropInOptions::new().integer().wgsl("accrue", 0, 0).unwrap(), "accrue_", drop_in),
        (Append::new(&CORE).unwrap().wgsl("hits", 0, 0), "hits_", drop_in),
        (list.wgsl("near", 0, 0), "near_", cells),
    ] {
        for word in text.split(|letter: char| letter != '_' && !letter.is_alphanumeric()) {
            let is_taken = word.strip_prefix(name).is_some_and(|rest| !rest.starts_with("internal_"));
            assert!(!is_taken || page.contains(word), "{word} is not documented");
        }
    }
}

#[test]
fn a_name_that_cannot_start_an_identifier_is_refused() {
    let heat = DropIn::new(&CORE, 1, &DropInOptions::new()).unwrap();
    for name in ["", "2d", "my heat", "_", "a;b\n"] {
        assert!(DropInOptions::new().wgsl(name, 0, 0).unwrap_err().to_string().contains("identifier"));
        let text = heat.wgsl(name, 0, 0);
        assert!(naga::front::wgsl::parse_str(&text).unwrap_err().emit_to_string(&text).contains("cannot start"));
    }
    naga::front::wgsl::parse_str(&heat.wgsl("_wärme2", 0, 0)).unwrap();
}
