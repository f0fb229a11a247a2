#include "codegen/llvm/exhaustion.h"
#include "codegen/toolchain.h"
#include "hosts/cli/commands.h"
#include "hosts/common/options.h"
#include "support/suggest.h"
#include "support/terminal.h"

#include <signal.h>
#include <string.h>

static const struct {
    const char *name, *purpose;
    Command *run;
} commands[] = {
    {"run", "sample a model's posterior, save the fit and print its summary", command_run},
    {"summary", "print the estimates and diagnostics of a fit", command_summary},
    {"formula", "write the model for a regression formula, and fit it", command_formula},
    {"hypothesis", "give the probability of a statement about a fit's parameters", command_hypothesis},
    {"predict", "predict outcomes from a fit, for its own rows or new ones", command_predict},
    {"effects", "give the average slope or the contrasts of a predictor", command_effects},
    {"compare", "rank fits by how well they predict left-out rows", command_compare},
    {"evidence", "give marginal likelihoods, Bayes factors and model probabilities", command_evidence},
    {"sensitivity", "show how far a fit depends on its priors", command_sensitivity},
    {"calibrate", "check that a model recovers the values that it simulates from", command_calibrate},
    {"report", "write a page of tables and plots", command_report},
    {"dist", "give a distribution's probabilities, quantiles, moments and draws", command_dist},
    {"optimize", "find the posterior mode or maximum likelihood, with standard errors", command_optimize},
    {"check", "report a model's errors and what was inferred about it", command_check},
    {"build", "write a stand-alone sampler, or show a stage of compilation", command_build},
    {"logp", "print the log density and its gradient at given points", command_logp},
    {"home", "print the folder that stands in for CmdStan, for R and Python", command_home},
};

static void print_usage(FILE *out) {
    fputs("Usage: bmod COMMAND [ARGUMENT...]\n\nBayesian models, from source to posterior.\n\nCommands:\n",
          out);
    for (int i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  %-12s %s\n", commands[i].name, commands[i].purpose);
    fputs("\nEach has --help. `bmod --version` names the release.\n\nExample:\n  bmod run model.bmod "
          "data.csv\n",
          out);
}

static void end_by_signal(int number) {
    toolchain_clear_away();
    signal(number, SIG_DFL);
    raise(number);
}

static void install_handlers(void) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction now;
    for (int i = 0; i < COUNT_OF(signals); i++)
        if (!sigaction(signals[i], NULL, &now) && now.sa_handler == SIG_DFL)
            sigaction(signals[i], &(struct sigaction){.sa_handler = end_by_signal}, NULL);
#ifdef BMOD_WITH_LLVM
    llvm_on_exhaustion(out_of_memory);
#endif
}

int main(int argc, char **argv) {
    bmod_prepare_output();
    install_handlers();
    if (argc < 2) {
        print_usage(stderr);
        return BMOD_EXIT_USAGE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 || strcmp(argv[1], "help") == 0) {
        print_usage(stdout);
        return bmod_finish_output(BMOD_EXIT_DONE);
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("bmod " BMOD_VERSION);
        return bmod_finish_output(BMOD_EXIT_DONE);
    }
    Suggestion suggestion = {.typed = argv[1]};
    for (int i = 0; i < COUNT_OF(commands); i++) {
        suggest_consider(&suggestion, commands[i].name);
        if (strcmp(argv[1], commands[i].name) != 0) continue;
        Arena *arena = arena_new();
        int status = commands[i].run(arena, argc - 1, argv + 1);
        arena_free(arena);
        return bmod_finish_output(status);
    }
    return bmod_usage_error("bmod", "'%s' is not a command%s%s", argv[1],
                            suggestion.best ? "; the nearest is " : "",
                            suggestion.best ? suggestion.best : "");
}
