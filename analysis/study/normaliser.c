/* What makes the joint prior add up to 1, and whether drawing from each prior in turn gives it. */
#include "analysis/study/cache.h"

#include "sema/questions/terms.h"

#include <math.h>

enum { N_PROBES = 8 };

/* Whether the priors' totals within their bounds depend on the parameters cannot be read from the text, as
 * with a half-normal whose scale is a parameter. So they are computed at several points. */
typedef struct {
    Asker *asker;
    double *first; /* the answer at the first point, or NULL */
    double total;
} Probe;

static bool probe(Probe *it, const double *parameters, BmodError *error) {
    const Question *question = it->asker->question;
    if (!asker_run(it->asker, parameters, 0, error)) return false;
    const double *terms = it->asker->answer;
    double total = 0, magnitude = 1;
    for (int64_t i = 0; i < question->size; i++) total += terms[i], magnitude += fabs(terms[i]);
    for (int64_t i = 0; i < question->size; i++)
        if (isinf(terms[i]) && !it->first)
            return refuse_at(question->derived->positions.items[i], error,
                             "this has no finite total. Either a prior has no mass within its bounds, or an "
                             "outcome's transform is infinitely steep at one of its values, as sqrt is at 0");
    if (!it->first) {
        it->first = arena_copy(question->study->arena, terms, (size_t)question->size + 1, sizeof *terms);
        it->total = total;
    }
    const double tolerance = 1e-7 * magnitude;
    for (int64_t i = 0; i < question->size && !(fabs(total - it->total) <= tolerance); i++)
        if (!(fabs(terms[i] - it->first[i]) <= tolerance / (double)question->size))
            return refuse_at(
                question->derived->positions.items[i], error,
                "this prior cannot be normalised, since its total depends on parameters. If bounds "
                "cut it off, truncate it to them with T[low, high]");
    return true;
}

static bool all_finite(const double *values, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (!isfinite(values[i])) return false;
    return true;
}

bool check_prior_draws(Question *draws, BmodError *error) {
    BmodError ignored;
    const Question *normaliser = question_derive(draws->study, DERIVE_NORMALISER, NULL, NULL, &ignored);
    if (!normaliser) return true; /* a flat prior, whose parameter may yet be given */
    Probe it = {.asker = asker_new(normaliser)};
    Asker *drawer = asker_new(draws);
    bool is_constant = true;
    int n_drawn = 0;
    /* A vague prior may give a value that its own density rejects. */
    for (uint64_t stream = 0; stream < 8 * N_PROBES && n_drawn < N_PROBES && is_constant; stream++) {
        if (!asker_run(drawer, NULL, stream, error) || !all_finite(drawer->answer, draws->size)) continue;
        n_drawn++;
        is_constant = !asker_run(it.asker, drawer->answer, 0, &ignored) ||
                      !all_finite(it.asker->answer, normaliser->size) || probe(&it, drawer->answer, error);
    }
    asker_free(drawer);
    asker_free(it.asker);
    return n_drawn ? is_constant
                   : bmod_fail(
                         error,
                         "the priors cannot be drawn from in turn: one needs a value that is drawn after it");
}

bool study_log_normaliser(Study *study, double *log_normaliser, BmodError *error) {
    const Question *question = question_derive(study, DERIVE_NORMALISER, NULL, NULL, error);
    if (!question ||
        (question->derived->has_prior_on_itself && !question_new(study, ASK_PRIOR_DRAW, NULL, error)))
        return false;
    Probe it = {.asker = asker_new(question)};
    double *parameters = bmod_array_in(study->arena, study->cache->n_parameters);
    bool is_constant = true;
    for (int i = 0; i < N_PROBES && is_constant; i++) {
        int64_t draw = study->n_draws * i / N_PROBES;
        while (study_rules_out(study, draw)) draw = (draw + 1) % study->n_draws;
        study_parameters(study, draw, parameters);
        is_constant = probe(&it, parameters, error);
    }
    asker_free(it.asker);
    *log_normaliser = it.total;
    return is_constant;
}
