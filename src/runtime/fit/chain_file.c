#include "runtime/fit/chain_file.h"

#include "support/number.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FLUSH_BYTES = 1 << 16, N_COLUMNS_WITHOUT_PARAMETERS = 2 };

static const char *const sampler_columns[] = {"lp__",         "accept_stat__", "stepsize__", "treedepth__",
                                              "n_leapfrog__", "divergent__",   "energy__"};

static int n_sampler_columns(bool has_parameters) {
    return has_parameters ? COUNT_OF(sampler_columns) : N_COLUMNS_WITHOUT_PARAMETERS;
}

void bmod_add_sampler_columns(BmodDraws *draws, bool has_parameters) {
    for (int i = 0; i < n_sampler_columns(has_parameters); i++)
        bmod_draws_add_column(draws, sampler_columns[i], true);
}

double *bmod_fill_sampler_columns(double *row, const BmodTransition *transition, bool has_parameters) {
    const double values[] = {transition->log_density, transition->accept,  transition->step,
                             transition->depth,       transition->n_steps, transition->divergent,
                             transition->energy};
    memcpy(row, values, sizeof values);
    return row + n_sampler_columns(has_parameters);
}

static void write_all(BmodChainFile *file, const char *bytes, size_t length) {
    while (length && !file->failure) {
        ssize_t written = write(file->descriptor, bytes, length);
        if (written < 0) {
            if (errno != EINTR) file->failure = errno;
            continue;
        }
        bytes += written;
        length -= (size_t)written;
    }
}

void bmod_chain_file_flush(BmodChainFile *file) {
    write_all(file, file->buffer, file->length);
    file->length = 0;
}

/* Readers take the name for an identifier, and cmdstanpy takes "fixed_param" anywhere for the algorithm. */
static const char *model_identifier(Arena *arena, const char *source_name) {
    const char *file = basename(source_name);
    char *name = arena_strndup(arena, file, strcspn(file, "."));
    for (char *c = name; *c; c++)
        if (!isalnum((unsigned char)*c)) *c = '_';
    for (char *trap; (trap = strstr(name, "fixed_param"));) trap[0] = 'F';
    return name;
}

static void print_settings(Arena *arena, const BmodChain *chain, FILE *out) {
    const BmodInstance *instance = chain->evaluator->instance;
    fprintf(out,
            "# model = %s_model\n# method = sample\n# num_samples = %" PRId64 "\n# num_warmup = %" PRId64
            "\n# save_warmup = false\n# thin = 1\n",
            model_identifier(arena, instance->model->source_name), chain->settings.n_draws,
            chain->settings.n_warmup);
    if (instance->dimension)
        fprintf(out,
                "# engaged = %s\n# delta = %g\n# algorithm = hmc\n# engine = nuts\n# max_depth = %" PRId64
                "\n# metric = diag_e\n",
                chain->settings.n_warmup ? "true" : "false", chain->settings.target_accept,
                chain->settings.max_depth);
    else
        fputs("# algorithm = fixed_param\n", out);
    fprintf(out, "# id = %" PRId64 "\n# seed = %" PRIu64 "\n", chain->id, instance->seed);
}

static void print_number(const char *before, double value, FILE *out) {
    char text[NUMBER_TEXT_MAX];
    fputs(before, out);
    fwrite(text, 1, (size_t)(number_format(text, value) - text), out);
}

/* Readers know no low-rank metric, so every metric is shown by its diagonal. */
static void print_adaptation(const BmodChain *chain, FILE *out) {
    print_number("# Adaptation terminated\n# Step size = ", chain->step, out);
    fputs("\n# Diagonal elements of inverse mass matrix:\n", out);
    for (int64_t i = 0; i < chain->metric.dimension; i++)
        print_number(i ? ", " : "# ", bmod_metric_variance(&chain->metric, i), out);
    fputc('\n', out);
}

static void write_preamble(BmodChainFile *file, const BmodChain *chain, const BmodDraws *draws) {
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    if (!out) {
        file->failure = errno;
        return;
    }
    print_settings(file->arena, chain, out);
    for (int i = 0; i < draws->columns.count; i++) {
        fputs(draws->columns.items[i].name, out);
        fputc(i + 1 < draws->columns.count ? ',' : '\n', out);
    }
    if (chain->metric.dimension) print_adaptation(chain, out);
    if (fclose(out)) file->failure = errno;
    write_all(file, text, length);
    free(text);
}

BmodChainFile bmod_chain_file_open(const char *directory, const BmodChain *chain, const BmodDraws *draws) {
    BmodChainFile file = {.arena = arena_new(), .n_columns = draws->columns.count};
    file.path = arena_printf(file.arena, "%s/chain-%" PRId64 ".csv", directory, chain->id);
    file.buffer = arena_alloc(file.arena, FLUSH_BYTES + (size_t)file.n_columns * (NUMBER_TEXT_MAX + 1), 1);
    file.descriptor = open(file.path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file.descriptor < 0)
        file.failure = errno;
    else
        write_preamble(&file, chain, draws);
    return file;
}

void bmod_chain_file_add_row(BmodChainFile *file, const double *row) {
    char *end = file->buffer + file->length;
    for (int i = 0; i < file->n_columns; i++) {
        end = number_format(end, row[i]);
        *end++ = ',';
    }
    end[-1] = '\n';
    file->length = (size_t)(end - file->buffer);
    if (file->length >= FLUSH_BYTES) bmod_chain_file_flush(file);
}

bool bmod_chain_file_close(BmodChainFile *file, double warmup_seconds, double sampling_seconds,
                           BmodError *error) {
    bmod_chain_file_flush(file);
    const char *times = arena_printf(file->arena,
                                     "# \n#  Elapsed Time: %.6f seconds (Warm-up)\n"
                                     "#                %.6f seconds (Sampling)\n"
                                     "#                %.6f seconds (Total)\n# \n",
                                     warmup_seconds, sampling_seconds, warmup_seconds + sampling_seconds);
    write_all(file, times, strlen(times));
    if (file->descriptor >= 0 && close(file->descriptor) && !file->failure) file->failure = errno;
    bool ok = !file->failure || bmod_fail(error, "cannot write %s: %s", file->path, strerror(file->failure));
    arena_free(file->arena);
    return ok;
}
