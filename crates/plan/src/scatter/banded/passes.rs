//! Lists the dispatches of the banded route.

use super::ring::Ring;
use super::tuning;
use crate::Route;
use crate::plan::{Draft, Name, Program};
use crate::scatter::job::Job;
use crate::scatter::kernel::Kernel;
use crate::scatter::lister::{ACCUMULATOR, Lister, TABLES};
use crate::scatter::route::STANDBY_GROUPS;
use crate::scatter::shape::Shape;
use crate::scatter::tuning::{Group, Tuning};
use crate::shader::wgsl;

/// The survey, and the indices that were out of range.
const TABLE_BYTES: u64 = 32;

fn with_ring<'a>(job: &'a Job, group: Group, ring: &Ring) -> Kernel<'a> {
    // The binades of the busiest band whose values fit a word of workgroup memory.
    let reach = if ring.slots == 0 { ring.band } else { ring.band.min(31 - job.layout.values.fraction()) };
    let mut kernel = Kernel::new(job, group);
    kernel.number("BAND", ring.band).number("PLANES", ring.planes).number("COPIES", ring.copies);
    kernel.number("WORDS", ring.words).number("SLOTS", ring.slots).number("PAGES", ring.pages).number("REACH", reach);
    kernel
}

fn probe(job: &Job, device: &Tuning, ring: &Ring) -> Program {
    let needs_cache = job.width * ring.words == 1;
    // The probe reckons with no more than three busy planes.
    let sixteenths_in_cache = (16 * tuning::CACHE_BYTES / ring.plane_bytes()).min(3 * 16) as u32;
    with_ring(job, device.roomy, ring)
        .input()
        .flag("FORCED", job.options.route == Route::Banded)
        .number("UNSEEN_BINADES", tuning::UNSEEN_BINADES)
        .number("CACHE_SHARE", sixteenths_in_cache)
        .number("HOTTEST", tuning::HOTTEST)
        .number("MOST_UNCACHED", if needs_cache { tuning::MOST_UNCACHED } else { 100 })
        .number("LOCAL_BINS", tuning::LOCAL_BINS)
        .program("probe", wgsl!["scatter/banded/probe"])
}

fn add(lister: &mut Lister<'_>, ring: &Ring) {
    let (job, device, elements) = (lister.job, lister.tuning, lister.elements());
    let (group, cache, span) = if ring.slots == 0 {
        (device.compact, wgsl!["scatter/banded/no_cache"], 0..tuning::LONGEST_SPAN)
    } else {
        // Each workgroup has a cache to flush, so there is one wave of them.
        (
            device.roomy,
            wgsl!["scatter/banded/cache"],
            elements.div_ceil(device.wave(device.roomy.words))..device.longest_span(),
        )
    };
    let add = with_ring(job, group, ring)
        .input_in_quads(&lister.shape, true)
        .with(cache)
        .program("add", wgsl!["scatter/banded/add"]);
    lister.walk(&add, elements, span, 1);
}

fn finish(lister: &mut Lister<'_>, ring: &Ring) {
    let (job, group) = (lister.job, lister.tuning.compact);
    let Some(finish) = job.finish else { return };
    let cells = job.cells() as u32;
    let cells_each = cells.div_ceil(tuning::FINISHING_GROUPS * group.threads).next_power_of_two();
    let program = with_ring(job, group, ring)
        .with(wgsl!["scatter/stated_step"])
        .output(finish, false)
        .number("CELLS_EACH", cells_each)
        .program("finish", wgsl!["scatter/banded/finish"]);
    lister.push(&program, [cells.div_ceil(cells_each * group.threads), 1], cells);
}

pub fn list(job: &Job, device: &Tuning, ring: &Ring) -> Draft {
    let shape = Shape { slab_bins: job.bins, slabs_at_once: 1, chunk_rows: job.rows.max(1), stored_bins: 0 };
    let mut lister = Lister::new(job, device, shape);
    lister.draft.note(|| format!("{ring:?}"));
    lister.draft.workspace(TABLES, TABLE_BYTES);
    lister.draft.scratch(ACCUMULATOR, ring.bytes());
    let trial_bytes = 16 * u64::from(1 + ring.pages.div_ceil(4));
    for (binding, name, bytes) in [("trial", Name("trial", 0), trial_bytes), ("standby_groups", STANDBY_GROUPS, 0)] {
        let view = lister.draft.workspace(name, bytes).whole();
        lister.bind(binding, view);
    }
    lister.params.stride = ring.stride;
    lister.enter_slab(0);
    lister.enter_chunk(0);
    lister.push(&probe(job, device, ring), [1, 1], 0);
    add(&mut lister, ring);
    finish(&mut lister, ring);
    lister.draft
}
