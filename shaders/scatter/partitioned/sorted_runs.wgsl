// Shares the runs of a piece that lie among the records. A team of lanes takes every so many, and walks them a quad at
// a time as if they lay end to end. WALKERS of the invocations have a walk of their own.

// imports: scatter/partitioned/piece, scatter/partitioned/tables
// needs: SORTS_TWICE, TILE, WALKERS, add_fetches

// A run that would take its team over 2^TURN_BITS turns waits for a second round, with teams as many times as large.
const TURN_BITS = 4u;

// The extent of the stripes with such runs.
var<workgroup> long_stripes: array<atomic<u32>, 2>;

struct Walk {
    stripes: Stripes,
    teams: u32,
    lanes: u32,
    long_rows: u32,
    takes_long: bool,
    // The entry of this stripe is on its way.
    stripe: u32,
    ahead: Entry,
    // The current run, and where the lane is in it.
    first_row: u32,
    rows: u32,
    quad: u32,
    end_quad: u32,
}

var<private> walk: Walk;

// Returns whether the lane has one in this turn. It moves on by one run at most: with a loop here, CUDA would let the
// other lanes go ahead, and the warp would stay split.
fn reach_next_quad() -> bool {
    if walk.quad >= walk.end_quad && walk.stripe < walk.stripes.count {
        let run = run_in(walk.ahead, false);
        let is_long = (run & 0xffffu) > walk.long_rows;
        if is_long && !walk.takes_long {
            atomicMax(&long_stripes[0], ~walk.stripe);
            atomicMax(&long_stripes[1], walk.stripe + 1u);
        }
        walk.rows = select(0u, run & 0xffffu, is_long == walk.takes_long);
        walk.first_row = select(walk.ahead.tile, dealt_tile(dealers, walk.ahead.tile - input_tiles()), SORTS_TWICE) * TILE + (run >> 16u);
        walk.quad += walk.first_row / 4u - walk.end_quad;
        walk.end_quad = (walk.first_row + select(walk.rows + 3u, 0u, walk.rows == 0u)) / 4u;
        walk.stripe += walk.teams;
        walk.ahead = load_entry(walk.stripes, walk.stripe);
    }
    return walk.quad < walk.end_quad;
}

// A barrier must follow.
fn forget_long_runs(thread: u32) {
    if thread < 2u {
        atomicStore(&long_stripes[thread], 0u);
    }
}

// A team takes about two turns for a short run, so that few lanes find nothing in it. It has at least one run.
fn lane_bits_for(stripes: Stripes) -> u32 {
    let usual_rows = piece.rows / (stripes.end_tile - stripes.first_tile);
    let lanes = max(min(usual_rows * 3u / 16u, 8u), usual_rows / 8u);
    return firstLeadingBit(lanes | (WALKERS >> firstLeadingBit(stripes.count)) | 1u);
}

fn add_sorted_runs(stripes: Stripes, walker: u32) {
    // Teams are a power of two, and large ones would leave many of any other number idle.
    const MOST_LANE_BITS = firstLeadingBit(select(max(WALKERS / 8u, 1u), WALKERS, (WALKERS & (WALKERS - 1u)) == 0u));
    var chosen = vec2(0u, stripes.count);
    for (var round = 0u; round < 2u; round++) {
        if chosen.x < chosen.y {
            let lane_bits = min(lane_bits_for(stripes) + round * TURN_BITS, MOST_LANE_BITS);
            walk.takes_long = round == 1u;
            walk.long_rows = select(4u << (TURN_BITS + lane_bits), walk.long_rows, walk.takes_long);
            walk.teams = WALKERS >> lane_bits;
            walk.lanes = 1u << lane_bits;
            walk.stripes = Stripes(stripes.first_tile, stripes.end_tile, select(0u, chosen.y, (walker >> lane_bits) < walk.teams));
            walk.stripe = chosen.x + (min(walker, WALKERS) >> lane_bits);
            walk.ahead = load_entry(stripes, walk.stripe);
            walk.quad = walker & (walk.lanes - 1u);
            walk.end_quad = 0u;
            add_fetches(false);
        }
        workgroupBarrier();
        chosen = vec2(~atomicLoad(&long_stripes[0]), atomicLoad(&long_stripes[1]));
    }
}
