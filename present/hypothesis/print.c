/* Findings as tables and as JSON. */
#include "present/hypothesis/findings.h"
#include "runtime/diagnostics/columns.h"
#include "support/terminal.h"

#include <math.h>

static const char *const rope_parts[N_ROPE_PARTS] = {"below", "inside", "above"};

static bool is_bounded(const Chance *chance) { return !isnan(chance->rare_at_most); }

static bool is_likely(const Chance *chance) { return chance->probability > chance->complement; }

/* The odds or, where they rest on a handful of draws, their bound. */
static double evidence_ratio(const Chance *chance) {
    if (!is_bounded(chance)) return chance->probability / chance->complement;
    double against = chance->rare_at_most / (1 - chance->rare_at_most);
    return is_likely(chance) ? 1 / against : against;
}

const char *probability_text(Arena *arena, const Chance *chance) {
    if (chance->mcse == 0) return arena_printf(arena, "%.7g", chance->probability);
    if (chance->probability == 0) return arena_printf(arena, "< %.2g", chance->rare_at_most);
    double step = chance->complement == 0 ? chance->rare_at_most : chance->mcse;
    int decimals = step > 0 ? (int)fmax(3, 1 - floor(log10(3 * step))) : 3;
    if (chance->complement == 0) return arena_printf(arena, "> %.*f", decimals, 1 - chance->rare_at_most);
    return arena_printf(arena, "%.*f", decimals, chance->probability);
}

/* To that many digits, and with no exponent where there need be none. */
static const char *rounded(Arena *arena, double value, int digits) {
    if (isnan(value)) return "NA";
    double magnitude = floor(log10(value)), unit = pow(10, magnitude + 1 - digits);
    if (!(magnitude >= -5 && magnitude < 7)) return arena_printf(arena, "%.*g", digits, value);
    return arena_printf(arena, "%.*f", (int)fmax(0, digits - 1 - magnitude), round(value / unit) * unit);
}

static void add_event(BmodTable *table, const char *name, const Chance *chance) {
    bmod_table_row(table, name);
    bmod_table_cell(table, "probability", "%s", probability_text(table->arena, chance));
    if (chance->mcse == 0) {
        bmod_table_cell(table, "evidence_ratio", "%.7g", evidence_ratio(chance));
        return;
    }
    const char *sign = is_likely(chance) ? "> " : "< ";
    bmod_table_cell(table, "mcse", "%s", rounded(table->arena, chance->mcse, 2));
    bmod_table_cell(table, "evidence_ratio", "%s%s", is_bounded(chance) ? sign : "",
                    rounded(table->arena, evidence_ratio(chance), is_bounded(chance) ? 2 : 3));
}

static void add_rope(BmodTable *table, const char *name, const Chance parts[N_ROPE_PARTS]) {
    double mcse = NAN;
    bmod_table_row(table, name);
    for (int part = 0; part < N_ROPE_PARTS; part++) {
        bmod_table_cell(table, rope_parts[part], "%s", probability_text(table->arena, &parts[part]));
        mcse = fmax(mcse, parts[part].mcse);
    }
    if (mcse != 0) bmod_table_cell(table, "mcse", "%s", rounded(table->arena, mcse, 2));
}

static void add_point(BmodTable *table, const Finding *finding) {
    double factor = finding_bayes_factor(finding);
    bmod_table_row(table, finding->text);
    bmod_table_cell(table, "bayes_factor", "%s", rounded(table->arena, factor, 3));
    bmod_table_cell(table, "mcse", "%s", rounded(table->arena, factor * finding->ratio.relative_error, 2));
    bmod_table_cell(table, "against", "%s", rounded(table->arena, 1 / factor, 3));
    bmod_table_cell(table, "probability", "%.3f", factor / (1 + factor));
    bmod_table_cell(table, "prior_density", "%s", rounded(table->arena, finding->ratio.prior_density, 3));
    bmod_table_cell(table, "posterior_density", "%s",
                    rounded(table->arena, finding->ratio.posterior_density, 3));
}

typedef struct {
    BmodTable events, quantities, ropes, points;
    bool has_bound;
} Tables;

static void add_finding(Tables *tables, const Finding *finding) {
    if (finding->kind == FINDING_POINT) add_point(&tables->points, finding);
    for (int e = 0; finding->values && e < finding->values->columns.count; e++) {
        const char *name = finding->values->columns.items[e].shown;
        if (finding->kind == FINDING_EVENT) {
            add_event(&tables->events, name, &finding->chances[e]);
            tables->has_bound = tables->has_bound || is_bounded(&finding->chances[e]);
            continue;
        }
        bmod_table_add_estimate(&tables->quantities, finding->summary, &finding->summary->estimates.items[e]);
        if (finding->chances) add_rope(&tables->ropes, name, &finding->chances[e * N_ROPE_PARTS]);
    }
}

void inquiry_print(const Inquiry *inquiry, FILE *out) {
    Arena *arena = inquiry->saved.arena;
    const double *rope = inquiry->rope.items;
    Tables tables = {.events = {.arena = arena, .corner = "hypothesis"},
                     .quantities = {.arena = arena, .corner = "quantity"},
                     .ropes = {.arena = arena,
                               .corner = rope ? arena_printf(arena, "ROPE [%g, %g]", rope[0], rope[1]) : ""},
                     .points = {.arena = arena, .corner = "hypothesis"}};
    for (int f = 0; f < inquiry->findings.count; f++) add_finding(&tables, &inquiry->findings.items[f]);
    const BmodTable *const in_order[] = {&tables.events, &tables.quantities, &tables.ropes, &tables.points};
    for (int t = 0, n_printed = 0; t < COUNT_OF(in_order); t++) {
        if (in_order[t]->rows.count && n_printed++) fputc('\n', out);
        bmod_table_print(in_order[t], out);
    }
    if (tables.has_bound || tables.points.rows.count || inquiry->saved.draws->is_exact) fputc('\n', out);
    if (tables.has_bound)
        fputs("Where only a handful of draws fall on one side, > and < give a 95% bound. More draws tighten "
              "it.\n",
              out);
    if (tables.points.rows.count)
        fputs("A Bayes factor above 1 favours the hypothesis, and its probability assumes even prior odds.\n",
              out);
    if (inquiry->saved.draws->is_exact) fputs("These figures are exact.\n", out);
}

static json_t *chance_json(const Chance *chance) {
    json_t *object =
        json_pack("{sf so so so}", "probability", chance->probability, "mcse", bmod_json_number(chance->mcse),
                  "ess", bmod_json_number(chance->ess), "evidence_ratio", json_null());
    json_object_set_new(object,
                        !is_bounded(chance) ? "evidence_ratio"
                        : is_likely(chance) ? "evidence_ratio_at_least"
                                            : "evidence_ratio_at_most",
                        bmod_json_number(evidence_ratio(chance)));
    return object;
}

/* The probability of a quantity is that of the ROPE. */
static json_t *element_json(const Inquiry *inquiry, const Finding *finding, int element) {
    if (finding->kind == FINDING_EVENT) {
        json_t *object =
            json_pack("{so?}", "variable", json_string(finding->values->columns.items[element].shown));
        json_object_update_new(object, chance_json(&finding->chances[element]));
        return object;
    }
    json_t *object = bmod_estimate_json(finding->summary, &finding->summary->estimates.items[element]);
    if (!finding->chances) return object;
    const Chance *parts = &finding->chances[element * N_ROPE_PARTS];
    json_t *rope = json_pack("{so so}", "lower", bmod_json_number(inquiry->rope.items[0]), "upper",
                             bmod_json_number(inquiry->rope.items[1]));
    for (int part = 0; part < N_ROPE_PARTS; part++)
        json_object_set_new(rope, rope_parts[part], chance_json(&parts[part]));
    json_object_update_new(object,
                           json_pack("{sf so}", "probability", parts[ROPE_INSIDE].probability, "rope", rope));
    return object;
}

static json_t *point_json(const Finding *finding) {
    double factor = finding_bayes_factor(finding), error = factor * finding->ratio.relative_error;
    const Chance chance = finding_point_chance(finding);
    return json_pack("{sf sf sf sf sf sf sf}", "probability", chance.probability, "mcse", chance.mcse,
                     "evidence_ratio", factor, "bayes_factor", factor, "bayes_factor_mcse", error,
                     "prior_density", finding->ratio.prior_density, "posterior_density",
                     finding->ratio.posterior_density);
}

json_t *inquiry_json(const Inquiry *inquiry) {
    static const char *const kinds[] = {"event", "quantity", "point"};
    json_t *list = json_array();
    for (int f = 0; f < inquiry->findings.count; f++) {
        const Finding *finding = &inquiry->findings.items[f];
        json_t *object = json_pack("{so? ss sn}", "expression", json_string(finding->text), "kind",
                                   kinds[finding->kind], "probability");
        json_array_append_new(list, object);
        if (!finding->values || finding->values->columns.count == 1) {
            json_object_update_new(object,
                                   finding->values ? element_json(inquiry, finding, 0) : point_json(finding));
            continue;
        }
        json_t *elements = json_array();
        for (int e = 0; e < finding->values->columns.count; e++)
            json_array_append_new(elements, element_json(inquiry, finding, e));
        json_object_set_new(object, "elements", elements);
    }
    return list;
}
