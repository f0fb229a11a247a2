/* CmdStan nests its arguments in groups, but within one method only `file` needs its group to be understood.
 */
#include "hosts/cmdstan/call.h"
#include "hosts/cmdstan/cmdstan.h"
#include "hosts/common/load.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define AT(field) offsetof(StanArguments, field)
#define TEXT(field, what) \
    { #field, BMOD_OPTION_TEXT, AT(field), .value = (what) }
#define COUNT(field, least, most) \
    { #field, BMOD_OPTION_INTEGER, AT(field), "N", .low = (least), .high = (most) }
#define POSITIVE(field, bound) \
    { #field, BMOD_OPTION_REAL, AT(field), "X", .high = (bound) }
#define SWITCH(field) \
    { #field, BMOD_OPTION_CHOICE, AT(field), .value = "0|1" }
#define ONLY(name, word) \
    { name, BMOD_OPTION_CHOICE, AT(sole_choice), .value = (word) }

static const BmodOption common[] = {
    {"data file", BMOD_OPTION_TEXT, AT(data_file), .value = "FILE"},
    {"output file", BMOD_OPTION_TEXT, AT(output_file), .value = "FILE"},
    TEXT(init, "FILE|RADIUS"),
    COUNT(id, 0, 1e9),
    COUNT(seed, -1, BMOD_SEED_MAX),
    COUNT(num_threads, -1, 1e4),
    COUNT(refresh, 0, 1e9),
    COUNT(sig_figs, -1, 18),
    TEXT(profile_file, "FILE"),
    ONLY("save_cmdstan_config", "0"),
};

static const BmodOption sample[] = {
    COUNT(num_samples, 0, 1e9),
    COUNT(num_warmup, 0, 1e9),
    SWITCH(save_warmup),
    COUNT(thin, 1, 1e9),
    COUNT(num_chains, 1, 1e4),
    {"algorithm", BMOD_OPTION_CHOICE, AT(is_fixed_param), .value = "hmc|fixed_param"},
    ONLY("engine", "nuts"),
    COUNT(max_depth, 1, BMOD_DEPTH_LIMIT),
    {"metric", BMOD_OPTION_CHOICE, AT(metric), .value = "diag_e|dense_e|unit_e"},
    TEXT(metric_file, "FILE"),
    POSITIVE(stepsize, INFINITY),
    SWITCH(engaged),
    POSITIVE(delta, 1),
    ONLY("save_metric", "0"),
};

static const BmodOption optimize[] = {
    ONLY("algorithm", "lbfgs"),    SWITCH(jacobian),
    COUNT(iter, 1, 1e9),           SWITCH(save_iterations),
    POSITIVE(tol_obj, INFINITY),   POSITIVE(tol_rel_obj, INFINITY),
    POSITIVE(tol_grad, INFINITY),  POSITIVE(tol_rel_grad, INFINITY),
    POSITIVE(tol_param, INFINITY),
};

static const BmodOption log_prob[] = {TEXT(constrained_params, "FILE"), TEXT(unconstrained_params, "FILE"),
                                      SWITCH(jacobian)};

static const BmodOption generate_quantities[] = {TEXT(fitted_params, "FILE")};

static const BmodOptionGroup methods[] = {
    {"sample", sample, COUNT_OF(sample), NULL},
    {"optimize", optimize, COUNT_OF(optimize), NULL},
    {"log_prob", log_prob, COUNT_OF(log_prob), NULL},
    {"generate_quantities", generate_quantities, COUNT_OF(generate_quantities), NULL},
};

/* Whether the word, up to any `=`, is in the list, where each has a space on both sides. */
static bool is_among(const char *word, const char *list) {
    const size_t length = strcspn(word, "=");
    for (const char *at = list; at[1]; at = strchr(at + 1, ' '))
        if (!strncmp(at + 1, word, length) && at[length + 1] == ' ') return true;
    return false;
}

#define OTHER_METHODS " variational pathfinder laplace diagnose "

static bool is_file(const char *path) {
    struct stat status;
    return !stat(path, &status) && !S_ISDIR(status.st_mode);
}

/* The sampler's own line has options and data files, and a file may be called `sample`. */
bool bmod_is_cmdstan_line(const BmodWords *words) {
    bool are_files = true;
    for (int i = 0; i < words->count; i++) {
        if (words->items[i][0] == '-') return false;
        are_files = are_files && is_file(words->items[i]);
    }
    return !are_files && is_among(words->items[0],
                                  " info help help-all id init num_threads method data output random sample "
                                  "optimize log_prob generate_quantities" OTHER_METHODS);
}

static const char *method_word(const char *word) { return strncmp(word, "method=", 7) ? word : word + 7; }

static bool find_method(const BmodWords *words, StanMethod *method, BmodError *error) {
    for (int i = 0; i < words->count; i++) {
        const char *word = method_word(words->items[i]);
        for (*method = 0; (int)*method < COUNT_OF(methods); ++*method)
            if (!strcmp(word, methods[*method].title)) return true;
        if (is_among(word, OTHER_METHODS)) return bmod_fail(error, "this sampler has no method '%s'", word);
    }
    return bmod_fail(error, "name a method: sample, optimize, log_prob or generate_quantities");
}

static bool set(Arena *arena, StanArguments *arguments, const char *section, const char *word,
                BmodError *error) {
    const char *key = arena_strndup(arena, word, strcspn(word, "=")), *value = word + strlen(key);
    BmodOptionGroup group = methods[arguments->method];
    if (!bmod_find_option(&group, key)) group = (BmodOptionGroup){NULL, common, COUNT_OF(common), NULL};
    group.values = arguments;
    const BmodOption *option =
        bmod_find_option(&group, strcmp(key, "file") ? key : arena_printf(arena, "%s file", section));
    if (!option || !*value++)
        return bmod_fail(error, "this sampler cannot honour '%s' with the method %s", word,
                         methods[arguments->method].title);
    if (option->kind == BMOD_OPTION_CHOICE && is_among(value, " false true "))
        value = *value == 't' ? "1" : "0";
    const char *wanted = bmod_set_option(arena, &group, option, value);
    return !wanted || bmod_fail(error, "this sampler cannot honour '%s': it takes %s", word, wanted);
}

static StanArguments defaults_for(StanMethod method) {
    return (StanArguments){.method = method,
                           .data_file = "",
                           .output_file = "output.csv",
                           .id = 1,
                           .seed = -1,
                           .num_threads = 1,
                           .refresh = 100,
                           .sig_figs = -1,
                           .num_samples = 1000,
                           .num_warmup = 1000,
                           .thin = 1,
                           .num_chains = 1,
                           .max_depth = 10,
                           .engaged = 1,
                           .delta = BMOD_DEFAULT_TARGET_ACCEPT,
                           .metric = STAN_ANY_METRIC,
                           .iter = 2000,
                           .jacobian = method != STAN_OPTIMIZE,
                           .tol_obj = 1e-12,
                           .tol_rel_obj = 1e4,
                           .tol_grad = 1e-8,
                           .tol_rel_grad = 1e7,
                           .tol_param = 1e-8};
}

bool bmod_stan_parse(Arena *arena, const BmodWords *words, StanArguments *arguments, BmodError *error) {
    StanMethod method = STAN_SAMPLE;
    if (!find_method(words, &method, error)) return false;
    *arguments = defaults_for(method);
    const char *section = "", *threads = getenv("STAN_NUM_THREADS");
    if (threads && *threads &&
        !set(arena, arguments, section, arena_printf(arena, "num_threads=%s", threads), error))
        return bmod_fail(error, "STAN_NUM_THREADS: %s", error->text);
    for (int i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        if (!strcmp(method_word(word), methods[method].title)) continue;
        if (is_among(word, " hmc fixed_param lbfgs ") && !strchr(word, '='))
            word = arena_printf(arena, "algorithm=%s", word);
        if (is_among(word, " data output random adapt nuts ") && !strchr(word, '='))
            section = word;
        else if (!set(arena, arguments, section, word, error))
            return false;
    }
    return true;
}

static void print_arguments(const char *title, const BmodOption *options, int count) {
    printf("\n%s:\n", title);
    for (int i = 0; i < count; i++) printf("  %s=%s\n", options[i].name, options[i].value);
}

void bmod_stan_print_help(void) {
    puts(
        "Besides its own command line (see --help), this sampler takes `info` and these parts of CmdStan's.\n"
        "For example: sample num_samples=500 data file=data.json random seed=1 output file=draws.csv");
    print_arguments("Every method", common, COUNT_OF(common));
    for (int m = 0; m < COUNT_OF(methods); m++)
        print_arguments(methods[m].title, methods[m].options, methods[m].n_options);
}
