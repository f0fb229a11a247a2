#include "present/comparison/comparison.h"
#include "present/results.h"
#include "support/terminal.h"

#include <inttypes.h>
#include <math.h>

static json_t *points_json(Arena *arena, const Loo *loo) {
    json_t *points = json_array();
    for (int64_t i = 0; i < loo->n_points; i++)
        json_array_append_new(
            points,
            json_pack("{so? so so so so so}", "point", json_string(loo_point_name(arena, loo, i)), "elpd_loo",
                      bmod_json_number(loo->elpd_loo[i]), "p_loo", bmod_json_number(loo->p_loo[i]),
                      "pareto_k", bmod_json_number(loo->pareto_k[i]), "elpd_waic",
                      bmod_json_number(loo->elpd_waic[i]), "p_waic", bmod_json_number(loo->p_waic[i])));
    return points;
}

static json_t *fit_json(Arena *arena, const Loo *loo, const LooStanding *standing, bool pointwise) {
    const struct {
        const char *name;
        LooTotal total;
    } totals[] = {{"elpd_loo", loo->total_elpd_loo},
                  {"p_loo", loo->total_p_loo},
                  {"looic", {-2 * loo->total_elpd_loo.estimate, 2 * loo->total_elpd_loo.se}},
                  {"elpd_diff", standing->difference},
                  {"elpd_waic", loo->total_elpd_waic},
                  {"p_waic", loo->total_p_waic},
                  {"waic", {-2 * loo->total_elpd_waic.estimate, 2 * loo->total_elpd_waic.se}},
                  {"elpd_waic_diff", standing->waic_difference}};
    json_t *fit =
        json_pack("{so? si sI sb sb}", "fit", json_string(loo->name), "rank", standing->rank + 1, "points",
                  (json_int_t)loo->n_points, "exact", loo->is_exact, "rounded", loo->rounded != NULL);
    for (int t = 0; t < COUNT_OF(totals); t++) {
        set_number(fit, totals[t].name, totals[t].total.estimate);
        set_number(fit, arena_printf(arena, "se_%s", totals[t].name), totals[t].total.se);
    }
    json_object_update_new(
        fit, json_pack("{so so so sI so}", "weight", bmod_json_number(standing->weight), "max_pareto_k",
                       bmod_json_number(loo_worst_k(loo)), "pareto_k_threshold",
                       bmod_json_number(loo->is_exact ? NAN : loo->k_threshold), "unreliable_points",
                       (json_int_t)loo->n_unreliable, "warnings", words_json(&loo->warnings)));
    if (pointwise) json_object_set_new(fit, "pointwise", points_json(arena, loo));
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
        number_cell(&table, "elpd_loo", loo->elpd_loo[i], 3);
        number_cell(&table, "p_loo", loo->p_loo[i], 3);
        number_cell(&table, "elpd_waic", loo->elpd_waic[i], 3);
        number_cell(&table, "p_waic", loo->p_waic[i], 3);
        k_cell(&table, "pareto_k", loo->pareto_k[i]);
    }
    bmod_table_print(&table, out);
    fputc('\n', out);
}

void comparison_print(const Comparison *comparison, bool pointwise, FILE *out) {
    for (int f = 0; pointwise && f < comparison->count; f++)
        print_points(comparison->arena, comparison->loos[f], out);
    BmodTable table = {.arena = comparison->arena, .corner = "fit"};
    const bool are_several = comparison->count > 1;
    for (int rank = 0; rank < comparison->count; rank++) {
        const Loo *loo = comparison->loos[loo_with_rank(comparison->standings, rank)];
        const LooStanding *standing = &comparison->standings[loo_with_rank(comparison->standings, rank)];
        bmod_table_row(&table, loo->name);
        number_cell(&table, "elpd_loo", loo->total_elpd_loo.estimate, 1);
        number_cell(&table, "se", loo->total_elpd_loo.se, 1);
        number_cell(&table, "p_loo", loo->total_p_loo.estimate, 1);
        if (are_several) {
            number_cell(&table, "elpd_diff", standing->difference.estimate, 1);
            number_cell(&table, "se_diff", standing->difference.se, 1);
            number_cell(&table, "weight", standing->weight, 3);
        }
        number_cell(&table, "elpd_waic", loo->total_elpd_waic.estimate, 1);
        number_cell(&table, "p_waic", loo->total_p_waic.estimate, 1);
        k_cell(&table, "max_k", loo_worst_k(loo));
    }
    bmod_table_print(&table, out);
    const int64_t n_points = comparison->loos[0]->n_points;
    print_remark(out,
                 arena_printf(table.arena, "%" PRId64 " point%s. %s", n_points, n_points == 1 ? "" : "s",
                              are_several ? loo_verdict(table.arena, comparison->loos, comparison->standings)
                                          : "A higher elpd is better."));
    for (int f = 0; f < comparison->count; f++)
        if (comparison->loos[f]->note) print_remark(out, comparison->loos[f]->note);
}

json_t *comparison_json(const Comparison *comparison, bool pointwise) {
    json_t *fits = json_array();
    for (int f = 0; f < comparison->count; f++)
        json_array_append_new(
            fits, fit_json(comparison->arena, comparison->loos[f], &comparison->standings[f], pointwise));
    return fits;
}
