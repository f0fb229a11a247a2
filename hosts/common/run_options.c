#include "hosts/common/load.h"
#include "runtime/fit/directory.h"

#define FIELD(name) offsetof(BmodRunOptions, name)

static const BmodOption run_options[] = {
    {"output", BMOD_OPTION_TEXT, FIELD(output), "DIR", "where to save the fit (a new MODEL-fit)",
     .letter = 'o'},
    {"force", BMOD_OPTION_FLAG, FIELD(force), .help = "replace the fit in DIR, once the new one is complete"},
    {"method", BMOD_OPTION_CHOICE, FIELD(plan.method), "sample|pathfinder|laplace",
     .help = "the last two are quick approximations, and say how good they are (sample)"},
    {"seed", BMOD_OPTION_INTEGER, FIELD(plan.seed), "N", "the same seed gives the same draws (a new one)",
     .high = BMOD_SEED_MAX},
    {"chains", BMOD_OPTION_INTEGER, FIELD(plan.n_chains), "N", "how many chains (4)", .low = 1,
     .high = BMOD_MOST_CHAINS},
    {"draws", BMOD_OPTION_INTEGER, FIELD(plan.sampler.n_draws), "N", "draws from each chain (1000)", .low = 1,
     .high = BMOD_LARGEST_COUNT},
    {"warmup", BMOD_OPTION_INTEGER, FIELD(plan.sampler.n_warmup), "N",
     "tuning iterations for each (until it has settled)", .high = BMOD_LARGEST_COUNT},
    {"thin", BMOD_OPTION_INTEGER, FIELD(plan.sampler.thin), "N",
     "transitions for each saved draw (as many as the chain needs)", .low = 1, .high = BMOD_THIN_LIMIT},
    {"threads", BMOD_OPTION_INTEGER, FIELD(plan.n_threads), "N",
     "the most to work at once; it never changes the draws (uses every core)", .low = 1,
     .high = BMOD_MOST_THREADS},
    {"first-chain", BMOD_OPTION_INTEGER, FIELD(plan.first_chain), "N",
     "number the chains from N, to pool runs later (1)", .low = 1, .high = BMOD_LARGEST_COUNT},
    {"target-accept", BMOD_OPTION_REAL, FIELD(plan.sampler.target_accept), "P",
     "nearer 1 takes smaller steps, with fewer divergences (0.85)", .high = 1},
    {"max-depth", BMOD_OPTION_INTEGER, FIELD(plan.sampler.max_depth), "N",
     "at most 2^N steps a trajectory (10)", .low = 1, .high = BMOD_DEPTH_LIMIT},
    {"metric", BMOD_OPTION_CHOICE, FIELD(plan.sampler.metric), "auto|diag|low-rank|dense",
     .help = "how much of the correlation between parameters to learn (auto)"},
    {"as-written", BMOD_OPTION_FLAG, FIELD(plan.sampler.as_written),
     .help = "do not recentre, whiten or straighten any parameter"},
    {"init", BMOD_OPTION_TEXT, FIELD(plan.init), "FILE|RADIUS",
     .help = "starting values, or how far from 0 to draw them (2)"},
    {"save", BMOD_OPTION_NAMES, FIELD(plan.save), "NAMES",
     .help = "the derived values to keep, beside the parameters"},
    {"prior", BMOD_OPTION_FLAG, FIELD(plan.prior),
     .help = "leave out the likelihood, to draw from the prior"},
    {"quiet", BMOD_OPTION_FLAG, FIELD(quiet),
     .help = "no progress bar or notes; results and warnings remain"},
    {"strict", BMOD_OPTION_FLAG, FIELD(strict), .help = "exit with status 1 if there is a warning"},
    {"json", BMOD_OPTION_FLAG, FIELD(json), .help = "print the summary as JSON"},
};

BmodOptionGroup bmod_run_options(BmodRunOptions *values) {
    *values = (BmodRunOptions){.plan = bmod_default_plan()};
    return (BmodOptionGroup){"Sampling", run_options, COUNT_OF(run_options), values};
}

int bmod_run_command_line(Arena *arena, const BmodModel *model, int argc, char **argv) {
    BmodDataOptions data;
    BmodRunOptions options;
    BmodWords given = {0};
    const BmodOptionGroup groups[] = {bmod_run_options(&options), bmod_resume_options(&options),
                                      bmod_data_options(&data)};
    const BmodCommand command = {
        .name = argv[0],
        .operands = "[DATA...]",
        .max_operands = -1,
        .description =
            arena_printf(arena,
                         "Samples the posterior of %s, saves the fit and prints its summary.\n"
                         "It also takes CmdStan's command line, which the argument `help` describes.",
                         model->source_name),
        .example = "data.csv --seed 1 -o first-fit",
        .groups = groups,
        .n_groups = COUNT_OF(groups),
        .given = &given};
    int status = BMOD_EXIT_DONE;
    if (!bmod_parse_options(arena, &command, argc, argv, &data.paths, &status)) return status;
    if (options.resume) status = bmod_plan_resume(arena, &command, &data.paths, &options, &data, NULL);
    if (status != BMOD_EXIT_DONE) return status;
    BmodError error;
    if (!bmod_settle_prior(model, &options.plan.prior, &error)) return bmod_print_error(&error);
    data.omits_outcomes = options.plan.prior;
    BmodInstance *instance = bmod_load(arena, model, &data, options.plan.seed, &error);
    return instance ? bmod_command_run(arena, instance, &data, &options) : bmod_print_error(&error);
}
