#include "analysis/calibration/bench.h"

#include "analysis/calibration/truths.h"
#include "analysis/draws/quantities.h"
#include "analysis/native.h"

#include <math.h>
#include <string.h>

void bench_add_quantity(Bench *bench, Quantity quantity) {
    Arena *arena = bench->study->arena;
    BmodColumn column = bench->layout.fit->draws->columns.items[quantity.column];
    const char **const texts[] = {&column.name, &column.shown, &column.variable};
    for (int i = 0; i < COUNT_OF(texts); i++) *texts[i] = arena_printf(arena, "%s", *texts[i]);
    LIST_PUSH(arena, bench->quantities, quantity);
    LIST_PUSH(arena, bench->trials->quantities, column);
}

static int64_t parameter_offset(const Bench *bench, int column, int64_t generated) {
    const char *name = bench->layout.fit->draws->columns.items[column].variable;
    const int64_t first = study_parameter_offset(bench->study, name);
    return first < 0 ? -1 : first + generated - bmod_instance_find(bench->layout.instance, name)->offset;
}

static bool fix_parameters(Bench *bench, const int64_t *offsets, BmodError *error) {
    const BmodDraws *draws = bench->layout.fit->draws;
    const double *truths = read_truths(&bench->layout, bench->plan->truths, error);
    if (!truths) return false;
    bench->fixed = bmod_array_in(bench->study->arena, bench->n_parameters);
    for (int64_t i = 0; i < bench->n_parameters; i++) bench->fixed[i] = NAN;
    for (int c = 0; c < draws->columns.count; c++) {
        const BmodColumn *column = &draws->columns.items[c];
        if (c && !strcmp(column->variable, column[-1].variable) && isnan(truths[c]) != isnan(truths[c - 1]))
            return bmod_fail(error, "--true: give all the elements of '%s' or none", column->variable);
        if (isnan(truths[c])) continue;
        const int64_t offset = parameter_offset(bench, c, offsets[c]);
        if (offset < 0)
            return bmod_fail(
                error,
                "--true: '%s' is derived, and data are simulated from parameters. With --observed it "
                "can be placed in the posterior of the given data.",
                column->variable);
        bench->fixed[offset] = truths[c];
    }
    return true;
}

/* The log density depends on the data as well as on the parameters, so its ranks show faults that theirs
 * cannot, such as a fit that ignores the data (Modrak and others 2025). What is derived from discrete
 * parameters is left out, since `generate` draws those afresh. */
static bool choose_trial_quantities(Bench *bench, const int64_t *offsets, BmodError *error) {
    const BmodRun *layout = &bench->layout;
    ColumnList columns;
    if (!choose_quantities(layout->fit->draws, layout->fit->manifest, bench->plan->names, &columns, error))
        return false;
    for (int i = 0; i < columns.count; i++) {
        const int c = columns.items[i];
        const Quantity quantity = {c, parameter_offset(bench, c, offsets[c]), offsets[c]};
        if (quantity.parameter >= 0 || !bench->study->model->has_discrete)
            bench_add_quantity(bench, quantity);
        else if (bench->plan->names->count)
            return bmod_fail(error,
                             "'%s' is derived, and with discrete parameters only parameters can be followed",
                             layout->fit->draws->columns.items[c].shown);
    }
    if (!bench->fixed && !bench->plan->pilot && layout->instance->dimension)
        bench_add_quantity(bench, (Quantity){bmod_draws_find(layout->fit->draws, "lp__"), -1, -1});
    return true;
}

bool bench_fail_to_draw(BmodError *error) {
    return bmod_reword(error, "%s\nA parameter that --true gives need not be drawn from its prior.",
                       error->text);
}

static bool needs_prior(const Bench *bench) {
    if (bench->pilot) return !pilot_is_whole(bench->pilot);
    for (int64_t i = 0; bench->fixed && i < bench->n_parameters; i++)
        if (isnan(bench->fixed[i])) return true;
    return !bench->fixed;
}

bool bench_prepare(Bench *bench, BmodError *error) {
    Study *study = bench->study;
    const int64_t *offsets = column_offsets(&bench->layout);
    if ((bench->n_parameters = study_count_parameters(study, error)) < 0 ||
        (bench->plan->truths->count && !fix_parameters(bench, offsets, error)) ||
        !choose_trial_quantities(bench, offsets, error) ||
        !(bench->simulator = question_new(study, ASK_OUTCOMES, NULL, error)))
        return false;
    if (bench->plan->pilot &&
        !(bench->pilot = pilot_new(study, bench->plan->pilot, bench->layout.fit->draws, bench->fixed, error)))
        return false;
    if (needs_prior(bench) && !(bench->prior = question_new(study, ASK_PRIOR_DRAW, NULL, error)))
        return bench_fail_to_draw(error);
    question_lift_bounds(bench->simulator);
    bench->code = native_load(study->arena, study->model, NULL, error);
    return bench->code;
}
