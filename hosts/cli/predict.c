#include "hosts/cli/commands.h"

#include "analysis/prediction/effects.h"
#include "analysis/prediction/gaps.h"
#include "analysis/prediction/predictions.h"
#include "hosts/cli/predict_printer.h"
#include "hosts/common/load.h"
#include "support/terminal.h"

#include <math.h>

#define FIELD(name) offsetof(PredictOptions, name)

static const BmodOption own_options[] = {
    {"mean", BMOD_OPTION_FLAG, FIELD(mean), .help = "expected values, in place of simulated outcomes"},
    {"along", BMOD_OPTION_TEXT, FIELD(along), "COLUMN",
     .help = "expected values over this predictor's range; --set holds the others"},
    {"missing", BMOD_OPTION_FLAG, FIELD(missing), .help = "only the rows whose outcome is missing"},
    {"new-levels", BMOD_OPTION_FLAG, FIELD(new_levels),
     .help = "draw the parameters of unseen levels from their prior"},
    {"mass", BMOD_OPTION_REAL, FIELD(mass), "P", "the mass of the intervals (0.95)", .high = 1},
    {"hdi", BMOD_OPTION_FLAG, FIELD(hdi), .help = "the narrowest intervals, in place of central ones"},
    {"draws", BMOD_OPTION_FLAG, FIELD(draws),
     .help = "print every draw, as CSV that `summary` and `hypothesis` read"},
    {"seed", BMOD_OPTION_INTEGER, FIELD(seed), "N", "for the simulation (the fit's)", .high = BMOD_SEED_MAX},
    {"all", BMOD_OPTION_FLAG, FIELD(all), .help = "show every row of a long table"},
    {"csv", BMOD_OPTION_FLAG, FIELD(csv), .help = "print the results as CSV"},
    {"json", BMOD_OPTION_FLAG, FIELD(json), .help = "print the results as JSON"},
};

static const char *end_heading(Arena *arena, const PredictOptions *options, bool is_upper) {
    if (options->hdi)
        return arena_printf(arena, "%g%% HDI %s", 100 * options->mass, is_upper ? "high" : "low");
    return arena_printf(arena, "%g%%", 50 + (is_upper ? 50 : -50) * options->mass);
}

static void print_note(const char *text) {
    fputs("note: ", stderr);
    bmod_print_text(stderr, text);
    fputs(".\n", stderr);
}

/* Also says what its numbers stand for. */
static Categories introduce(const Study *study, const char *outcome) {
    const Categories categories = categories_of(study, outcome);
    if (categories.labels.count)
        print_note(arena_printf(study->arena, "in %s, %s", categories.name,
                                categories_key(study->arena, &categories)));
    return categories;
}

static bool print_effects(Study *study, const BmodDataOptions *data, const PredictOptions *options,
                          BmodError *error) {
    int count = 0;
    const Effect *effects = study_effects(study, options->along, (NewData){data, options->new_levels, NULL},
                                          options->mass, &count, error);
    if (!effects) return false;
    if (!count)
        return bmod_fail(error, "no outcome has an expected value that changes with %s", options->along);
    static const char *const keys[] = {"mean", "lower", "upper"};
    const char *const headings[] = {"mean", end_heading(study->arena, options, false),
                                    end_heading(study->arena, options, true)};
    Printer printer = {options,  options->along, keys,
                       headings, COUNT_OF(keys), .table = {study->arena, "outcome"}};
    for (const Effect *it = effects; it < effects + count; it++) {
        const Categories outcome = introduce(study, it->outcome);
        for (int64_t i = 0; i < it->count; i++)
            printer_add_row(&printer, &outcome, it->levels ? it->levels[i] : NULL,
                            (double[1 + MOST_NUMBERS]){it->grid ? it->grid[i] : NAN, it->mean[i],
                                                       it->lower[i], it->upper[i]});
    }
    printer_finish(&printer);
    if (*effects->held)
        print_note(arena_printf(study->arena, "the other predictors are held at %s", effects->held));
    if (effects->unidentified) print_note(effects->unidentified);
    return true;
}

static bool is_chosen(const PredictOptions *options, const Outcome *outcome, int64_t index) {
    return !options->missing || isnan(outcome->observed[index]);
}

/* Names the rows that the data do not identify, and fails if no other is left. All outcomes have the same. */
static bool check_identified(Arena *arena, const Question *question, const PredictOptions *options,
                             BmodError *error) {
    int count = 0, n_chosen = 0;
    const Outcome *outcome = question_outcomes(question, &count);
    Gaps gaps = {0};
    for (int64_t i = 0; i < outcome->count; i++) {
        if (!is_chosen(options, outcome, i)) continue;
        n_chosen++;
        if (outcome->broken && outcome->broken[i])
            gaps_add(arena, &gaps, arena_printf(arena, "%lld", (long long)outcome->rows[i]),
                     outcome->broken[i]);
    }
    const char *sentence = gaps_sentence(arena, &gaps, gaps.places.count > 1 ? "rows" : "row", "");
    if (sentence && gaps.places.count == n_chosen) return bmod_fail(error, "%s", sentence);
    if (sentence) print_note(sentence);
    return true;
}

static bool print_summaries(Study *study, const Question *question, const PredictOptions *options,
                            BmodError *error) {
    const Predictions *p = question_summarise(question, options->mass, options->hdi, error);
    if (!p) return false;
    static const char *const keys[] = {"observed", "mean", "sd", "lower", "median", "upper"};
    const char *const headings[] = {"observed", "mean",
                                    "sd",       end_heading(study->arena, options, false),
                                    "median",   end_heading(study->arena, options, true)};
    Printer printer = {options, "row", keys, headings, COUNT_OF(keys), .table = {study->arena, "outcome"}};
    enum { OBSERVED = 1 << 0, QUANTILES = 1 << 3 | 1 << 4 | 1 << 5 };
    printer.are_outcomes = options->mean ? OBSERVED : OBSERVED | QUANTILES;
    int count = 0;
    bool has_undefined = false;
    const Outcome *outcomes = question_outcomes(question, &count);
    for (const Outcome *it = outcomes; it < outcomes + count; it++) {
        const Categories outcome = introduce(study, it->name);
        for (int64_t i = 0, at = it->offset; i < it->count; i++, at++) {
            if (!is_chosen(options, it, i)) continue;
            printer_add_row(&printer, &outcome, NULL,
                            (double[1 + MOST_NUMBERS]){(double)it->rows[i], it->observed[i], p->mean[at],
                                                       p->sd[at], p->lower[at], p->median[at], p->upper[at]});
            has_undefined |= isnan(p->mean[at]) && !(it->broken && it->broken[i]);
        }
    }
    printer_finish(&printer);
    if (!printer.n_rows) bmod_print_warning("no outcome is missing");
    if (has_undefined)
        bmod_print_warning(
            "some rows have no value, since in some draws their distribution has no finite mean");
    return true;
}

/* With no answer, the headings. */
static void print_draw(const Study *study, const Question *question, const PredictOptions *options,
                       const double *answer) {
    int count = 0;
    const Outcome *outcomes = question_outcomes(question, &count);
    for (const Outcome *it = outcomes; it < outcomes + count; it++) {
        const char *name = answer ? NULL : introduce(study, it->name).name;
        for (int64_t i = 0; i < it->count; i++) {
            if (!is_chosen(options, it, i)) continue;
            putchar_unlocked(',');
            answer ? print_csv_number(answer[it->offset + i])
                   : bmod_print_csv_field(
                         stdout, arena_printf(study->arena, "%s[%lld]", name, (long long)it->rows[i]));
        }
    }
    putchar('\n');
}

static bool print_draws(Study *study, const Question *question, const PredictOptions *options,
                        BmodError *error) {
    study_equalise(study, EQUALISED_DRAWS);
    double *parameters = bmod_array_in(study->arena, study_count_parameters(study, error));
    Asker *asker = asker_new(question);
    fputs("chain,draw", stdout);
    print_draw(study, question, options, NULL);
    int64_t draw = 0;
    for (int c = 0; c < study->draws->chains.count; c++) {
        const BmodChainDraws *chain = &study->draws->chains.items[c];
        for (int64_t i = 1; i <= (study->draws->is_exact ? study->n_draws : chain->count) && !ferror(stdout);
             i++, draw++) {
            study_parameters(study, draw, parameters);
            const double *answer = ask(asker, parameters, (uint64_t)draw, error);
            if (!answer) return asker_free(asker), false;
            printf("%lld,%lld", (long long)chain->id, (long long)i);
            print_draw(study, question, options, answer);
        }
    }
    asker_free(asker);
    return true;
}

static bool predict(Study *study, const BmodDataOptions *data, const PredictOptions *options,
                    BmodError *error) {
    const char *gap = study->draws->gap;
    if (study->draws->incomplete)
        bmod_print_warning(
            arena_printf(study->arena, "this fit is incomplete%s%s", gap ? ": " : "", gap ? gap : ""));
    if (options->along) return print_effects(study, data, options, error);
    Question *question = question_new(study, options->mean ? ASK_MEANS : ASK_OUTCOMES,
                                      &(NewData){data, options->new_levels, NULL}, error);
    if (!question) return false;
    question_print_notes(question, stderr);
    if (!check_identified(study->arena, question, options, error)) return false;
    if (options->seed >= 0) question_reseed(question, (uint64_t)options->seed);
    return (options->draws ? print_draws : print_summaries)(study, question, options, error);
}

int command_predict(Arena *arena, int argc, char **argv) {
    PredictOptions options = {.mass = 0.95, .seed = -1};
    BmodDataOptions data;
    const BmodOptionGroup groups[] = {{"Prediction", own_options, COUNT_OF(own_options), &options},
                                      bmod_data_options(&data)};
    const BmodCommand command = {.name = "bmod predict",
                                 .operands = "FIT [NEWDATA...]",
                                 .min_operands = 1,
                                 .max_operands = -1,
                                 .description = "Simulates the outcome of each fitted row, or of each new "
                                                "one, and prints intervals. For a fit made\n"
                                                "with --prior, these are predictions from the prior.",
                                 .example = "first-fit new-rows.csv --mean",
                                 .groups = groups,
                                 .n_groups = COUNT_OF(groups)};
    BmodWords operands = {0};
    int status = BMOD_EXIT_DONE;
    if (!bmod_parse_options(arena, &command, argc, argv, &operands, &status)) return status;
    data.paths = (BmodWords){operands.items + 1, operands.count - 1};
    if (options.along && (data.paths.count || options.draws || options.hdi || options.missing))
        return bmod_usage_error(command.name,
                                "--along makes its own rows, and gives central intervals for them");
    if (options.json && (options.draws || options.csv))
        return bmod_usage_error(command.name, "choose one of --json, --csv and --draws");
    BmodError error;
    Study *study = study_open(operands.items[0], &error);
    status = study && predict(study, &data, &options, &error) ? BMOD_EXIT_DONE : bmod_print_error(&error);
    study_close(study);
    return bmod_finish_output(status);
}
