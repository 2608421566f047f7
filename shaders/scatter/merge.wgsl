// Adds up equal neighbours in registers before the kernel's `deposit` sees them.

var<private> held_place: u32 = NOWHERE;
var<private> held_term: accrue_Term;

fn offer(place: u32, term: accrue_Term) {
    if !MERGES {
        deposit(place, term);
        return;
    }
    var sum = held_term;
    if place != held_place || !accrue_merge(&sum, term) {
        release();
        held_place = place;
        sum = term;
    }
    held_term = sum;
}

fn release() {
    if MERGES && held_place != NOWHERE {
        deposit(held_place, held_term);
        held_place = NOWHERE;
    }
}
