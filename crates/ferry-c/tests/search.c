// Searches and the splitter: that each argument reaches its place.

#include "testing.h"

static const char SOURCE[] =
    "int score(ulong i, int offset, global const int *table) { return table[i % 4] + offset; }";

static int64_t number(const ferry_outcome *outcome, ferry_outcome_property property) {
    int64_t value;
    OK(ferry_outcome_number(outcome, property, FERRY_INT64, &value));
    return value;
}

static ferry_search *search_for(ferry_goal goal, uint64_t count, int offset) {
    ferry_score *score;
    ferry_search *search;
    ferry_args *args = ferry_args_new();
    const char *warnings;
    OK(ferry_score_build_file("score.cl", NULL, &score));
    OK(ferry_score_warnings(score, &warnings));
    CHECK(!*warnings);
    OK(ferry_search_range(score, 100, count, goal, &search));
    OK(ferry_args_int(args, "offset", offset));
    OK(ferry_args_array(args, "table", INTS(5, 7, 9, 3)));
    OK(ferry_search_args(search, args));
    return search;
}

static void signatures(void) {
    ferry_score *score;
    ferry_type type;
    int takes_digits;
    size_t count;
    const char *name;
    uint64_t is_buffer;
    OK(ferry_score_build(SOURCE, NULL, &score));
    OK(ferry_score_result_type(score, &type));
    OK(ferry_score_takes_digits(score, &takes_digits));
    OK(ferry_score_parameter_count(score, &count));
    OK(ferry_score_parameter_text(score, 0, FERRY_PARAMETER_NAME, &name));
    OK(ferry_score_parameter_number(score, 1, FERRY_PARAMETER_IS_BUFFER, &is_buffer));
    CHECK(type == FERRY_INT32 && !takes_digits && count == 2);
    CHECK(!strcmp(name, "offset") && is_buffer);
    FAILS(ferry_score_parameter_text(score, 2, FERRY_PARAMETER_NAME, &name), INVALID_ARGUMENT,
          "`index` is 2");

    OK(ferry_score_build("bool score(const uint *digit) { return true; }", NULL, &score));
    OK(ferry_score_result_type(score, &type));
    OK(ferry_score_takes_digits(score, &takes_digits));
    CHECK(type == FERRY_UINT8 && takes_digits);
}

static void searches(void) {
    FILE *file = fopen("score.cl", "w");
    CHECK(file && fputs(SOURCE, file) >= 0 && fclose(file) == 0);

    ferry_outcome *outcome;
    const int64_t expected[] = {4, -2, 8, 6, 2};
    for (ferry_goal goal = FERRY_GOAL_MAX; goal <= FERRY_GOAL_FIRST; goal++) {
        OK(ferry_search_run(search_for(goal, 8, -5), &outcome));
        CHECK(number(outcome, FERRY_OUTCOME_VALUE) == expected[goal]);
    }

    OK(ferry_search_run(search_for(FERRY_GOAL_FIRST, 1, -5), &outcome));
    CHECK(!number(outcome, FERRY_OUTCOME_HAS_VALUE));
    FAILS(ferry_outcome_number(outcome, FERRY_OUTCOME_VALUE, FERRY_INT32, &(int32_t){0}),
          INVALID_ARGUMENT, "no point");

    ferry_search *search = search_for(FERRY_GOAL_MAX, 8, 0);
    remove("saved");
    OK(ferry_search_best(search, 3));
    OK(ferry_search_devices(search, "cpu"));
    OK(ferry_search_checkpoint(search, "saved"));
    for (int resumed = 0; resumed <= 8; resumed += 8) {
        uint64_t place;
        int32_t score;
        OK(ferry_search_run(search, &outcome));
        OK(ferry_outcome_point(outcome, 2, &place, FERRY_INT32, &score));
        CHECK(place == 101 && score == 7 && number(outcome, FERRY_OUTCOME_FOUND) == 3);
        CHECK(number(outcome, FERRY_OUTCOME_RESUMED) == resumed);
    }

    ferry_array *floats;
    ferry_args *args = ferry_args_new();
    OK(ferry_array_zeros(NULL, FERRY_FLOAT, 4, &floats));
    OK(ferry_args_array(args, "table", floats));
    FAILS(ferry_search_args(search, args), INVALID_ARGUMENT, "of float");

    ferry_queue_options *options = ferry_queue_options_new();
    search = search_for(FERRY_GOAL_MAX, 8, 0);
    OK(ferry_queue_options_share(options, 2));
    OK(ferry_search_queue_options(search, options));
    FAILS(ferry_search_run(search, &outcome), INVALID_ARGUMENT, "share");

    ferry_running *running;
    OK(ferry_search_start(search_for(FERRY_GOAL_MAX, (uint64_t)1 << 60, 0), &running));
    do {
        OK(ferry_running_wait_timeout(running, 0.01, &outcome));
        CHECK(outcome == NULL);
        OK(ferry_running_so_far(running, &outcome));
    } while (number(outcome, FERRY_OUTCOME_POINTS) < 4);
    CHECK(number(outcome, FERRY_OUTCOME_VALUE) == 9);
    OK(ferry_running_cancel(running));
    FAILS(ferry_running_wait(running, &outcome), CANCELLED, "");
}

static ferry_error *mark(void *user, size_t place, uint64_t start, uint64_t count) {
    if (!user) return ferry_error_new(FERRY_ERROR_IO, "no room");
    CHECK(place == 0 && (start - 5) % 10 == 0);
    for (uint64_t i = start; i < start + count; i++) ((char *)user)[i]++;
    return NULL;
}

static void splits(void) {
    char marks[110] = {0};
    const char *id, *failure;
    uint64_t points;
    ferry_outcome *outcome;
    OK(ferry_split(5, 95, 10, "cpu", mark, marks, &outcome));
    OK(ferry_outcome_device(outcome, 0, &id, &points, &failure));
    CHECK(!strcmp(id, "cpu") && points == 95 && !*failure);
    for (int i = 0; i < 110; i++) CHECK(marks[i] == (i >= 5 && i < 100));

    FAILS(ferry_split(5, 95, 10, NULL, mark, NULL, NULL), IO, "no room");
    FAILS(ferry_split(UINT64_MAX, 2, 1, NULL, mark, marks, NULL), INVALID_ARGUMENT, "2^64");
}

int main(void) {
    signatures();
    searches();
    splits();
    return EXIT_SUCCESS;
}
