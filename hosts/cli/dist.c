#include "hosts/cli/commands.h"

#include "hosts/cli/numbers.h"
#include "present/dist/report.h"
#include "support/number.h"
#include "support/terminal.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char name[] = "bmod dist";

typedef struct {
    BmodWords at, between, matches;
    BmodIntervalOptions intervals;
    int64_t n_draws, seed;
    const char *plot;
    bool json;
} DistOptions;

#define FIELD(name) offsetof(DistOptions, name)

static const BmodOption dist_options[] = {
    {"at", BMOD_OPTION_NAMES, FIELD(at), "X,...",
     .help = "the density or mass, and both tails, at these values"},
    {"between", BMOD_OPTION_NAMES, FIELD(between), "LO,HI", .help = "the probability inside and outside"},
    {"match", BMOD_OPTION_NAMES, FIELD(matches), "P=X,...",
     .help = "find the unknowns, given that the P quantile is X"},
    {"draws", BMOD_OPTION_INTEGER, FIELD(n_draws), "N", .help = "print N random draws, one a line", 1, 1e9},
    {"seed", BMOD_OPTION_INTEGER, FIELD(seed), "N", .help = "for the draws (a new one)", 0, UINT32_MAX},
    {"plot", BMOD_OPTION_TEXT, FIELD(plot), "FILE.svg",
     .help = "draw it, with the interval, tail or HDI shaded"},
    {"json", BMOD_OPTION_FLAG, FIELD(json), .help = "print JSON, at full precision"},
};

static int list_distributions(Arena *arena, bool as_json) {
    DistributionList all = univariate_distributions(arena);
    json_t *list = json_array();
    for (int d = 0; d < all.count; d++) {
        const VariableList *parameters = &all.items[d]->parameters;
        const char *text = arena_printf(arena, "%s(", all.items[d]->name);
        for (int i = 0; i < parameters->count; i++)
            text = arena_printf(arena, "%s%s%s", text, i ? ", " : "", parameters->items[i]->name);
        json_array_append_new(list, json_sprintf("%s)", text));
        if (!as_json) printf("%s)\n", text);
    }
    if (as_json) bmod_print_json(json_incref(list));
    json_decref(list);
    return bmod_finish_output(BMOD_EXIT_DONE);
}

static int read_questions(Arena *arena, const DistOptions *options, DistReport *report) {
    BmodSummaryRequest request;
    int status = bmod_request_intervals(arena, name, &options->intervals, &request);
    if (status) return status;
    report->mass = bmod_requested_mass(&request);
    report->levels = bmod_requested_levels(arena, &request);
    status = bmod_parse_numbers(arena, name, "at", options->at, -INFINITY, INFINITY, &report->points);
    return status ? status : bmod_parse_range(arena, name, "between", options->between, &report->between);
}

static int solve_for_unknowns(DistFamily *family, BmodWords matches) {
    const int count = family->unknowns.count;
    if (matches.count != count && !count)
        return bmod_usage_error(name, "--match needs a name for each unknown, as in 'beta(a, b)'");
    if (matches.count != count)
        return bmod_usage_error(
            name, "with %d unknown%s, such as '%s', --match needs %d quantile%s, as in 0.9=0.5", count,
            count > 1 ? "s" : "", family->unknowns.items[0].name, count, count > 1 ? "s" : "");
    if (!count) return BMOD_EXIT_DONE;
    double *levels = ARENA_ARRAY(family->arena, double, count),
           *values = ARENA_ARRAY(family->arena, double, count);
    for (int i = 0; i < count; i++) {
        const char *word = matches.items[i], *sign = strchr(word, '=');
        if (!sign || !number_parse(word, (size_t)(sign - word), &levels[i]) ||
            !(levels[i] > 0 && levels[i] < 1) || !number_parse(sign + 1, strlen(sign + 1), &values[i]) ||
            !isfinite(values[i]))
            return bmod_usage_error(
                name, "--match takes a probability and its quantile, as in 0.9=0.5, not '%s'", word);
        for (int j = 0; j < i; j++)
            if (!((levels[i] - levels[j]) * (values[i] - values[j]) > 0))
                return bmod_usage_error(
                    name, "%s and %s cannot both hold: a larger probability has a larger quantile",
                    matches.items[j], word);
    }
    const char *warning = NULL;
    BmodError error;
    if (!match_quantiles(family, levels, values, &warning, &error)) return bmod_print_error(&error);
    if (warning) bmod_print_warning(warning);
    return BMOD_EXIT_DONE;
}

/* Into the list if there is one, and otherwise a line each. */
static bool make_draws(const Law *law, int64_t count, json_t *list, BmodError *error) {
    for (int64_t i = 0; i < count && !ferror(stdout); i++) {
        char text[NUMBER_TEXT_MAX + 1];
        double x = law_draw(law);
        if (isnan(x)) return bmod_fail(error, "draw %" PRId64 " is too far out to be represented", i + 1);
        if (list) {
            json_array_append_new(list, law->family->is_discrete ? json_integer((json_int_t)x)
                                                                 : bmod_json_number(x));
        } else if (law->family->is_discrete) {
            printf("%" PRId64 "\n", (int64_t)x);
        } else {
            *number_format(text, x) = '\0';
            puts(text);
        }
    }
    return true;
}

static bool answer(DistReport *report, const DistOptions *options, BmodError *error) {
    if (options->json || options->plot || !options->n_draws)
        report->description = law_describe(report->law, report->mass);
    if (options->plot && !figure_save(dist_figure(report), options->plot, error)) return false;
    if (!options->json) {
        if (!options->n_draws) dist_print(report, stdout);
        return make_draws(report->law, options->n_draws, NULL, error);
    }
    json_t *object = dist_json(report);
    if (options->n_draws)
        json_object_update_new(object, json_pack("{sI s[]}", "seed", (json_int_t)options->seed, "draws"));
    bool is_drawn = make_draws(report->law, options->n_draws, json_object_get(object, "draws"), error);
    if (is_drawn) bmod_print_json(json_incref(object));
    json_decref(object);
    return is_drawn;
}

static int describe(Diags *diags, DistFamily *family, DistReport report, const DistOptions *options) {
    int status = solve_for_unknowns(family, options->matches);
    if (status) return status;
    Law law;
    if (!law_open(&law, family, diags)) return BMOD_EXIT_FAULT;
    report.law = &law;
    BmodError error;
    return answer(&report, options, &error) ? bmod_finish_output(BMOD_EXIT_DONE) : bmod_print_error(&error);
}

int command_dist(Arena *arena, int argc, char **argv) {
    DistOptions options = {.seed = arc4random()};
    const BmodOptionGroup groups[] = {{"Questions", dist_options, COUNT_OF(dist_options), &options},
                                      bmod_interval_options(&options.intervals)};
    const BmodCommand command = {
        .name = name,
        .operands = "[DISTRIBUTION]",
        .max_operands = 1,
        .description =
            "Describes a univariate distribution, written as after '~' in a model, with any truncation:\n"
            "'normal(0, 5) T[0, ]'. A name among its arguments is an unknown for --match to find:\n"
            "'beta(a, b)' --match 0.5=0.25,0.9=0.5. With no distribution, lists them all.",
        .example = "'beta(2, 10)' --between 0.1,0.3",
        .groups = groups,
        .n_groups = COUNT_OF(groups)};
    BmodWords operands = {0};
    DistReport report = {0};
    int status = BMOD_EXIT_DONE;
    if (!bmod_parse_options(arena, &command, argc, argv, &operands, &status)) return status;
    if (!operands.count) return list_distributions(arena, options.json);
    if (options.n_draws && !options.json && (options.at.count || options.between.count))
        return bmod_usage_error(name, "--draws prints only the draws; add --json to have other answers too");
    status = read_questions(arena, &options, &report);
    if (status) return status;
    Diags diags = {.arena = arena};
    DistFamily *family = family_open(&diags, operands.items[0], (uint64_t)options.seed);
    status = family ? describe(&diags, family, report, &options) : BMOD_EXIT_FAULT;
    diags_print(&diags, stderr);
    family_close(family);
    return status;
}
