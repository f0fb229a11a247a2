#include "present/checks/power.h"

#include "present/checks/checks.h"
#include "present/results.h"
#include "support/output_file.h"
#include "support/terminal.h"

#include <inttypes.h>
#include <math.h>

static const char *measure_of(const Curve *curve) {
    return curve->findings->is_assurance ? "assurance" : "power";
}

/* A container may have other elements at another size, so claims are matched by name. -1 if it has none. */
static int claim_named(const Trials *trials, const char *name) {
    LIST_EACH (claim, trials->claims)
        if (bmod_same_word(claim->name, name)) return (int)(claim - trials->claims.items);
    return -1;
}

static BmodWords claim_names(const Curve *curve) {
    BmodWords names = {0};
    for (const Findings *findings = curve->findings; findings < curve->findings + curve->count; findings++)
        LIST_EACH (claim, findings->trials.claims)
            if (!bmod_has_word(&names, claim->name)) LIST_PUSH(findings->arena, names, claim->name);
    return names;
}

static const char *conclusion(const Curve *curve) {
    const Findings *first = curve->findings;
    Arena *arena = first->arena;
    const double level = first->standard.level;
    bool has_probability = false, has_interval = false, is_inconclusive = false;
    LIST_EACH (claim, first->trials.claims)
        *(claim->kind >= CLAIM_OUTSIDE ? &has_interval : &has_probability) = true;
    for (int i = 0; i < curve->count; i++) is_inconclusive |= curve->findings[i].is_inconclusive;
    BmodWords rules = {0};
    if (has_probability) LIST_PUSH(arena, rules, arena_printf(arena, "a probability of at least %g", level));
    if (has_interval) LIST_PUSH(arena, rules, arena_printf(arena, "the central %g%% interval", 100 * level));
    return arena_printf(
        arena, "%" PRId64 " simulations%s (seed %" PRIu64 "), judged by %s.%s",
        first->trials.n_trials + first->trials.n_failed, curve->count > 1 ? " of each size" : "", first->seed,
        bmod_join(arena, &rules, " or "),
        is_inconclusive ? " Inconclusive: so many failed that the rest are a biased sample." : "");
}

void power_print(const Curve *curve, FILE *out) {
    BmodTable table = {.arena = curve->findings->arena, .corner = "hypothesis"};
    const BmodWords names = claim_names(curve);
    LIST_EACH (name, names) {
        for (int i = 0, n_rows = 0; i < curve->count; i++) {
            const int claim = claim_named(&curve->findings[i].trials, *name);
            if (claim < 0) continue;
            const Power power = power_of(&curve->findings[i].trials, claim);
            bmod_table_row(&table, n_rows++ ? "" : *name);
            if (curve->sizes.count) bmod_table_cell(&table, curve_unit(curve), "%.0f", curve->sizes.items[i]);
            number_cell(&table, measure_of(curve), power.share, 3);
            number_cell(&table, "2.5%", power.low, 3);
            number_cell(&table, "97.5%", power.high, 3);
            number_cell(&table, "probability", power.probability, 3);
            if (!isnan(power.sd)) number_cell(&table, "sd", power.sd, decimals_for_spread(power.sd));
        }
    }
    bmod_table_print(&table, out);
    print_remark(out, conclusion(curve));
}

enum { MOST_PANELS = 12 };

Figure *power_figure(const Curve *curve) {
    Arena *arena = curve->findings->arena;
    const char *measure = curve->findings->is_assurance ? "Assurance" : "Power";
    Figure *figure = figure_new(arena, measure);
    const BmodWords names = claim_names(curve);
    figure->n_columns = names.count > 1 ? 2 : 1;
    double *shares = bmod_array_in(arena, curve->count), *low = bmod_array_in(arena, curve->count),
           *high = bmod_array_in(arena, curve->count);
    for (int n = 0; n < names.count && n < MOST_PANELS; n++) {
        for (int i = 0; i < curve->count; i++) {
            const int claim = claim_named(&curve->findings[i].trials, names.items[n]);
            const Power power =
                claim < 0 ? (Power){NAN, NAN, NAN, NAN, NAN} : power_of(&curve->findings[i].trials, claim);
            shares[i] = power.share, low[i] = power.low, high[i] = power.high;
        }
        const Axis sizes = {curve->sizes.count ? curve_unit(curve) : NULL, .is_whole = true,
                            .is_bare = !curve->sizes.count};
        Panel *panel = figure_add_panel(figure, names.items[n], sizes, (Axis){measure, 0, .high = 1});
        PLOT(panel, MARK_LINE, curve->count, curve->sizes.items, .y = shares);
        PLOT(panel, MARK_Y_INTERVALS, curve->count, curve->sizes.items, shares, low, high,
             .label = "95% interval");
    }
    return figure;
}

static json_t *size_json(const Curve *curve, int index) {
    const Trials *trials = &curve->findings[index].trials;
    json_t *object = findings_json(&curve->findings[index]), *claims = json_array();
    for (int c = 0; c < trials->claims.count; c++) {
        const Power power = power_of(trials, c);
        json_t *claim = json_pack("{so?}", "hypothesis", json_string(trials->claims.items[c].name));
        set_number(claim, measure_of(curve), power.share);
        set_number(claim, "lower", power.low);
        set_number(claim, "upper", power.high);
        set_number(claim, "probability", power.probability);
        set_number(claim, "sd", power.sd);
        json_array_append_new(claims, claim);
    }
    if (trials->claims.count) json_object_set(object, "hypotheses", claims);
    json_decref(claims);
    if (curve->sizes.count)
        json_object_set_new(object, "size", json_integer((json_int_t)curve->sizes.items[index]));
    return object;
}

json_t *curve_json(const Curve *curve) {
    if (!curve->sizes.count) return size_json(curve, 0);
    json_t *sizes = json_array();
    for (int i = 0; i < curve->count; i++) json_array_append_new(sizes, size_json(curve, i));
    return sizes;
}

static const FileKind simulations_file = {
    "table of simulations",
    .opening = "simulation,name,size,divergent,true,mean,sd,p_below,probability,upheld\n"};

enum { N_RESULTS = 6 };

/* `results` are those of the columns from `true` on. */
static void write_row(FILE *out, const TrialOutcome *outcome, const char *name, double size,
                      const double results[N_RESULTS]) {
    fprintf(out, "%" PRId64 ",", outcome->number + 1);
    bmod_print_csv_field(out, name);
    bmod_print_csv_number(size, out);
    bmod_print_csv_number(outcome->is_divergent, out);
    for (int i = 0; i < N_RESULTS; i++) bmod_print_csv_number(results[i], out);
    fputc('\n', out);
}

static void write_simulation(FILE *out, const Trials *trials, int64_t trial, double size) {
    for (int q = 0; q < trials->quantities.count; q++) {
        const Placement *it = placement_of(trials, trial, q);
        write_row(out, &trials->outcomes[trial], trials->quantities.items[q].shown, size,
                  (const double[]){it->truth, it->mean, it->sd, it->below, NAN, NAN});
    }
    for (int c = 0; c < trials->claims.count; c++) {
        const Verdict *it = verdict_of(trials, trial, c);
        write_row(out, &trials->outcomes[trial], trials->claims.items[c].name, size,
                  (const double[]){NAN, it->mean, it->sd, NAN, it->probability, it->is_upheld});
    }
}

static void write_simulations(const void *content, FILE *out) {
    const Curve *curve = content;
    for (int i = 0; i < curve->count; i++)
        for (int64_t t = 0; t < curve->findings[i].trials.n_trials; t++)
            write_simulation(out, &curve->findings[i].trials, t,
                             curve->sizes.count ? curve->sizes.items[i] : NAN);
}

bool simulations_can_save(const char *path, BmodError *error) {
    return file_can_save(&simulations_file, path, error);
}

bool simulations_save(const Curve *curve, const char *path, BmodError *error) {
    return file_save(&simulations_file, path, write_simulations, curve, error);
}
