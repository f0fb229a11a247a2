#include "hosts/cli/commands.h"

#include "analysis/draws/arrays.h"
#include "analysis/evidence/evidence.h"
#include "analysis/study/question.h"
#include "hosts/cli/results.h"
#include "hosts/common/summary.h"
#include "support/terminal.h"

#include <float.h>

typedef struct {
    BmodWords odds;
    bool json, strict;
} EvidenceOptions;

static const BmodOption evidence_options[] = {
    {"prior-odds", BMOD_OPTION_NAMES, offsetof(EvidenceOptions, odds), "A,B,...",
     .help = "the models' weights before the data, in order (equal)"},
    {"json", BMOD_OPTION_FLAG, offsetof(EvidenceOptions, json), .help = "print an object for each fit"},
    {"strict", BMOD_OPTION_FLAG, offsetof(EvidenceOptions, strict),
     .help = "exit with status 1 if there is a warning"},
};

typedef struct {
    Study *study;
    Evidence evidence;
    double prior_probability, probability;
} Rival;

typedef struct {
    Arena *arena;
    Rival *items;
    int count;
} Rivals;

static bool weigh(const Rivals *rivals, const BmodWords *paths, BmodError *error) {
    Study **studies = ARENA_ARRAY(rivals->arena, Study *, rivals->count);
    for (int f = 0; f < rivals->count; f++) {
        Study *study = studies[f] = rivals->items[f].study = study_open(paths->items[f], error);
        if (!study) return false;
        const bool is_posterior = !study->is_prior && !rivals->items[0].study->is_prior;
        if (f && is_posterior && !study_same_data(rivals->items[0].study, study, error))
            return bmod_fail(error, "cannot compare %s and %s: %s", paths->items[0], study->name,
                             error->text);
    }
    const Scale *scales = studies_scales(rivals->arena, studies, rivals->count, error);
    if (!scales) return false;
    LogSum total = {0};
    for (Rival *rival = rivals->items; rival < rivals->items + rivals->count; rival++) {
        if (!study_evidence(rival->study, scales[rival - rivals->items], &rival->evidence, error))
            return false;
        log_sum_add(&total, log(rival->prior_probability) + rival->evidence.log_evidence);
    }
    for (Rival *rival = rivals->items; rival < rivals->items + rivals->count; rival++)
        rival->probability =
            exp(log(rival->prior_probability) + rival->evidence.log_evidence - log_sum_value(total));
    return true;
}

static double log_factor(const Rival *one, const Rival *other) {
    return one->evidence.log_evidence - other->evidence.log_evidence;
}

static double factor_error(const Rival *one, const Rival *other) {
    return one == other ? 0 : hypot(one->evidence.error, other->evidence.error);
}

static void print_json(const Rivals *rivals) {
    json_t *fits = json_array();
    const Rival *last = &rivals->items[rivals->count - 1];
    for (const Rival *rival = rivals->items; rival <= last; rival++) {
        json_t *fit = json_pack("{so? sb sb so}", "fit", json_string(rival->study->name), "exact",
                                rival->evidence.is_exact, "rounded", rival->evidence.is_rounded, "notes",
                                words_json(&rival->evidence.notes));
        set_number(fit, "log_evidence", rival->evidence.log_evidence);
        set_number(fit, "error", rival->evidence.error);
        set_number(fit, "log_bayes_factor", log_factor(rival, last));
        set_number(fit, "log_bayes_factor_error", factor_error(rival, last));
        set_number(fit, "bayes_factor", exp(log_factor(rival, last)));
        set_number(fit, "prior_probability", rival->prior_probability);
        set_number(fit, "probability", rival->probability);
        json_object_set_new(fit, "warnings", words_json(&rival->evidence.warnings));
        json_array_append_new(fits, fit);
    }
    bmod_print_json(fits);
}

/* Jeffreys's scale, in the words of Lee and Wagenmakers. */
static const char *strength(double log_bayes_factor) {
    const double factor = exp(log_bayes_factor);
    return factor < 3     ? "weak"
           : factor < 10  ? "moderate"
           : factor < 30  ? "strong"
           : factor < 100 ? "very strong"
                          : "extreme";
}

static const char *verdict(const Rivals *rivals) {
    const Rival *best = rivals->items, *next = NULL;
    for (const Rival *rival = best + 1; rival < rivals->items + rivals->count; rival++) {
        if (log_factor(rival, best) > 0)
            next = best, best = rival;
        else if (!next || log_factor(rival, next) > 0)
            next = rival;
    }
    if (!next) return "";
    const double gap = log_factor(best, next), error = factor_error(best, next);
    if (gap <= 2 * error + 1e-9)
        return arena_printf(rivals->arena, "The data favour neither %s nor %s.", best->study->name,
                            next->study->name);
    return arena_printf(rivals->arena, "The data are %s%s times as likely under %s as under %s: %s evidence.",
                        bmod_exp_text(rivals->arena, gap, 4),
                        error > 0 ? arena_printf(rivals->arena, " (error %.2g%%)", 100 * error) : "",
                        best->study->name, next->study->name, strength(gap));
}

static void print_table(const Rivals *rivals, bool shows_prior) {
    BmodTable table = {.arena = rivals->arena, .corner = "fit"};
    const Rival *last = &rivals->items[rivals->count - 1];
    for (const Rival *rival = rivals->items; rival <= last; rival++) {
        bmod_table_row(&table, rival->study->name);
        evidence_cells(&table, &rival->evidence);
        if (rivals->count == 1) continue;
        bmod_table_cell(&table, "bayes_factor", "%s",
                        bmod_exp_text(rivals->arena, log_factor(rival, last), 4));
        if (shows_prior) number_cell(&table, "prior", rival->prior_probability, -1);
        number_cell(&table, "probability", rival->probability, -1);
    }
    bmod_table_print(&table, stdout);
    if (rivals->count > 1) print_remark(verdict(rivals));
    for (const Rival *rival = rivals->items; rival <= last; rival++)
        for (int i = 0; i < rival->evidence.notes.count; i++) print_remark(rival->evidence.notes.items[i]);
}

static int report(const Rivals *rivals, const EvidenceOptions *options) {
    if (options->json)
        print_json(rivals);
    else
        print_table(rivals, options->odds.count > 0);
    BmodWords warnings = {0};
    for (int f = 0; f < rivals->count; f++)
        append_words(rivals->arena, &warnings, &rivals->items[f].evidence.warnings);
    return finish_with_warnings(&warnings, options->strict);
}

static int set_prior_probabilities(const Rivals *rivals, const char *command, BmodWords words) {
    BmodNumbers odds = {0};
    const int status = bmod_parse_numbers(rivals->arena, command, "prior-odds", words, 0, INFINITY, &odds);
    if (status != BMOD_EXIT_DONE) return status;
    if (odds.count && odds.count != rivals->count)
        return bmod_usage_error(command, "--prior-odds takes one number for each fit");
    double total = 0;
    for (int f = 0; f < rivals->count; f++) total += odds.count ? odds.items[f] : 1;
    if (!(total > 0 && total <= DBL_MAX))
        return bmod_usage_error(command, "--prior-odds takes finite numbers that are not all zero");
    for (int f = 0; f < rivals->count; f++)
        rivals->items[f].prior_probability = (odds.count ? odds.items[f] : 1) / total;
    return BMOD_EXIT_DONE;
}

int command_evidence(Arena *arena, int argc, char **argv) {
    EvidenceOptions options = {0};
    const BmodOptionGroup group = {"Evidence", evidence_options, COUNT_OF(evidence_options), &options};
    const BmodCommand command = {
        .name = "bmod evidence",
        .operands = "FIT...",
        .min_operands = 1,
        .max_operands = -1,
        .description =
            "Gives each model's log marginal likelihood with its error, its Bayes factor against the last\n"
            "one, and its posterior probability. Every prior must be proper, and the data the same.",
        .example = "effect-fit null-fit",
        .groups = &group,
        .n_groups = 1};
    BmodWords paths = {0};
    int status = BMOD_EXIT_DONE;
    if (!bmod_parse_options(arena, &command, argc, argv, &paths, &status)) return status;
    const Rivals rivals = {arena, ARENA_ARRAY(arena, Rival, paths.count), paths.count};
    status = set_prior_probabilities(&rivals, command.name, options.odds);
    if (status != BMOD_EXIT_DONE) return status;
    BmodError error;
    status = weigh(&rivals, &paths, &error) ? report(&rivals, &options) : bmod_print_error(&error);
    for (int f = 0; f < rivals.count && rivals.items[f].study; f++) study_close(rivals.items[f].study);
    return status;
}
