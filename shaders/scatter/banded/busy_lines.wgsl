// Chooses the lines that workgroups keep in their own memory: those that most of a sample falls in.

// imports: scatter/banded/ring, scatter/pass, scatter/range
// needs: PAGES, SLOTS, THREADS, WIDTH, load_index

const SAMPLES = 16384u;
// Lines with more of the sample are all as busy.
const BUSIEST = 63u;

// The sample's values in each line. In the end, the first word of each page is the trial's.
var<workgroup> line_hits: array<atomic<u32>, PAGES * PAGE_LINES>;
// How many lines have each number of hits.
var<workgroup> lines_with: array<atomic<u32>, BUSIEST + 1u>;
// The lines that are kept, and those among them that asked for what room the busier ones leave.
var<workgroup> lines_kept: array<atomic<u32>, 2>;

// A barrier must follow.
fn clear_lines(thread: u32) {
    for (var line = thread; line < max(PAGES * PAGE_LINES, BUSIEST + 1u); line += THREADS) {
        atomicStore(&line_hits[min(line, PAGES * PAGE_LINES - 1u)], 0u);
        atomicStore(&lines_with[line % (BUSIEST + 1u)], 0u);
        atomicStore(&lines_kept[line % 2u], 0u);
    }
}

fn count_in_line(bin: u32, element: u32) {
    if bin < params.bins {
        atomicAdd(&line_hits[(bin * WIDTH + element % WIDTH) / LINE_CELLS], 1u);
    }
}

fn choose_page(page: u32, least_hits: u32, room_left: u32) {
    var masks = vec2(0u);
    for (var line = 0u; line < PAGE_LINES; line++) {
        let hits = min(atomicLoad(&line_hits[page * PAGE_LINES + line]), BUSIEST);
        masks |= vec2(u32(hits > least_hits), u32(hits == least_hits)) << vec2(line);
    }
    let asked = countOneBits(masks.y);
    let mask = masks.x | select(0u, masks.y, atomicAdd(&lines_kept[1], asked) + asked <= room_left);
    let word = mask | (atomicAdd(&lines_kept[0], countOneBits(mask)) << PAGE_LINES);
    atomicStore(&line_hits[page * PAGE_LINES], word);
}

// A barrier must come between this and `chosen_page`.
fn choose_lines(thread: u32) {
    for (var first = 0u; first < SAMPLES / 4u; first += THREADS) {
        let count = max(params.rows, 1u) * WIDTH;
        let elements = min(probed(first + thread, SAMPLES / 4u, count) + vec4(0u, 1u, 2u, 3u), vec4(count - 1u));
        let rows = elements / WIDTH;
        let bins = vec4(load_index(rows.x), load_index(rows.y), load_index(rows.z), load_index(rows.w));
        count_in_line(bins.x, elements.x);
        count_in_line(bins.y, elements.y);
        count_in_line(bins.z, elements.z);
        count_in_line(bins.w, elements.w);
    }
    workgroupBarrier();
    for (var line = thread; line < PAGES * PAGE_LINES; line += THREADS) {
        atomicAdd(&lines_with[min(atomicLoad(&line_hits[line]), BUSIEST)], 1u);
    }
    workgroupBarrier();
    for (var page = thread; page < PAGES; page += THREADS) {
        var least_hits = BUSIEST;
        var room_left = SLOTS / LINE_CELLS;
        for (; least_hits != 0u && atomicLoad(&lines_with[least_hits]) <= room_left; least_hits--) {
            room_left -= atomicLoad(&lines_with[least_hits]);
        }
        choose_page(page, least_hits, room_left);
    }
}

fn chosen_page(page: u32) -> u32 {
    return atomicLoad(&line_hits[min(page, PAGES - 1u) * PAGE_LINES]);
}
