// Sub-group functions made from shuffles and ballots.

//# __scan
#define __scan(name, combined)                                                       \
    T name(T x) {                                                                    \
        uint lane = get_sub_group_local_id();                                        \
        for (uint distance = 1; distance < get_max_sub_group_size(); distance *= 2) { \
            T below = sub_group_shuffle_up(x, distance);                             \
            x = lane >= distance ? (T)(combined) : x;                                \
        }                                                                            \
        return x;                                                                    \
    }

//# __running_sum float double
__scan(__running_sum, below + x)

//# __running_sum char uchar short ushort int uint long ulong
__scan(__running_sum, (UT)below + (UT)x)

//# __running_min
__scan(__running_min, min(below, x))

//# __running_max
__scan(__running_max, max(below, x))

//# __lowest_lane uint
uint __lowest_lane(uint4 ballot) {
    uint4 zeros = ctz(ballot) + (uint4)(0, 32, 64, 96);
    return ballot.x ? zeros.x : ballot.y ? zeros.y : ballot.z ? zeros.z : zeros.w;
}

//# __highest_lane uint
uint __highest_lane(uint4 ballot) {
    ballot &= get_sub_group_le_mask() | get_sub_group_gt_mask();
    uint4 top = (uint4)(31, 63, 95, 127) - clz(ballot);
    return ballot.w ? top.w : ballot.z ? top.z : ballot.y ? top.y : top.x;
}
