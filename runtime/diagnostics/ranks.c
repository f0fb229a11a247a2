#include "runtime/diagnostics/ranks.h"

#include "runtime/memory.h"

#include <gsl/gsl_cdf.h>

/* Blom's scores: the normal quantile of (r - 3/8) / (n + 1/4). */
const double *bmod_rank_scores(Arena *arena, int64_t count) {
    double *scores = bmod_array_in(arena, 2 * count);
    for (int64_t i = 0; i < count - 1; i++) {
        scores[i] = gsl_cdf_ugaussian_Pinv(((double)i / 2 + 0.625) / ((double)count + 0.25));
        scores[2 * count - 2 - i] = -scores[i];
    }
    return scores;
}
