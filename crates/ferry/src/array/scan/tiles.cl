// Scans a tile in each group. With EXCLUSIVE, the results start with `initial`.
//
// A group reduces its tile, waits for the carry, and only then scans. Memory stays busy as long as
// enough elements can wait at once, so an item holds nothing else meanwhile: its last ROWS runs are
// in registers, and the WAITING runs before them in local memory.

#define WAITING ((PARTS - 1) * ROWS)

typedef VECTOR(in_T, WIDTH) Run;

Acc total_of(in_T run[WIDTH]) {
    Acc total = run[0];
    UNROLLED(i, WIDTH - 1) total = combine(total, (Acc)run[i + 1]);
    return total;
}

// Where a team has got to. Nothing comes before its first row, and no carry into the very first.
typedef struct {
    index_t at;
    Acc carry, rows_before;
    bool has_carry;
} Place;

void scan_row(global Acc *out, index_t len, bool is_whole, in_T run[WIDTH], bool is_first, Place *place) {
    Acc through = combine_if(!is_first, place->rows_before, team_scan(total_of(run)));
    Acc below = from_below(through, 1), running = this_lane() > 0 ? below : place->rows_before;
    place->rows_before = from_lane(through, TEAM - 1);

    // The carry comes last, since a large one would swallow small floats one by one.
    Acc results[WIDTH];
    UNROLLED(i, WIDTH) {
        bool has_running = i > 0 || !is_first || this_lane() > 0;
        if (EXCLUSIVE) results[i] = has_running ? combine(place->carry, running) : place->carry;
        running = combine_if(has_running, running, (Acc)run[i]);
        if (!EXCLUSIVE) results[i] = combine_if(place->has_carry, place->carry, running);
    }
    if (is_whole) {
        STORE_RUN(Acc, out, place->at, results);
    } else {
        UNROLLED(i, WIDTH) if (place->at + i < len) out[place->at + i] = results[i];
    }
    place->at += ROW;
}

GROUP_KERNEL scan(global Acc *out, index_t len, Acc initial, CARRY_PARAMETERS, in_PARAMETERS) {
    local Acc team_totals[TEAMS];
    local CarryRoom carry_room;
    local Run waiting[WAITING > 0 ? WAITING * GROUP : 1];
    PREFETCH_TILE(in, len)
    index_t tile = take_tile(&carry_room, CARRY_ARGUMENTS);
    index_t start = tile * TILE + this_team() * (TILE / TEAMS) + this_lane() * WIDTH;
    bool is_whole = len - tile * TILE >= TILE;

    in_T elements[ROWS][WIDTH];
    Acc team_total = initial;
    #pragma nounroll
    for (uint part = 0; part < PARTS; part++) {
        index_t at = start + part * ROWS * ROW;
        if (is_whole) {
            UNROLLED(row, ROWS) LOAD_RUN(in, elements[row], at + row * ROW);
        } else {
            UNROLLED(row, ROWS) LOAD_LAST_RUN(in, elements[row], at + row * ROW, len);
        }
        UNROLLED(row, ROWS) {
            Acc total = total_of(elements[row]);
            if (!IS_COMMUTATIVE) total = team_reduce(total, TEAM);
            team_total = combine_if(part > 0 || row > 0, team_total, total);
            if (part + 1 < PARTS)
                waiting[(part * ROWS + row) * GROUP + get_local_id(0)] = PACKED(in_T, elements[row]);
        }
    }
    if (IS_COMMUTATIVE) team_total = team_reduce(team_total, TEAM);

    Acc before_team, total = scan_teams(team_total, &before_team, team_totals);
    announce(tile, total, CARRY_ARGUMENTS);
    Acc carry = carry_into(tile, total, &carry_room, CARRY_ARGUMENTS);
    if (EXCLUSIVE) carry = tile > 0 ? combine(initial, carry) : initial;
    bool has_carry = EXCLUSIVE || tile > 0;
    if (this_team() > 0) carry = combine_if(has_carry, carry, before_team);
    Place place = {start, carry, initial, has_carry || this_team() > 0};

    in_T run[WIDTH];
    if (is_whole) {
        // With no branch between them, the rows' shuffles overlap.
        #pragma unroll 8
        for (uint row = 0; row < WAITING; row++) {
            Run packed = waiting[row * GROUP + get_local_id(0)];
            PASTE(UNPACK_, WIDTH)(run, 0, packed);
            scan_row(out, len, true, run, row == 0, &place);
        }
        UNROLLED(row, ROWS) scan_row(out, len, true, elements[row], WAITING + row == 0, &place);
    } else {
        // The last tile is loaded again, which takes far less code to compile.
        #pragma nounroll
        for (uint row = 0; row < PARTS * ROWS && place.at - this_lane() * WIDTH < len; row++) {
            LOAD_LAST_RUN(in, run, place.at, len);
            scan_row(out, len, false, run, row == 0, &place);
        }
    }
}
