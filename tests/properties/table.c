#include "tests/properties/table.h"

#include <gsl/gsl_randist.h>
#include <gsl/gsl_rng.h>
#include <math.h>
#include <stdio.h>

typedef struct {
    const char *cells[N_COLUMNS];
} Line;

static const Line header = {{"x", "g", "t", "n", "y", "k", "s"}};

static Line simulate_line(gsl_rng *random, int level, const char *label) {
    Arena *arena = test_arena();
    const double x = gsl_ran_flat(random, -1, 2), t = gsl_ran_flat(random, 0.5, 2);
    const double effect = 0.3 * x + 0.25 * (level - 2);
    const unsigned n = 5 + (unsigned)gsl_rng_uniform_int(random, 10);
    const double y = exp(2 + 0.3 * effect + gsl_ran_gaussian(random, 0.15));
    const unsigned k = gsl_ran_poisson(random, t * exp(1 + effect));
    const unsigned s = gsl_ran_binomial(random, 0.6, n);
    return (Line){{arena_printf(arena, "%.3f", x), label, arena_printf(arena, "%.3f", t),
                   arena_printf(arena, "%u", n), arena_printf(arena, "%.3f", y), arena_printf(arena, "%u", k),
                   arena_printf(arena, "%u", s)}};
}

static const char *append_line(const char *text, const Line *line, const int *columns) {
    for (int c = 0; c < N_COLUMNS; c++)
        text = arena_printf(test_arena(), "%s%s%c", text, line->cells[columns[c]],
                            c + 1 < N_COLUMNS ? ',' : '\n');
    return text;
}

static void permute(gsl_rng *random, int *order, int count) {
    for (int i = 0; i < count; i++) order[i] = i;
    gsl_ran_shuffle(random, order, (size_t)count, sizeof *order);
}

Arrangement arrange_table(unsigned seed, unsigned shuffle) {
    Arrangement arrangement = {.levels = {"ash", "Birch", "cedar", "elm", "fir"}};
    int columns[N_COLUMNS];
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    gsl_rng_set(random, 1000UL * seed + shuffle);
    gsl_ran_shuffle(random, arrangement.levels, N_LEVELS, sizeof *arrangement.levels);
    permute(random, arrangement.rows, N_ROWS);

    Line lines[N_ROWS + N_NEW_ROWS];
    gsl_rng *values = gsl_rng_alloc(gsl_rng_mt19937);
    gsl_rng_set(values, seed);
    for (int i = 0; i < COUNT_OF(lines); i++)
        lines[i] = simulate_line(values, i % N_LEVELS, arrangement.levels[i % N_LEVELS]);
    gsl_rng_free(values);

    permute(random, columns, N_COLUMNS);
    const char *text = append_line("", &header, columns);
    for (int i = 0; i < N_ROWS; i++) text = append_line(text, &lines[arrangement.rows[i]], columns);
    arrangement.path = test_file(arena_printf(test_arena(), "rows-%u.csv", shuffle), text);

    permute(random, columns, N_COLUMNS);
    text = append_line("", &header, columns);
    for (int i = N_ROWS; i < COUNT_OF(lines); i++) text = append_line(text, &lines[i], columns);
    arrangement.new_rows_path = test_file(arena_printf(test_arena(), "new-%u.csv", shuffle), text);
    gsl_rng_free(random);
    return arrangement;
}
