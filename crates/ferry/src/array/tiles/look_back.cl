// The single-pass way for a tile to learn what the tiles before it add up to: a Carry, through
// combine_carries(left, right).
//
// Tiles publish totals in a tree. Level 0 has each tile's own, and an entry of a higher level
// covers RADIX entries below it. Written in base RADIX, a tile's number says how many entries it
// needs of each level, and one team fetches each level's. So no tile waits in a chain behind its
// neighbour, and operands are grouped the same way in every run. An entry of level 1 appears a
// trip to memory after those that it covers, so for the NEAR latest, a team fetches those instead.
//
// The first HEADER words of `states` are for tickets, and the levels follow. Nothing clears them: a
// word counts only if its high half is this launch's `tag`, which is above every earlier one's.
// A single tile needs no states.

#define RADIX (1 << RADIX_BITS)
#define PIECES (LEVELS + NEAR)
#define CARRY_PARAMETERS global ulong *states, uint tag
#define CARRY_ARGUMENTS states, tag

// Each word of an entry holds 32 bits and is written once, with the tag, so it needs no fence.
#define WORDS ((sizeof(Carry) + 3) / 4)

// A group's ticket is near its id. Asking for that tile first keeps the memory busy while the ticket
// is on its way, whichever group gets it. Looking further ahead is slower.
#define PREFETCH_TILE(source, len)                                                     \
    for (uint i = get_local_id(0) * LINE; i < TILE; i += GROUP * LINE) {               \
        index_t at = get_group_id(0) * TILE + i;                                       \
        if (at < len) source##_PREFETCH(at)                                            \
    }
// The elements in a cache line, of which a run is 16 bytes at most.
#define LINE (8 * WIDTH)

typedef union {
    Carry carry;
    uint words[WORDS];
} Entry;

typedef struct {
    Carry pieces[PIECES];
    uint ticket;
} CarryRoom;

// Tiles go to groups in the order in which they start, so none waits for one that has not.
uint take_tile(local CarryRoom *room, CARRY_PARAMETERS) {
    if (get_local_id(0) == 0) {
        uint ticket = 0;
        if (get_num_groups(0) > 1) {
            atom_max(states, (ulong)tag << 32);
            ticket = atom_inc(states);
        }
        room->ticket = ticket;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return min(room->ticket, (uint)get_num_groups(0) - 1);
}

uint number_at(uint tile, uint level) { return tile >> (level * RADIX_BITS); }

global ulong *entry_at(global ulong *states, uint level, uint number) {
    uint start = 0;
    for (uint below = 0; below < level; below++)
        start += (number_at(get_num_groups(0), below) | (RADIX - 1)) + 1;
    return states + HEADER + (start + number) * WORDS;
}

void publish(global ulong *entry, uint tag, Carry carry) {
    Entry value = {.words = {0}};
    value.carry = carry;
    UNROLLED(i, WORDS)
        atomic_store_explicit(entry + i, upsample(tag, value.words[i]), memory_order_relaxed, memory_scope_device);
}

// Gives whether the entry has been published.
bool try_to_fetch(global ulong *entry, uint tag, Entry *value) {
    bool is_whole = true;
    UNROLLED(i, WORDS) {
        ulong word = atomic_load_explicit(entry + i, memory_order_relaxed, memory_scope_device);
        value->words[i] = word;
        is_whole &= word >> 32 == tag;
    }
    return is_whole;
}

// A team waits for the first `count` entries, and combines them.
Carry collect(global ulong *entries, uint tag, uint count) {
    Entry value = {.words = {0}};
#if TEAM >= RADIX
    bool is_missing = this_lane() < count;
    do {
        if (is_missing) is_missing = !try_to_fetch(entries + this_lane() * WORDS, tag, &value);
    } while (sub_group_any(is_missing));

    Carry running = value.carry;
    #pragma unroll
    for (uint distance = 1; distance < RADIX; distance *= 2) {
        Carry both = combine_carries(from_below(running, distance), running);
        running = this_lane() >= distance ? both : running;
    }
    return from_lane(running, count - 1);
#else
    Carry total = 0;
    for (uint i = 0; i < count; i++) {
        while (!try_to_fetch(entries + i * WORDS, tag, &value)) {}
        total = i > 0 ? combine_carries(total, value.carry) : value.carry;
    }
    return total;
#endif
}

void announce(uint tile, Carry total, CARRY_PARAMETERS) {
    if (get_local_id(0) == 0 && tile + 1 < get_num_groups(0)) publish(entry_at(states, 0, tile), tag, total);
}

// A carry is made of pieces, each of `count` entries of one level. They are numbered backward.
typedef struct {
    uint level, first, count;
} Piece;

Piece piece_of(uint tile, uint index) {
    uint near = min(tile / RADIX % RADIX, (uint)NEAR);
    if (index > 0 && index <= NEAR) return (Piece){0, (tile / RADIX - index) * RADIX, index <= near ? RADIX : 0};
    uint level = index > 0 ? index - NEAR : 0, number = number_at(tile, level);
    return (Piece){level, number - number % RADIX, number % RADIX - (level == 1 ? near : 0)};
}

// `total` is this tile's own, which it has announced. The result means nothing in the first tile.
Carry carry_into(uint tile, Carry total, local CarryRoom *room, CARRY_PARAMETERS) {
    bool is_first_item = this_team() == 0 && this_lane() == 0;
    Piece own = piece_of(tile, min(this_team(), PIECES - 1u));
    if (this_team() < PIECES && own.count > 0) {
        Carry earlier = collect(entry_at(states, own.level, own.first), tag, own.count);
        if (this_lane() == 0) room->pieces[this_team()] = earlier;
        // Later tiles will soon need this, so it does not wait for the higher levels.
        if (is_first_item && tile % RADIX == RADIX - 1)
            publish(entry_at(states, 1, tile / RADIX), tag, combine_carries(earlier, total));
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    Carry carry = total;
    bool has_carry = false;
    UNROLLED(index, PIECES) {
        Piece piece = piece_of(tile, index);
        if (piece.count == 0) continue;
        carry = has_carry ? combine_carries(room->pieces[index], carry) : room->pieces[index];
        has_carry = true;
        uint covered = 1u << ((piece.level + 1) * RADIX_BITS);
        if (piece.level > 0 && is_first_item && (tile + 1) % covered == 0)
            publish(entry_at(states, piece.level + 1, tile / covered), tag, combine_carries(carry, total));
    }
    return carry;
}
