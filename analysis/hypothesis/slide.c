/* The posterior density of one parameter from the model's own density, which needs no draw near the point.
 * With u the parameter's unconstrained value and v the rest, for any density w (Chen 1994),
 *
 *     p(u0) = E[ w(u) p(u0, v + b (u0 - u)) / p(u, v) ].
 *
 * Each draw slides to the point along the regression b of v on u, which keeps volumes. For a normal
 * posterior, and its own margin as w, every term is the same. Towards a bound u runs off to infinity where v
 * does not, so the regression on the parameter itself is tried too. */
#include "analysis/draws/arrays.h"
#include "analysis/draws/density.h"
#include "analysis/draws/psis.h"
#include "analysis/hypothesis/chance.h"
#include "analysis/study/unconstrained.h"

#include <math.h>
#include <string.h>

/* The terms have a finite variance only if w has lighter tails than the posterior, so it is a normal that is
 * cut off where this share of the draws lies beyond it on each side. Above that Pareto k they have none. */
static const double share_beyond = 0.05, most_pareto_k = 0.5;
/* Terms that all lie below this many times their mean have no tail to speak of. */
static const double tame_ratio = 10;
static const double most_relative_error = 0.1;
/* A bound has no unconstrained value. The density is taken this many standard deviations inside it. */
static const double inset = 1e-6;

typedef struct {
    Arena *arena;
    Study *study;
    BmodEvaluator *evaluator;
    BmodRows points;
    int64_t coordinate;
    double point, target, log_stretch; /* x0, u0, and log du / dx there */
} Slide;

static bool unconstrain_with(const Slide *slide, int64_t draw, int64_t place, double value, double *point) {
    double *parameters = study_parameter_room(slide->arena, slide->study, slide->evaluator->instance);
    study_parameters(slide->study, draw, parameters);
    parameters[place] = value;
    BmodError ignored;
    return bmod_unconstrain(slide->evaluator, parameters, point, &ignored);
}

/* False unless the parameter has a coordinate to itself, which at the point is finite and the same in any
 * draw. */
static bool find_coordinate(Slide *slide, int64_t place, const DensityQuestion *question) {
    const int64_t dimension = slide->evaluator->instance->dimension, last = slide->points.count - 1;
    const double sd = sqrt(array_moments(question->draws, last + 1).variance);
    const double point = slide->point =
        question->point +
        inset * sd * ((question->point == question->lower) - (question->point == question->upper));
    const double step = 1e-3 * fmin(sd, fmin(point - question->lower, question->upper - point));
    double *at = bmod_array_in(slide->arena, dimension), *before = bmod_array_in(slide->arena, dimension),
           *beside = bmod_array_in(slide->arena, dimension), *other = bmod_array_in(slide->arena, dimension);
    if (!(step > 0) || !unconstrain_with(slide, 0, place, point, at) ||
        !unconstrain_with(slide, 0, place, point + step, beside) ||
        !unconstrain_with(slide, 0, place, point - step, before) ||
        !unconstrain_with(slide, last, place, point, other))
        return false;
    int n_moved = 0;
    for (int64_t i = 0; i < dimension; i++)
        if (at[i] != beside[i]) n_moved++, slide->coordinate = i;
    slide->target = at[slide->coordinate];
    slide->log_stretch = log(fabs(beside[slide->coordinate] - before[slide->coordinate]) / (2 * step));
    return n_moved == 1 && other[slide->coordinate] == slide->target && isfinite(slide->log_stretch);
}

static double *regression_slopes(const Slide *slide, const double *regressor) {
    const BmodRows *points = &slide->points;
    const Moments moments = array_moments(regressor, points->count);
    double *slopes = bmod_array_in(slide->arena, points->stride);
    for (int j = 0; j < points->count; j++) {
        const double weight = (regressor[j] - moments.mean) / (moments.variance * (points->count - 1));
        for (int64_t i = 0; i < points->stride; i++)
            slopes[i] += weight * (bmod_row(points, j)[i] - points->values[i]);
    }
    return slopes;
}

/* The regression is on `values`, the parameter's own, unless they are NULL. */
static double *log_terms(const Slide *slide, const double *values) {
    const BmodRows *points = &slide->points;
    double *u = bmod_array_in(slide->arena, points->count),
           *terms = bmod_array_in(slide->arena, points->count);
    for (int j = 0; j < points->count; j++) u[j] = bmod_row(points, j)[slide->coordinate];
    const Moments moments = array_moments(u, points->count);
    const double *slopes = regression_slopes(slide, values ? values : u);
    const BmodSorted sorted = sorted_draws(slide->arena, u, points->count);
    const double sd = sqrt(moments.variance), low = (bmod_quantile(sorted, share_beyond) - moments.mean) / sd,
                 high = (bmod_quantile(sorted, 1 - share_beyond) - moments.mean) / sd;
    const double log_total = log(sqrt(M_PI_2) * sd * (erf(high / M_SQRT2) - erf(low / M_SQRT2)));
    double *point = bmod_array_in(slide->arena, points->stride),
           *gradient = bmod_array_in(slide->arena, points->stride), *before = bmod_array_in(slide->arena, 1),
           *after = bmod_array_in(slide->arena, 1);
    for (int j = 0; j < points->count; j++) {
        const double z = (u[j] - moments.mean) / sd;
        terms[j] = -INFINITY;
        memcpy(point, bmod_row(points, j), (size_t)points->stride * sizeof *point);
        if (!(z >= low && z <= high) ||
            bmod_log_density_checked(slide->evaluator, point, gradient, before) != BMOD_OK)
            continue;
        const double distance = values ? slide->point - values[j] : slide->target - u[j];
        for (int64_t i = 0; i < points->stride; i++) point[i] += slopes[i] * distance;
        point[slide->coordinate] = slide->target;
        if (bmod_log_density(slide->evaluator, point, gradient, after) == BMOD_OK && isfinite(*after))
            terms[j] = *after - *before - z * z / 2 - log_total;
    }
    return terms;
}

static bool average(const Slide *slide, const double *values, Meter *meter, double *density,
                    double *relative_error) {
    const int64_t count = slide->points.count;
    double *logs = log_terms(slide, values), *terms = bmod_array_in(slide->arena, count);
    const double greatest = array_greatest(logs, count);
    if (!isfinite(greatest)) return false;
    for (int64_t j = 0; j < count; j++) terms[j] = exp(logs[j] = fmax(logs[j] - greatest, -700));
    const Moments moments = array_moments(terms, count);
    const double ess = meter_ess(meter, terms);
    *density = moments.mean * exp(greatest + slide->log_stretch);
    *relative_error = sqrt(moments.variance / ess) / moments.mean;
    if (!(*relative_error <= most_relative_error && isnormal(*density))) return false;
    Psis psis = psis_new(slide->arena, count);
    return moments.mean * tame_ratio > 1 || psis_smooth(&psis, logs, 1, ess / (double)count) <= most_pareto_k;
}

bool density_by_sliding(Study *study, Meter *meter, int column, const DensityQuestion *question,
                        double *density, double *relative_error) {
    BmodError ignored;
    Slide slide = {.arena = arena_new(), .study = study};
    bool ok = study_unconstrained_draws(slide.arena, study, &slide.points, &ignored);
    if (ok) {
        slide.evaluator = bmod_evaluator_new(study_instance(study, &ignored), 0);
        slide.evaluator->muted = true;
        const bool is_bounded = isfinite(question->lower) || isfinite(question->upper);
        ok = find_coordinate(&slide, study_parameter_place(study, column), question) &&
             ((is_bounded && average(&slide, question->draws, meter, density, relative_error)) ||
              average(&slide, NULL, meter, density, relative_error));
        bmod_evaluator_free(slide.evaluator);
    }
    arena_free(slide.arena);
    return ok;
}
