// Moves the elements whose mask is not zero to the front of `out`, a tile in each group, and
// writes their count. With PARTITION the count is given, and the other elements follow from there.
//
// A tile is gathered in local memory, part by part. It then waits there for its place in `out`,
// holding few registers, so that many groups can wait at once.

// One scan counts several rows, in a field of FIELD_BITS for each.
#define FIELD_BITS (ROW < 256 ? 8 : 16)
#define FIELDS (32 / FIELD_BITS)
#define COUNT_WORDS ((ROWS + FIELDS - 1) / FIELDS)

// Where this item's run of a row starts in its part.
uint run_start(uint row) { return (this_team() * ROWS + row) * ROW + this_lane() * WIDTH; }

uint field(uint fields, uint i) { return fields >> (i * FIELD_BITS) & ((1 << FIELD_BITS) - 1); }

// Takes a bit for each of an item's elements, and gives how many are set in its team. `before_run`
// gets how many are set before each of the item's runs.
uint count_in_team(uint kept_bits, uint before_run[ROWS]) {
    uint counts[COUNT_WORDS] = {0}, total = 0;
    UNROLLED(row, ROWS) {
        uint count = popcount(kept_bits >> (row * WIDTH) & ((1 << WIDTH) - 1));
        counts[row / FIELDS] |= count << (row % FIELDS * FIELD_BITS);
    }
    UNROLLED(word, COUNT_WORDS) {
        uint running = team_scan(counts[word]), row_totals = from_lane(running, TEAM - 1);
        UNROLLED(i, FIELDS) if (word * FIELDS + i < ROWS) {
            before_run[word * FIELDS + i] = total + field(running - counts[word], i);
            total += field(row_totals, i);
        }
    }
    return total;
}

GROUP_KERNEL compact(global in_T *out, COUNT_PARAMETER, index_t len, CARRY_PARAMETERS,
                     in_PARAMETERS, mask_PARAMETERS) {
    // Parts use the two in turn, which spares a barrier.
    local uint team_totals[2][TEAMS];
    local CarryRoom carry_room;
    // Kept elements fill it from the front, and the others from the back.
    local in_T staged[TILE];
    PREFETCH_TILE(in, len)
    PREFETCH_TILE(mask, len)
    index_t tile = take_tile(&carry_room, CARRY_ARGUMENTS), first = tile * TILE;
    uint present = min(len - first, (index_t)TILE), in_runs = present - present % WIDTH, kept = 0;

    #pragma nounroll
    for (uint part = 0; part < PARTS; part++) {
        in_T elements[ROWS][WIDTH] = {0};
        uint kept_bits = 0;
        // Past the end, an item loads the last whole run again and keeps none of it.
        if (in_runs > 0) UNROLLED(row, ROWS) {
            uint start = part * PART + run_start(row), bits = 0;
            mask_T masks[WIDTH];
            LOAD_RUN(in, elements[row], first + min(start, in_runs - WIDTH));
            LOAD_RUN(mask, masks, first + min(start, in_runs - WIDTH));
            UNROLLED(i, WIDTH) bits |= (masks[i] != 0) << (row * WIDTH + i);
            kept_bits |= start < in_runs ? bits : 0;
        }
        #pragma nounroll
        for (uint at = in_runs; at < present; at++) {
            in_T element = in_LOAD(first + at);
            uint is_kept = mask_LOAD(first + at) != 0;
            UNROLLED(row, ROWS) UNROLLED(i, WIDTH) if (part * PART + run_start(row) + i == at) {
                elements[row][i] = element;
                kept_bits |= is_kept << (row * WIDTH + i);
            }
        }

        uint before_run[ROWS], before_team, before_part = kept;
        kept += scan_teams(count_in_team(kept_bits, before_run), &before_team, team_totals[part % 2]);
        if (part == PARTS - 1) announce(tile, kept, CARRY_ARGUMENTS);
        UNROLLED(row, ROWS) {
            uint rank = before_part + (this_team() > 0 ? before_team : 0) + before_run[row];
            UNROLLED(i, WIDTH) {
                if (kept_bits >> (row * WIDTH + i) & 1)
                    staged[rank++] = elements[row][i];
                else if (PARTITION)
                    staged[TILE - 1 - (part * PART + run_start(row) + i - rank)] = elements[row][i];
            }
        }
    }

    // No more can have been kept than there were, which makes it 0 in the first tile.
    index_t carry = min(carry_into(tile, kept, &carry_room, CARRY_ARGUMENTS), first);
    barrier(CLK_LOCAL_MEM_FENCE);
    #pragma unroll 4
    for (uint i = get_local_id(0); i < kept; i += GROUP) out[carry + i] = staged[i];
#if PARTITION
    for (uint i = get_local_id(0); i < present - kept; i += GROUP)
        out[min(count + (first - carry) + i, len - 1)] = staged[TILE - 1 - i];
#else
    if (get_local_id(0) == 0 && len - first <= TILE) *count = carry + kept;
#endif
}
