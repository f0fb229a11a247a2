#include "present/comparison/comparison.h"
#include "present/results.h"
#include "support/terminal.h"

#include <inttypes.h>
#include <math.h>

static const char *const method_names[N_LOO_METHODS] = {
    [BY_WEIGHTS] = "weighted", [BY_STATES] = "exact", [BY_INTEGRAL] = "integrated", [BY_REFIT] = "refitted"};

static json_t *point_json(Arena *arena, const Loo *loo, int64_t i) {
    json_t *point = json_pack("{so? so ss sb}", "point", json_string(loo_point_name(arena, loo, i)), "elpd",
                              bmod_json_number(loo->elpd_loo[i]), "method", method_names[loo->methods[i]],
                              "reliable", !loo->is_unreliable[i]);
    if (loo->split) {
        json_object_set_new(point, "fold", json_integer(loo->split->parts[loo->places[i]] + 1));
        return point;
    }
    set_number(point, "elpd_loo", loo->elpd_loo[i]);
    set_number(point, "p_loo", loo->p_loo[i]);
    set_number(point, "pareto_k", loo->pareto_k[i]);
    set_number(point, "elpd_waic", loo->elpd_waic[i]);
    set_number(point, "p_waic", loo->p_waic[i]);
    return point;
}

static void set_total(Arena *arena, json_t *fit, const char *name, LooTotal total) {
    set_number(fit, name, total.estimate);
    set_number(fit, arena_printf(arena, "se_%s", name), total.se);
}

static LooTotal as_deviance(LooTotal elpd) { return (LooTotal){-2 * elpd.estimate, 2 * elpd.se}; }

/* What has a meaning only where one point at a time is left out. */
static void set_loo_members(Arena *arena, json_t *fit, const Loo *loo, const LooStanding *standing) {
    set_total(arena, fit, "elpd_loo", loo->total_elpd_loo);
    set_total(arena, fit, "p_loo", loo->total_p_loo);
    set_total(arena, fit, "looic", as_deviance(loo->total_elpd_loo));
    set_total(arena, fit, "elpd_waic", loo->total_elpd_waic);
    set_total(arena, fit, "p_waic", loo->total_p_waic);
    set_total(arena, fit, "waic", as_deviance(loo->total_elpd_waic));
    set_total(arena, fit, "elpd_waic_diff", standing->waic_difference);
    set_number(fit, "max_pareto_k", loo_worst_k(loo));
    set_number(fit, "pareto_k_threshold", loo->is_exact ? NAN : loo->k_threshold);
}

static json_t *fit_json(Arena *arena, const Loo *loo, const LooStanding *standing, bool pointwise) {
    json_t *fit = json_pack("{so? si sb sI sb sb}", "fit", json_string(loo->name), "rank", standing->rank + 1,
                            "reliable", loo_is_sound(loo), "points", (json_int_t)loo->n_points, "exact",
                            loo->is_exact, "rounded", loo->rounded != NULL);
    set_total(arena, fit, "elpd", loo->total_elpd_loo);
    set_total(arena, fit, "elpd_diff", standing->difference);
    set_number(fit, "weight", standing->weight);
    if (!loo->split) set_loo_members(arena, fit, loo, standing);
    json_t *methods = json_object();
    for (int m = 0; m < N_LOO_METHODS; m++)
        json_object_set_new(methods, method_names[m], json_integer(loo->n_scored[m]));
    json_object_update_new(fit,
                           json_pack("{so sI sI so}", "methods", methods, "refits", (json_int_t)loo->n_refits,
                                     "unreliable_points", (json_int_t)loo->n_unreliable, "warnings",
                                     words_json(&loo->warnings)));
    if (!pointwise) return fit;
    json_t *points = json_array();
    for (int64_t i = 0; i < loo->n_points; i++) json_array_append_new(points, point_json(arena, loo, i));
    json_object_set_new(fit, "pointwise", points);
    return fit;
}

static void k_cell(BmodTable *table, const char *heading, double k) {
    if (k == -INFINITY)
        bmod_table_cell(table, heading, "exact");
    else
        number_cell(table, heading, k, 2);
}

static void print_points(Arena *arena, const Loo *loo, FILE *out) {
    BmodTable table = {.arena = arena, .corner = loo->name};
    for (int64_t i = 0; i < loo->n_points; i++) {
        bmod_table_row(&table, loo_point_name(arena, loo, i));
        number_cell(&table, loo->split ? "elpd" : "elpd_loo", loo->elpd_loo[i], 3);
        if (loo->split) {
            bmod_table_cell(&table, "fold", "%" PRId64, loo->split->parts[loo->places[i]] + 1);
        } else {
            number_cell(&table, "p_loo", loo->p_loo[i], 3);
            number_cell(&table, "elpd_waic", loo->elpd_waic[i], 3);
            number_cell(&table, "p_waic", loo->p_waic[i], 3);
            k_cell(&table, "pareto_k", loo->pareto_k[i]);
        }
        bmod_table_cell(&table, "method", "%s",
                        loo->is_unreliable[i] ? "unreliable" : method_names[loo->methods[i]]);
    }
    bmod_table_print(&table, out);
    fputc('\n', out);
}

static int64_t count_mended(const Loo *loo) {
    return loo->split || loo->is_exact ? 0 : loo->n_points - loo->n_scored[BY_WEIGHTS];
}

/* Every fit's weight rests on all the scores. WAIC fails where weighing the draws does, and is not mended. */
static void add_fit(BmodTable *table, const Comparison *comparison, int f) {
    const Loo *loo = comparison->loos[f];
    const LooStanding *standing = &comparison->standings[f];
    bool are_sound = true, any_mended = false;
    for (int other = 0; other < comparison->count; other++) {
        are_sound &= loo_is_sound(comparison->loos[other]);
        any_mended |= count_mended(comparison->loos[other]) > 0;
    }
    bmod_table_row(table, loo->name);
    number_cell(table, loo->split ? "elpd" : "elpd_loo", loo->total_elpd_loo.estimate, 1);
    number_cell(table, "se", loo->total_elpd_loo.se, 1);
    if (!loo->split) number_cell(table, "p_loo", loo->total_p_loo.estimate, 1);
    if (comparison->count > 1) {
        number_cell(table, "elpd_diff", standing->difference.estimate, 1);
        number_cell(table, "se_diff", standing->difference.se, 1);
        number_cell(table, "weight", are_sound ? standing->weight : NAN, 3);
    }
    if (loo->split) {
        bmod_table_cell(table, "refits", "%" PRId64, loo->n_refits);
    } else {
        number_cell(table, "elpd_waic", count_mended(loo) ? NAN : loo->total_elpd_waic.estimate, 1);
        number_cell(table, "p_waic", count_mended(loo) ? NAN : loo->total_p_waic.estimate, 1);
        k_cell(table, "max_k", loo_worst_k(loo));
    }
    if (any_mended) bmod_table_cell(table, "mended", "%" PRId64, count_mended(loo));
    if (!are_sound) bmod_table_cell(table, "unreliable", "%" PRId64, loo->n_unreliable);
}

static const char *conclusion(const Comparison *comparison) {
    Arena *arena = comparison->arena;
    const Loo *first = comparison->loos[0];
    const char *text =
        arena_printf(arena, "%" PRId64 " point%s%s%s. %s", first->n_points, first->n_points == 1 ? "" : "s",
                     first->split ? ", " : "", first->split ? first->split->description : "",
                     comparison->count > 1 ? loo_verdict(arena, comparison->loos, comparison->standings)
                                           : "A higher elpd is better.");
    for (int f = 0; f < comparison->count; f++)
        if (comparison->standings[f].rank > 1 && !loo_is_sound(comparison->loos[f]))
            text = arena_printf(arena, "%s %s is not ranked: see the warnings.", text,
                                comparison->loos[f]->name);
    return text;
}

void comparison_print(const Comparison *comparison, bool pointwise, FILE *out) {
    for (int f = 0; pointwise && f < comparison->count; f++)
        print_points(comparison->arena, comparison->loos[f], out);
    BmodTable table = {.arena = comparison->arena, .corner = "fit"};
    for (int rank = 0; rank < comparison->count; rank++)
        add_fit(&table, comparison, loo_with_rank(comparison->standings, rank));
    bmod_table_print(&table, out);
    print_remark(out, conclusion(comparison));
    LIST_EACH (note, comparison->notes) print_remark(out, *note);
}

json_t *comparison_json(const Comparison *comparison, bool pointwise) {
    json_t *fits = json_array();
    for (int f = 0; f < comparison->count; f++)
        json_array_append_new(
            fits, fit_json(comparison->arena, comparison->loos[f], &comparison->standings[f], pointwise));
    return fits;
}
