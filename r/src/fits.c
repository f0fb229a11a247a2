/* Making, keeping and reading fits. Programs and fits are external pointers, which R's collector frees. */
#include "glue.h"

static void free_program(SEXP handle) { bmod_free(R_ExternalPtrAddr(handle)); }

static void release_fit(const void *fit) { bmod_close(fit); }

static void close_fit(SEXP handle) { release_fit(R_ExternalPtrAddr(handle)); }

static SEXP handle_of(const void *result, const BmodError *error, R_CFinalizer_t release) {
    require_result(result, error);
    SEXP handle = PROTECT(R_MakeExternalPtr((void *)result, R_NilValue, R_NilValue));
    R_RegisterCFinalizer(handle, release);
    UNPROTECT(1);
    return handle;
}

const BmodFit *fit_of(SEXP handle) {
    static const BmodError lost = {
        .text = "this fit is no longer in memory. A fit cannot pass through saveRDS, a "
                "workspace or another process; use bmod_save and bmod_load"};
    const BmodFit *fit = TYPEOF(handle) == EXTPTRSXP ? R_ExternalPtrAddr(handle) : NULL;
    require_result(fit, &lost);
    return fit;
}

static SEXP written_model(void *result) {
    const BmodFormulaAnswer *answer = result;
    return r_answer(r_texts((const char *[]){answer->text, NULL}), answer->warnings, NULL);
}

SEXP c_formula(SEXP options) {
    const BmodInput data = input_at(options);
    const BmodFormulaOptions choices = {.family = text_at(options, "family"),
                                        .link = text_at(options, "link"),
                                        .prior_for = texts_at(options, "prior_for"),
                                        .reference = texts_at(options, "reference")};
    BmodError error = {0};
    return converted(bmod_formula(text_at(options, "formula"), &data, &choices, &error), &error,
                     written_model);
}

SEXP c_compile(SEXP options) {
    const BmodProblem problem = {.text = text_at(options, "model"),
                                 .data = input_at(options),
                                 .name = text_at(options, "name"),
                                 .prior = flag_at(options, "prior")};
    BmodError error = {0};
    const BmodProgram *program = bmod_compile(&problem, &error);
    SEXP handle = handle_of(program, &error, free_program);
    return r_answer(handle, program->warnings, program->notes);
}

typedef struct {
    const BmodProgram *program;
    BmodSampling sampling;
} SampleRequest;

static const void *sample(void *context, BmodListener listener, BmodError *error) {
    SampleRequest *request = context;
    request->sampling.listener = listener;
    return bmod_sample(request->program, &request->sampling, error);
}

SEXP c_sample(SEXP program, SEXP options) {
    const BmodSampling usual = bmod_usual_sampling();
    SampleRequest request = {R_ExternalPtrAddr(program),
                             {.seed = number_at(options, "seed", usual.seed),
                              .chains = number_at(options, "chains", usual.chains),
                              .first_chain = number_at(options, "first_chain", usual.first_chain),
                              .draws = number_at(options, "draws", usual.draws),
                              .warmup = number_at(options, "warmup", usual.warmup),
                              .thin = number_at(options, "thin", usual.thin),
                              .max_depth = number_at(options, "max_depth", usual.max_depth),
                              .threads = number_at(options, "threads", usual.threads),
                              .target_accept = number_at(options, "target_accept", usual.target_accept),
                              .metric = text_at(options, "metric"),
                              .init = text_at(options, "init"),
                              .as_written = flag_at(options, "as_written"),
                              .save = texts_at(options, "save"),
                              .method = text_at(options, "method")}};
    BmodError error = {0};
    const Task task = {sample, &request, release_fit, flag_at(options, "progress")};
    return handle_of(await_task(task, &error), &error, close_fit);
}

SEXP c_open(SEXP options) {
    BmodError error = {0};
    return handle_of(bmod_open(texts_at(options, "paths"), &error), &error, close_fit);
}

SEXP c_save(SEXP fit, SEXP options) {
    BmodError error = {0};
    require_result(bmod_save(fit_of(fit), text_at(options, "directory"), flag_at(options, "force"), &error),
                   &error);
    return R_NilValue;
}

SEXP c_seed(SEXP fit) {
    const int64_t seed = bmod_outline(fit_of(fit)).seed;
    return Rf_ScalarReal(seed < 0 ? NA_REAL : (double)seed);
}

static SEXP chain_matrix(const BmodFit *fit, int chain, int n_columns) {
    const int64_t n_draws = bmod_track(fit, chain, 0).count;
    SEXP matrix = Rf_allocMatrix(REALSXP, n_draws, n_columns);
    double *cell = REAL(matrix);
    for (int c = 0; c < n_columns; c++) {
        const BmodTrack track = bmod_track(fit, chain, c);
        for (int64_t i = 0; i < n_draws; i++) *cell++ = track.values[i * track.stride];
    }
    return matrix;
}

SEXP c_draws(SEXP handle) {
    const BmodFit *fit = fit_of(handle);
    const BmodOutline outline = bmod_outline(fit);
    SEXP draws = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"chains", "names", "weights", ""}));
    SEXP chains = SET_VECTOR_ELT(draws, 0, Rf_allocVector(VECSXP, outline.n_chains));
    for (int c = 0; c < outline.n_chains; c++)
        SET_VECTOR_ELT(chains, c, chain_matrix(fit, c, outline.n_columns));
    SEXP names = SET_VECTOR_ELT(draws, 1, Rf_allocVector(STRSXP, outline.n_columns));
    for (int c = 0; c < outline.n_columns; c++) SET_STRING_ELT(names, c, r_text(bmod_track(fit, 0, c).name));
    if (outline.is_exact)
        SET_VECTOR_ELT(draws, 2, r_matrix(outline.weights, Rf_nrows(VECTOR_ELT(chains, 0)), 1));
    UNPROTECT(1);
    return draws;
}

static SEXP manifest_text(void *result) {
    return r_texts((const char *[]){((const BmodManifestAnswer *)result)->json, NULL});
}

SEXP c_manifest(SEXP fit) {
    BmodError error = {0};
    return converted(bmod_manifest(fit_of(fit), &error), &error, manifest_text);
}

static SEXP log_likelihoods(void *result) {
    static const Column places[] = {{"row", 0, CELL_COUNT}, {0}};
    const BmodLogLikelihoodAnswer *answer = result;
    SEXP outcomes = PROTECT(Rf_allocVector(VECSXP, answer->n_rows));
    for (int r = 0; r < answer->n_rows; r++) {
        const BmodLogLikelihoodRow *row = &answer->rows[r];
        SEXP one =
            SET_VECTOR_ELT(outcomes, r, Rf_mkNamed(VECSXP, (const char *[]){"name", "places", "values", ""}));
        SET_VECTOR_ELT(one, 0, r_texts((const char *[]){row->outcome, NULL}));
        SET_VECTOR_ELT(one, 1, r_table(row->places, row->n_points, sizeof *row->places, places));
        SET_VECTOR_ELT(one, 2, r_matrix(row->values, answer->n_draws, row->n_points));
    }
    UNPROTECT(1);
    return outcomes;
}

SEXP c_log_likelihood(SEXP fit) {
    BmodError error = {0};
    return converted(bmod_log_likelihood(fit_of(fit), &error), &error, log_likelihoods);
}
