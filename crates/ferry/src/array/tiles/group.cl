// Reductions and scans within a group of GROUP items, which keep the operands' order and need no
// identity. They work on the type Acc, through combine(left, right).
//
// A team is TEAM items that can shuffle: a sub-group where its size is known, and else one item.

#define TEAMS (GROUP / TEAM)
#define GROUP_KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void

// A tile is loaded in PARTS parts, in each of which a team takes ROWS rows. A row holds a run for
// each of the team's items.
#define ROW (TEAM * WIDTH)
#define PART (TEAMS * ROWS * ROW)
#define TILE (PARTS * PART)

#if TEAM > 1
#define this_team() get_sub_group_id()
#define this_lane() get_sub_group_local_id()
#define from_lane(value, lane) sub_group_shuffle(value, lane)
#define from_below(value, distance) sub_group_shuffle_up(value, distance)
#else
#define this_team() ((uint)get_local_id(0))
#define this_lane() 0u
#define from_lane(value, lane) (value)
#define from_below(value, distance) (value)
#endif

Acc combine_if(bool has_left, Acc left, Acc right) {
    Acc both = combine(left, right);
    return has_left ? both : right;
}

// Inclusive.
Acc team_scan(Acc value) {
    #pragma unroll
    for (uint distance = 1; distance < TEAM; distance *= 2)
        value = combine_if(this_lane() >= distance, from_below(value, distance), value);
    return value;
}

// Combines the values of the first `count` lanes, for every lane.
Acc team_reduce(Acc value, uint count) { return from_lane(team_scan(value), count - 1); }

// Combines one value from each of the first `count` teams, for the first item. `room` has TEAMS
// elements.
Acc reduce_teams(Acc value, uint count, local Acc *room) {
    uint team = this_team();
    if (this_lane() == 0) room[team] = value;
#if TEAMS <= TEAM
    barrier(CLK_LOCAL_MEM_FENCE);
    return team_reduce(room[this_lane() % TEAMS], count);
#else
    for (uint distance = 1; distance < TEAMS; distance *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (this_lane() == 0 && (team & (2 * distance - 1)) == 0 && team + distance < count)
            room[team] = value = combine(value, room[team + distance]);
    }
    return value;
#endif
}

// Takes one value from each team, and gives them all combined. `before` gets those of the earlier
// teams, and means nothing in the first. `room` has TEAMS elements.
Acc scan_teams(Acc value, Acc *before, local Acc *room) {
    uint team = this_team();
    if (this_lane() == 0) room[team] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
#if TEAMS <= TEAM
    Acc running = team_scan(room[this_lane() % TEAMS]);
    *before = from_lane(running, (team - 1) % TEAMS);
    return from_lane(running, TEAMS - 1);
#else
    for (uint distance = 1; distance < TEAMS; distance *= 2) {
        value = combine_if(team >= distance, room[(team - distance) % TEAMS], value);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (this_lane() == 0) room[team] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    *before = room[(team - 1) % TEAMS];
    return room[TEAMS - 1];
#endif
}
