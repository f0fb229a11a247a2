/* runtime/fit/comments.h: the comments that readers of Stan's CSV files expect, as whole lines. */
#ifndef BMOD_RUNTIME_FIT_COMMENTS_H
#define BMOD_RUNTIME_FIT_COMMENTS_H

#include "runtime/sampler/chain.h"

/* The release of Stan whose files and command line these follow. */
#define BMOD_STAN_MAJOR "2"
#define BMOD_STAN_MINOR "39"
#define BMOD_FIRST_COMMENT "# written_by = bmod\n"

/* What the settings of a chain leave unsaid. */
typedef struct {
    int64_t thin;
    bool saves_warmup;
    const char *metric; /* diag_e, dense_e or unit_e: how to show it */
} BmodChainForm;

/* That of a fit's chains. */
extern const BmodChainForm bmod_plain_form;

/* The model's name as an identifier. */
const char *bmod_model_identifier(Arena *arena, const BmodModel *model);

/* What every file starts with. */
const char *bmod_method_comments(Arena *arena, const BmodInstance *instance, const char *method, int64_t id);

/* Those of a chain: before the header, before the draws, and after them. */
const char *bmod_settings_comments(Arena *arena, const BmodChain *chain, const BmodChainForm *form);
const char *bmod_tuning_comments(Arena *arena, const BmodChain *chain, const BmodChainForm *form);
const char *bmod_timing_lines(Arena *arena, const char *margin, double warmup_seconds,
                              double sampling_seconds);

/* Exact, with `separator` between them. */
const char *bmod_numbers_text(Arena *arena, const double *values, int64_t count, const char *separator);

#endif
