#include "analysis/calibration/pilot.h"

#include "analysis/draws/derived.h"
#include "analysis/study/cache.h"
#include "sema/questions/hierarchy.h"

#include <math.h>

/* The draws among which trials choose, spaced through the fit's or through an exact fit's probability. */
enum { N_CHOICES = 4000 };

struct Pilot {
    uint64_t seed;
    int64_t n_parameters;
    const double *fixed;
    const double **series; /* for each parameter, its draws or NULL */
    const int64_t *choices;
};

static bool is_renewed(Hierarchy hierarchy, const char *name) {
    LIST_EACH (it, hierarchy.parameters)
        if (bmod_same_word(it->variable->name, name)) return it->is_by_row || it->is_pooled;
    return false;
}

static const double *series_named(Arena *arena, const BmodDraws *draws, const char *shown) {
    LIST_EACH (column, draws->columns)
        if (bmod_same_word(column->shown, shown))
            return column_values(arena, draws, (int)(column - draws->columns.items));
    return NULL;
}

static bool take_parameter(Arena *arena, Pilot *pilot, const Parameter *parameter, const BmodDraws *draws,
                           const BmodDraws *layout) {
    const double **series = pilot->series + parameter->offset;
    int64_t count = 0;
    LIST_EACH (column, layout->columns)
        if (bmod_same_word(column->variable, parameter->name) && count < parameter->count)
            count += (series[count] = series_named(arena, draws, column->shown)) != NULL;
    const bool is_whole = count && count == parameter->count;
    for (int64_t e = 0; !is_whole && e < count; e++) series[e] = NULL;
    return is_whole;
}

Pilot *pilot_new(Study *study, const BmodFit *fit, const BmodDraws *layout, const double *fixed,
                 BmodError *error) {
    Arena *arena = study->arena;
    TypedModel *model = study_model(study, SUM_NONE, error);
    if (!model) return NULL;
    const Hierarchy hierarchy = hierarchy_of(arena, model);
    const int64_t count = study->cache->n_parameters;
    Pilot *pilot = ARENA_NEW(arena, Pilot);
    *pilot = (Pilot){study->seed, count, fixed, ARENA_ARRAY(arena, const double *, count),
                     spaced_draws(arena, fit->draws, N_CHOICES)};
    bool takes_any = false;
    LIST_EACH (parameter, study->cache->parameters)
        if (parameter->count && count_draws(fit->draws) && !is_renewed(hierarchy, parameter->name) &&
            (!fixed || isnan(fixed[parameter->offset])))
            takes_any |= take_parameter(arena, pilot, parameter, fit->draws, layout);
    if (!takes_any)
        bmod_fail(error, "--pilot: %s has no draws of any parameter that is left open", fit->name);
    return takes_any ? pilot : NULL;
}

bool pilot_is_whole(const Pilot *pilot) {
    for (int64_t i = 0; i < pilot->n_parameters; i++)
        if (!pilot->series[i] && (!pilot->fixed || isnan(pilot->fixed[i]))) return false;
    return true;
}

double *pilot_parameters(const Pilot *pilot, int64_t trial) {
    BmodRandom random = bmod_random_new(pilot->seed, -1 - trial, BMOD_STREAM_PILOTS);
    const int64_t draw = pilot->choices[bmod_random_bits(&random) % N_CHOICES];
    double *parameters = bmod_array_new(pilot->n_parameters);
    for (int64_t i = 0; i < pilot->n_parameters; i++)
        parameters[i] = pilot->series[i] ? pilot->series[i][draw] : pilot->fixed ? pilot->fixed[i] : NAN;
    return parameters;
}
