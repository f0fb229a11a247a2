#include "hosts/cli/predictions.h"

#include "hosts/cli/numbers.h"
#include "present/prediction/figure.h"
#include "present/prediction/rows.h"

#include <math.h>

#define FIELD(name) offsetof(PredictOptions, name)

static const BmodOption quantity_options[] = {
    {"mean", BMOD_OPTION_FLAG, FIELD(request.mean),
     .help = "expected values; of ordered categories, the expected number"},
    {"probabilities", BMOD_OPTION_FLAG, FIELD(request.probabilities),
     .help = "of each category, or of a success in one trial"},
    {"link", BMOD_OPTION_FLAG, FIELD(request.link), .help = "the linear predictor"},
    {"survival", BMOD_OPTION_FLAG, FIELD(request.survival),
     .help = "the probability of lasting beyond each of some times"},
    {"times", BMOD_OPTION_NAMES, FIELD(times), "T,...", .help = "the same, at these times"},
};

static const BmodOption average_options[] = {
    {"by", BMOD_OPTION_NAMES, FIELD(request.by), "COLUMNS",
     .help = "an average for each combination of their values"},
    {"weights", BMOD_OPTION_TEXT, FIELD(request.weights), "COLUMN", .help = "how much each row counts"},
    {"groups", BMOD_OPTION_CHOICE, FIELD(groups), "typical|population|fitted",
     .help =
         "a typical group, the mean over new ones, or the fitted ones (fitted in an average, else typical)"},
    {"new-levels", BMOD_OPTION_FLAG, FIELD(request.new_levels),
     .help = "draw the parameters of unseen levels from their prior"},
    {"seed", BMOD_OPTION_INTEGER, FIELD(request.seed), "N", "for what is simulated (the fit's)",
     .high = BMOD_SEED_MAX},
};

static const BmodOption output_options[] = {
    {"mass", BMOD_OPTION_REAL, FIELD(request.mass), "P", "the mass of the intervals (0.95)", .high = 1},
    {"hdi", BMOD_OPTION_FLAG, FIELD(request.hdi),
     .help = "the narrowest intervals, in place of central ones"},
    {"plot", BMOD_OPTION_TEXT, FIELD(plot), "FILE.svg", .help = "draw the results"},
    {"draws", BMOD_OPTION_FLAG, FIELD(draws),
     .help = "print every draw, as CSV that `summary` and `hypothesis` read"},
    {"all", BMOD_OPTION_FLAG, FIELD(all), .help = "show every row of a long table"},
    {"csv", BMOD_OPTION_FLAG, FIELD(csv), .help = "print the results as CSV"},
    {"json", BMOD_OPTION_FLAG, FIELD(json), .help = "print the results as JSON"},
};

void prediction_options(PredictOptions *options, BmodOptionGroup groups[N_PREDICTION_GROUPS]) {
    *options = (PredictOptions){.request = {&options->data, .mass = 0.95, .seed = -1}, .groups = -1};
    groups[0] = (BmodOptionGroup){"Quantity", quantity_options, COUNT_OF(quantity_options), options};
    groups[1] = (BmodOptionGroup){"Averages and groups", average_options, COUNT_OF(average_options), options};
    groups[2] = (BmodOptionGroup){"Output", output_options, COUNT_OF(output_options), options};
    groups[3] = bmod_data_options(&options->data);
}

int prediction_options_finish(Arena *arena, const char *command, BmodWords files, PredictOptions *options) {
    options->data.paths = files;
    options->request.groups = (GroupChoice)(GROUPS_TYPICAL + options->groups);
    if (options->json && (options->draws || options->csv))
        return bmod_usage_error(command, "choose one of --json, --csv and --draws");
    BmodNumbers times = {0};
    const int status =
        bmod_parse_numbers(arena, command, "times", options->times, -INFINITY, INFINITY, &times);
    options->request.times = times.items;
    options->request.n_times = times.count;
    BmodError error;
    return !status && options->plot && !figure_can_save(options->plot, &error) ? bmod_print_error(&error)
                                                                               : status;
}

static void print_note(const char *note) {
    fputs("note: ", stderr);
    bmod_print_text(stderr, note);
    fputc('\n', stderr);
}

void prediction_print_notes(const Prediction *prediction) {
    if (prediction->caveat) bmod_print_warning(prediction->caveat);
    LIST_EACH (note, prediction->notes) print_note(*note);
}

bool prediction_print(const Prediction *prediction, const PredictOptions *options, BmodError *error) {
    if (options->plot && prediction->rows.count &&
        !figure_save(prediction_figure(prediction), options->plot, error))
        return false;
    if (options->draws) {
        if (!prediction_print_draws(prediction, stdout, error)) return false;
    } else if (options->json) {
        prediction_print_json(prediction, stdout);
    } else if (options->csv) {
        prediction_print_csv(prediction, stdout);
    } else {
        prediction_print_table(prediction, options->all, stdout);
    }
    fflush(stdout);
    if (options->draws && prediction_draws_key(prediction)) print_note(prediction_draws_key(prediction));
    LIST_EACH (note, prediction->footnotes) print_note(*note);
    LIST_EACH (warning, prediction->warnings) bmod_print_warning(*warning);
    return true;
}
