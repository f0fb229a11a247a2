#include "present/dist/report.h"

#include "analysis/draws/arrays.h"
#include "ast/print.h"
#include "runtime/diagnostics/columns.h"
#include "support/terminal.h"

#include <math.h>

static const char discrete_convention[] =
    "An interval includes its ends, and a quantile is the least x with that much probability at or below it.";

static const char *number_text(Arena *arena, double value) {
    if (isnan(value)) return "NA";
    return arena_printf(arena, value == floor(value) && fabs(value) < 1e10 ? "%.0f" : "%.7g",
                        value == 0 ? 0 : value);
}

static const char *exp_text(Arena *arena, double logarithm) { return bmod_exp_text(arena, logarithm, 7); }

static const char *parameter_name(const DistFamily *family, int position) {
    const VariableList *parameters = &family->distribution->parameters;
    return position < parameters->count ? parameters->items[position]->name : NULL;
}

const char *law_title(const Law *law) {
    DistFamily *family = law->family;
    Arena *arena = family->arena;
    const Stmt *written = family->written;
    const char *title = arena_printf(arena, "%s(", written->value->text);
    for (int i = 0; i < written->value->args.count; i++) {
        double value = family_evaluate(family, FAMILY_ARGUMENT + i, 0);
        const char *name = parameter_name(family, i);
        title = arena_printf(arena, "%s%s%s%s%s", title, i ? ", " : "", name ? name : "", name ? " = " : "",
                             isnan(value) ? ast_expr_text(arena, written->value->args.items[i])
                                          : number_text(arena, value));
    }
    if (!written->lower && !written->upper) return arena_printf(arena, "%s)", title);
    return arena_printf(
        arena, "%s) T[%s, %s]", title,
        written->lower ? number_text(arena, family_evaluate(family, FAMILY_CUT_LOWER, 0)) : "",
        written->upper ? number_text(arena, family_evaluate(family, FAMILY_CUT_UPPER, 0)) : "");
}

/* Each side has its own routine, so two far tails add up rightly. */
static double log_outside(const Law *law, const double ends[2]) {
    LogSum sum = {0};
    log_sum_add(&sum,
                law_log_tail(law, law_has_masses(law) ? nextafter(ends[0], -INFINITY) : ends[0], false));
    log_sum_add(&sum, law_log_tail(law, ends[1], true));
    return log_sum_value(sum);
}

typedef struct {
    const char *name;
    double value;
    bool is_undefined;
} Statistic;

enum { MEAN, SD, VARIANCE, SKEWNESS, KURTOSIS, MEDIAN, MODE, N_STATISTICS };

static void list_statistics(const DistReport *report, Statistic list[N_STATISTICS]) {
    const Description *of = &report->description;
    list[MEAN] = (Statistic){"mean", of->moments[MOMENT_MEAN], of->is_undefined[MOMENT_MEAN]};
    list[SD] = (Statistic){"sd", sqrt(of->moments[MOMENT_VARIANCE]), of->is_undefined[MOMENT_VARIANCE]};
    list[VARIANCE] = (Statistic){"variance", of->moments[MOMENT_VARIANCE], of->is_undefined[MOMENT_VARIANCE]};
    list[SKEWNESS] = (Statistic){"skewness", of->moments[MOMENT_SKEWNESS], of->is_undefined[MOMENT_SKEWNESS]};
    list[KURTOSIS] = (Statistic){"excess_kurtosis", of->moments[MOMENT_EXCESS_KURTOSIS],
                                 of->is_undefined[MOMENT_EXCESS_KURTOSIS]};
    list[MEDIAN] = (Statistic){"median", law_quantile(report->law, 0.5), false};
    list[MODE] = (Statistic){"mode", of->modes[0], of->is_flat};
}

static const char *statistic_text(Arena *arena, Statistic statistic) {
    if (statistic.is_undefined) return "undefined";
    if (isinf(statistic.value)) return statistic.value > 0 ? "infinite" : "minus infinity";
    return isnan(statistic.value) ? "cannot be computed" : number_text(arena, statistic.value);
}

static void print_statistics(const DistReport *report, FILE *out) {
    const Law *law = report->law;
    const Description *of = &report->description;
    Arena *arena = law->family->arena;
    Statistic statistics[N_STATISTICS];
    list_statistics(report, statistics);
    fprintf(out, "\n%-17s%s to %s\n", "support", number_text(arena, law->lower),
            number_text(arena, law->upper));
    /* These two are small differences of large terms, and have no more decimals than this. */
    for (int i = SKEWNESS; i <= KURTOSIS; i++) statistics[i].value = round(1e7 * statistics[i].value) / 1e7;
    for (int i = 0; i < N_STATISTICS; i++)
        fprintf(out, "%s%-17s%s", i ? "\n" : "", statistics[i].name, statistic_text(arena, statistics[i]));
    if (of->is_flat)
        fputs(": all values are equally likely", out);
    else if (of->n_modes > 1)
        fprintf(out, " and %s%s", number_text(arena, of->modes[1]),
                of->n_modes > 2 ? arena_printf(arena, " and %d more", of->n_modes - 2) : "");
    fprintf(out, "\n%-17s", arena_printf(arena, "%.10g%% HDI", 100 * report->mass));
    if (isnan(of->hdi[0] + of->hdi[1])) {
        fputs("cannot be computed\n", out);
        return;
    }
    fprintf(out, "%s to %s", number_text(arena, of->hdi[0]), number_text(arena, of->hdi[1]));
    if (law_has_masses(law)) fprintf(out, ", which holds %.4g%%", 100 * of->hdi_mass);
    fputs(of->is_flat || (of->n_modes > 1 && !law_has_masses(law)) ? " (a shortest interval)\n" : "\n", out);
}

static void print_table(const BmodTable *table, FILE *out) {
    if (table->rows.count) fputc('\n', out);
    bmod_table_print(table, out);
}

static void print_answers(const DistReport *report, FILE *out) {
    const Law *law = report->law;
    Arena *arena = law->family->arena;
    BmodTable quantiles = {.arena = arena, .corner = "level"}, points = {.arena = arena, .corner = "x"};
    for (int i = 0; i < report->levels.count; i++) {
        bmod_table_row(&quantiles, arena_printf(arena, "%.10g%%", 100 * report->levels.items[i]));
        bmod_table_cell(&quantiles, "quantile", "%s",
                        number_text(arena, law_quantile(law, report->levels.items[i])));
    }
    for (int i = 0; i < report->points.count; i++) {
        double x = report->points.items[i];
        bmod_table_row(&points, number_text(arena, x));
        bmod_table_cell(&points, law_has_masses(law) ? "P(X = x)" : "density", "%s",
                        exp_text(arena, law_log_density(law, x)));
        bmod_table_cell(&points, "P(X <= x)", "%s", exp_text(arena, law_log_tail(law, x, false)));
        bmod_table_cell(&points, "P(X > x)", "%s", exp_text(arena, law_log_tail(law, x, true)));
    }
    print_table(&quantiles, out);
    print_table(&points, out);
    if (!report->between.count) return;
    const double *ends = report->between.items;
    fprintf(out, "\nP(%s <= X <= %s) = %s; outside, %s\n", number_text(arena, ends[0]),
            number_text(arena, ends[1]), exp_text(arena, law_log_between(law, ends[0], ends[1])),
            exp_text(arena, log_outside(law, ends)));
}

void dist_print(const DistReport *report, FILE *out) {
    const DistFamily *family = report->law->family;
    const char *convention = convention_of(family->distribution->name);
    bmod_print_text(out, law_title(report->law));
    fputc('\n', out);
    for (int i = 0; i < family->unknowns.count; i++) {
        bmod_print_text(out, arena_printf(family->arena, "%s%s = %.10g", i ? ", " : "Solved: ",
                                          family->unknowns.items[i].name, family->unknown_values[i]));
        if (i + 1 == family->unknowns.count) fputc('\n', out);
    }
    if (convention) fprintf(out, "%s\n", convention);
    if (law_has_masses(report->law)) fprintf(out, "%s\n", discrete_convention);
    if (fabs(report->law->log_total) > 1e-7)
        fprintf(out, "The density is divided by %s, its total over this support.\n",
                exp_text(family->arena, report->law->log_total));
    print_statistics(report, out);
    print_answers(report, out);
}

static json_t *number_json(double value) {
    return isinf(value) ? json_string(value > 0 ? "inf" : "-inf") : bmod_json_number(value);
}

static json_t *point_json(const Law *law, double x) {
    double density = law_log_density(law, x), below = law_log_tail(law, x, false),
           above = law_log_tail(law, x, true);
    return json_pack("{so so so so so so so}", "x", number_json(x), "density", number_json(exp(density)),
                     "below", number_json(exp(below)), "above", number_json(exp(above)), "log_density",
                     number_json(density), "log_below", number_json(below), "log_above", number_json(above));
}

static void add_answers(const DistReport *report, json_t *object) {
    const Law *law = report->law;
    json_t *quantiles = json_array(), *points = json_array();
    for (int i = 0; i < report->levels.count; i++)
        json_array_append_new(quantiles, json_pack("{sf so}", "level", report->levels.items[i], "x",
                                                   number_json(law_quantile(law, report->levels.items[i]))));
    for (int i = 0; i < report->points.count; i++)
        json_array_append_new(points, point_json(law, report->points.items[i]));
    json_object_update_new(object, json_pack("{so so}", "quantiles", quantiles, "at", points));
    const double *ends = report->between.items;
    if (ends)
        json_object_set_new(object, "between",
                            json_pack("{so so so so}", "lower", number_json(ends[0]), "upper",
                                      number_json(ends[1]), "probability",
                                      number_json(exp(law_log_between(law, ends[0], ends[1]))), "outside",
                                      number_json(exp(log_outside(law, ends)))));
}

json_t *dist_json(const DistReport *report) {
    const Law *law = report->law;
    const Description *of = &report->description;
    DistFamily *family = law->family;
    json_t *parameters = json_object(), *solved = json_object();
    for (int i = 0; i < family->distribution->parameters.count; i++)
        json_object_set_new(parameters, parameter_name(family, i),
                            number_json(family_evaluate(family, FAMILY_ARGUMENT + i, 0)));
    for (int i = 0; i < family->unknowns.count; i++)
        json_object_set_new(solved, family->unknowns.items[i].name, number_json(family->unknown_values[i]));
    json_t *object = json_pack("{ss sb so so ss? s[oo]}", "distribution", family->distribution->name,
                               "discrete", law_has_masses(law), "parameters", parameters, "solved", solved,
                               "convention", convention_of(family->distribution->name), "support",
                               number_json(law->lower), number_json(law->upper));
    Statistic statistics[N_STATISTICS];
    list_statistics(report, statistics);
    for (int i = 0; i < N_STATISTICS; i++)
        json_object_set_new(object, statistics[i].name,
                            statistics[i].is_undefined ? json_string("undefined")
                                                       : number_json(statistics[i].value));
    json_object_set_new(object, "hdi",
                        json_pack("{so so so}", "lower", number_json(of->hdi[0]), "upper",
                                  number_json(of->hdi[1]), "mass", number_json(of->hdi_mass)));
    add_answers(report, object);
    return object;
}
