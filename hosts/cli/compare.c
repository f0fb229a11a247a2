#include "hosts/cli/commands.h"

#include "analysis/loo/standings.h"
#include "hosts/cli/results.h"
#include "runtime/fit/read.h"
#include "support/path.h"
#include "support/terminal.h"

#include <glob.h>
#include <inttypes.h>
#include <math.h>
#include <unistd.h>

typedef struct {
    bool pointwise, json, strict;
} CompareOptions;

static const BmodOption compare_options[] = {
    {"pointwise", BMOD_OPTION_FLAG, offsetof(CompareOptions, pointwise),
     .help = "give the values of each point"},
    {"json", BMOD_OPTION_FLAG, offsetof(CompareOptions, json), .help = "print an object for each fit"},
    {"strict", BMOD_OPTION_FLAG, offsetof(CompareOptions, strict),
     .help = "exit with status 1 if there is a warning"},
};

typedef struct {
    Arena *arena;
    int count;
    Study **studies;
    BmodDraws **files; /* for the operands that are not fits */
    Loo **loos;
    const LooStanding *standings;
} Comparison;

static BmodWords files_matching(Arena *arena, const char *pattern) {
    BmodWords paths = {0};
    glob_t found = {0};
    glob(pattern, GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        LIST_PUSH(arena, paths, arena_printf(arena, "%s", found.gl_pathv[i]));
    globfree(&found);
    return paths;
}

static Loo *open_draws(const Comparison *comparison, int f, const char *path, BmodError *error) {
    BmodWords paths = access(path, F_OK) ? files_matching(comparison->arena, path) : (BmodWords){0};
    if (!paths.count) LIST_PUSH(comparison->arena, paths, path);
    for (int i = 0; i < paths.count; i++) {
        if (!is_directory(paths.items[i])) continue;
        bmod_fail(error, "%s matches the directory %s; a pattern in quotes is for CSV files", path,
                  paths.items[i]);
        return NULL;
    }
    return (comparison->files[f] = bmod_read_draws(&paths, error))
               ? draws_loo(comparison->files[f], path, error)
               : NULL;
}

static double worst_k(const Loo *loo) {
    double worst = -INFINITY;
    for (int64_t i = 0; i < loo->n_points; i++) worst = fmax(worst, loo->pareto_k[i]);
    return worst == -INFINITY && loo->n_unreliable ? NAN : worst;
}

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
                       bmod_json_number(worst_k(loo)), "pareto_k_threshold",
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

static void print_points(Arena *arena, const Loo *loo) {
    BmodTable table = {.arena = arena, .corner = loo->name};
    for (int64_t i = 0; i < loo->n_points; i++) {
        bmod_table_row(&table, loo_point_name(arena, loo, i));
        number_cell(&table, "elpd_loo", loo->elpd_loo[i], 3);
        number_cell(&table, "p_loo", loo->p_loo[i], 3);
        number_cell(&table, "elpd_waic", loo->elpd_waic[i], 3);
        number_cell(&table, "p_waic", loo->p_waic[i], 3);
        k_cell(&table, "pareto_k", loo->pareto_k[i]);
    }
    bmod_table_print(&table, stdout);
    putchar('\n');
}

static void print_comparison(const Comparison *comparison) {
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
        k_cell(&table, "max_k", worst_k(loo));
    }
    bmod_table_print(&table, stdout);
    const int64_t n_points = comparison->loos[0]->n_points;
    print_remark(arena_printf(table.arena, "%" PRId64 " point%s. %s", n_points, n_points == 1 ? "" : "s",
                              are_several ? loo_verdict(table.arena, comparison->loos, comparison->standings)
                                          : "A higher elpd is better."));
    for (int f = 0; f < comparison->count; f++)
        if (comparison->loos[f]->note) print_remark(comparison->loos[f]->note);
}

static int print_results(const Comparison *comparison, const CompareOptions *options) {
    Arena *arena = comparison->arena;
    json_t *fits = json_array();
    BmodWords warnings = {0};
    for (int f = 0; f < comparison->count; f++) {
        const Loo *loo = comparison->loos[f];
        if (options->json)
            json_array_append_new(fits, fit_json(arena, loo, &comparison->standings[f], options->pointwise));
        else if (options->pointwise)
            print_points(arena, loo);
        append_words(arena, &warnings, &loo->warnings);
    }
    if (options->json)
        bmod_print_json(json_incref(fits));
    else
        print_comparison(comparison);
    json_decref(fits);
    return finish_with_warnings(&warnings, options->strict);
}

static int compare(Arena *arena, const BmodWords *paths, const CompareOptions *options) {
    const int n = paths->count;
    Comparison comparison = {arena, n, ARENA_ARRAY(arena, Study *, n), ARENA_ARRAY(arena, BmodDraws *, n),
                             .loos = ARENA_ARRAY(arena, Loo *, n)};
    BmodError error;
    bool ok = true, has_files = false;
    for (int f = 0; ok && f < n; f++)
        ok = !is_directory(paths->items[f]) || (comparison.studies[f] = study_open(paths->items[f], &error));
    const Scale *scales = ok ? studies_scales(arena, comparison.studies, n, &error) : NULL;
    ok = scales;
    for (int f = 0; ok && f < n; f++)
        ok = (comparison.loos[f] = comparison.studies[f]
                                       ? study_loo_on(comparison.studies[f], scales[f], &error)
                                       : open_draws(&comparison, f, paths->items[f], &error));
    ok = ok && (comparison.standings = loo_compare(arena, comparison.loos, n, &error));
    const int status = ok ? print_results(&comparison, options) : bmod_print_error(&error);
    for (int f = 0; f < n; f++) {
        has_files = has_files || comparison.files[f];
        study_close(comparison.studies[f]);
        bmod_draws_free(comparison.files[f]);
    }
    if (ok && has_files && n > 1)
        fputs("A CSV of draws holds no data or model, so only the number of points was checked to be the "
              "same,\n"
              "and not that each is a density in all the fits or a probability in all.\n",
              stderr);
    return status;
}

int command_compare(Arena *arena, int argc, char **argv) {
    CompareOptions options = {0};
    const BmodOptionGroup group = {"Comparison", compare_options, COUNT_OF(compare_options), &options};
    const BmodCommand command = {
        .name = "bmod compare",
        .operands = "FIT...",
        .min_operands = 1,
        .max_operands = -1,
        .description = "Estimates how well each fit predicts a row that it has not seen (PSIS-LOO and WAIC), "
                       "and gives the\n"
                       "differences and stacking weights. A FIT is a fit's directory, a CSV of draws with "
                       "log_lik columns,\n"
                       "or a pattern in quotes for the CSV files of its chains, such as 'output_*.csv'.",
        .example = "full-fit null-fit",
        .groups = &group,
        .n_groups = 1};
    BmodWords paths = {0};
    int status = BMOD_EXIT_DONE;
    return bmod_parse_options(arena, &command, argc, argv, &paths, &status) ? compare(arena, &paths, &options)
                                                                            : status;
}
