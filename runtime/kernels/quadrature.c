/* A double-exponential substitution tames the ends of the range. The usual trapezoid rule in t would stall at
 * a kink, a step or a narrow peak, so t is divided into panels instead, of which the worst is halved until
 * the errors are small. Each has a Clenshaw-Curtis rule, whose nodes include its ends, so that no step hides
 * between panels. A panel's polynomial must also pass through the survey's samples, so no peak that was seen
 * is lost. */
#include "runtime/kernels/survey.h"

#include <float.h>
#include <gsl/gsl_errno.h>
#include <gsl/gsl_integration.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

enum { DEGREE = 24, N_NODES = DEGREE + 1, N_LAST_TERMS = 4, MOST_SPLITS = 3000, MOST_END_INTERVALS = 200 };

/* In t. They are lopsided, so that no node is at a round number, where a formula may be 0 / 0. */
static const double first_edges[] = {-2.83, -1.07, 1.19, 2.91, INFINITY};
/* A panel that is this narrow in t and still the worst holds a step or a singularity, so the range is cut. */
static const double narrow = 1e-4;
/* Rounding x can account for this share of a panel's mass at most. */
static const double most_rounding = 1e-6;
/* A derivative's error is also small if it is so beside this share of the leading function, which spares one
 * that is nothing but rounding error. */
static const double leading_share = 1e-5;

static struct {
    double nodes[N_NODES], weights[N_NODES];  /* on [-1, 1] */
    double last_terms[N_LAST_TERMS][N_NODES]; /* the weights for the highest Chebyshev coefficients */
} rule;

static void make_rule(void) {
    for (int j = 0; j < N_NODES; j++) {
        rule.nodes[j] = -cos(M_PI * j / DEGREE);
        for (int k = 0; k <= DEGREE; k++) {
            const double term =
                cos(M_PI * j * k / DEGREE) * (j % DEGREE ? 2 : 1) / (k % DEGREE ? 1 : 2) / DEGREE;
            if (k % 2 == 0) rule.weights[j] += term * 2 / (1 - k * k);
            if (DEGREE - k < N_LAST_TERMS) rule.last_terms[DEGREE - k][j] = term;
        }
    }
}

typedef struct {
    double integral, norm, error;
} Sum;

typedef struct {
    const Stretch *stretch;
    double from, to; /* in t */
    Sum *sums;       /* for each function */
    double badness;  /* its largest error, as a share of what is allowed */
    int64_t worst;   /* the function that has it */
    /* If it has a node where the integrand is undefined, and so taken for 0: one such, and the largest term.
     */
    Abscissa undefined_at;
    double beside_undefined;
} Panel;

typedef struct {
    Arena *arena;
    const Integrand *integrand;
    int64_t n;
    double tolerance;
    LIST(Panel) panels;
    Sum *totals;
    double *terms;     /* f dx/dt for the latest panel: n at each node */
    double x[N_NODES]; /* those nodes */
    double *values;
    Quadrature result;
} Work;

/* The barycentric formula, for the leading function. */
static double interpolate(const Work *work, double u) {
    double above = 0, below = 0;
    for (int j = 0; j < N_NODES; j++) {
        if (u == rule.nodes[j]) return work->terms[j * work->n];
        const double weight = (j % 2 ? -1 : 1) * (j % DEGREE ? 1 : 0.5) / (u - rule.nodes[j]);
        above += weight * work->terms[j * work->n];
        below += weight;
    }
    return above / below;
}

/* How far the latest panel's polynomial is from the sample that it misses most, whose x goes in `place`. */
static double largest_miss(const Work *work, const Panel *panel, double *place) {
    const Stretch *stretch = panel->stretch;
    double most = 0;
    for (int i = 0; i < stretch->samples.count && stretch->samples.items[i].t < panel->to; i++) {
        const Sample *sample = &stretch->samples.items[i];
        if (sample->t <= panel->from) continue;
        const double u = 2 * (sample->t - panel->from) / (panel->to - panel->from) - 1;
        const double miss = fabs(interpolate(work, u) - sample->value * sample->slope);
        if (miss > most) {
            most = miss;
            *place = sample->x;
        }
    }
    return most;
}

static void evaluate_nodes(Work *work, Panel *panel) {
    const Integrand *integrand = work->integrand;
    bool is_defined = true;
    double largest = 0;
    for (int j = 0; j < N_NODES; j++) {
        double slope, *terms = work->terms + j * work->n;
        const Abscissa at = stretch_point(
            panel->stretch, panel->from + (panel->to - panel->from) * (1 + rule.nodes[j]) / 2, &slope);
        work->x[j] = at.anchor + at.offset;
        if (!integrand->evaluate(integrand->context, at, work->n, terms)) {
            memset(terms, 0, (size_t)work->n * sizeof *terms);
            panel->undefined_at = at;
            is_defined = false;
        }
        for (int64_t k = 0; k < work->n; k++) terms[k] *= slope;
        largest = fmax(largest, fabs(terms[0]));
    }
    panel->beside_undefined = is_defined ? 0 : largest;
}

static Sum apply_rule(const Work *work, int64_t function) {
    const double *terms = work->terms + function;
    Sum sum = {0};
    for (int j = 0; j < N_NODES; j++) {
        sum.integral += rule.weights[j] * terms[j * work->n];
        sum.norm += rule.weights[j] * fabs(terms[j * work->n]);
    }
    for (int k = 0; k < N_LAST_TERMS; k++) {
        double coefficient = 0;
        for (int j = 0; j < N_NODES; j++) coefficient += rule.last_terms[k][j] * terms[j * work->n];
        sum.error += fabs(coefficient);
    }
    return sum;
}

static void add_panel(Work *work, const Stretch *stretch, double from, double to) {
    Panel panel = {
        .stretch = stretch, .from = from, .to = to, .sums = ARENA_ARRAY(work->arena, Sum, work->n)};
    evaluate_nodes(work, &panel);
    const double half = (to - from) / 2, span = fabs(work->x[DEGREE] - work->x[0]);
    const double rounding = fmin(most_rounding, N_NODES * DBL_EPSILON * (1 + fabs(work->x[0]) / span));
    for (int64_t k = 0; k < work->n; k++) {
        Sum sum = apply_rule(work, k);
        if (k == 0) sum.error = fmax(sum.error, largest_miss(work, &panel, &(double){0}));
        if (sum.error <= rounding * sum.norm) sum.error = 0;
        panel.sums[k] = (Sum){half * sum.integral, half * sum.norm, half * sum.error};
    }
    LIST_PUSH(work->arena, work->panels, panel);
}

static void fail_at(Work *work, Abscissa at) {
    work->result.status = QUADRATURE_UNDEFINED;
    work->result.undefined_at = at;
}

/* What lies between an end of a stretch and a point near it. */
typedef struct {
    Work *work;
    Abscissa edge;
    double power; /* the distance is that of the edge, times u to this power */
    int64_t function;
} Remainder;

/* u runs from 0 at the end to 1 at the edge. */
static double remainder_term(double u, void *context) {
    Remainder *rest = context;
    Work *work = rest->work;
    const Abscissa at = {rest->edge.anchor, rest->edge.offset * pow(u, rest->power)};
    if (!work->integrand->evaluate(work->integrand->context, at, rest->function + 1, work->values)) {
        fail_at(work, at);
        return 0;
    }
    return work->values[rest->function] * fabs(rest->power * at.offset) / u;
}

/* A power so close to -1 that doubles cannot get past its mass, or a singularity at a limit to which x
 * rounds, is extrapolated by QUADPACK. That can give a divergent power a finite value too, so the mass must
 * be seen to fall. */
static void add_remainder(Work *work, const Stretch *stretch, int side, double t, double norm) {
    static const double far_reaching = 8; /* where distances are exact, it steadies the extrapolation */
    const double power = side && isinf(stretch->end) ? -1 : t == stretch->reach[side] ? far_reaching : 1;
    Remainder rest = {work, stretch_point(stretch, t, &(double){0}), power, 0};
    gsl_integration_workspace *space = gsl_integration_workspace_alloc(MOST_END_INTERVALS);
    if (!space) out_of_memory();
    for (; rest.function < work->n && work->result.status == QUADRATURE_DONE; rest.function++) {
        double integral = 0, error = 0;
        const int status =
            gsl_integration_qags(&(gsl_function){remainder_term, &rest}, 0, 1, work->tolerance * norm,
                                 work->tolerance, MOST_END_INTERVALS, space, &integral, &error);
        const double near = 0x1p-10, nearer = near * near;
        const bool diverges = rest.function == 0 && fabs(remainder_term(nearer, &rest)) * nearer >=
                                                        fabs(remainder_term(near, &rest)) * near;
        if (work->result.status == QUADRATURE_DONE && (status != GSL_SUCCESS || diverges))
            work->result.status = QUADRATURE_INACCURATE;
        work->result.integrals[rest.function] += integral;
    }
    gsl_integration_workspace_free(space);
}

/* The trapezoid rule's estimate of the integral of the absolute value. */
static double rough_norm(const Stretch *stretch) {
    double norm = 0;
    for (int i = 1; i + 1 < stretch->samples.count; i++) {
        const Sample *at = &stretch->samples.items[i];
        if (!isnan(at->value)) norm += fabs(at->value) * at->slope * (at[1].t - at[-1].t) / 2;
    }
    return norm;
}

/* The t at which the panels stop on this side. Far out a formula may overflow, which does no harm if the
 * integrand has died away by then. */
static double settle_end(Work *work, const Stretch *stretch, int side, double norm) {
    static const double remainder_edge = 0.8; /* about a twentieth of a finite stretch */
    const int inwards = side ? -1 : 1;
    const Sample *outermost = stretch->samples.items + (side ? stretch->samples.count - 1 : 0),
                 *last = outermost;
    while (isnan(last->value) && last->t * inwards < 0) last += inwards;
    if (isnan(last->value)) {
        fail_at(work, (Abscissa){last->x, 0});
        return 0;
    }
    if (fabs(last->value) * last->slope <= work->tolerance * norm) return last->t;
    const double t = last == outermost ? last->t : -inwards * remainder_edge;
    add_remainder(work, stretch, side, t, norm);
    return t;
}

static void add_stretches(Work *work, const Integrand *searched, double lower, double cut, double upper) {
    Stretch *stretches = ARENA_ARRAY(work->arena, Stretch, 2);
    int count = 0;
    if (lower < cut) stretches[count++] = stretch_between(lower, cut);
    if (cut < upper) stretches[count++] = stretch_between(cut, upper);
    work->result.only_underflows |= !survey_stretches(work->arena, searched, stretches, count);
    double norm = work->totals[0].norm;
    for (int i = 0; i < count; i++) norm += rough_norm(&stretches[i]);
    for (int i = 0; i < count; i++) {
        double from = settle_end(work, &stretches[i], 0, norm);
        const double end = settle_end(work, &stretches[i], 1, norm);
        for (const double *edge = first_edges; from < end; edge++) {
            if (*edge <= from) continue;
            add_panel(work, &stretches[i], from, fmin(*edge, end));
            from = *edge;
        }
    }
}

/* The place of the step between two of the latest panel's nodes, or NaN if the function only changes fast. */
static double find_step(Work *work, int64_t function, const double *heights) {
    int steepest = 0;
    for (int j = 1; j < DEGREE; j++)
        if (fabs(heights[j + 1] - heights[j]) > fabs(heights[steepest + 1] - heights[steepest])) steepest = j;
    const bool rises = work->x[0] < work->x[DEGREE];
    const int first = rises ? steepest : steepest + 1, second = rises ? steepest + 1 : steepest;
    double ends[] = {work->x[first], work->x[second]};
    integrand_find_jump(work->integrand, function, heights[first], heights[second], ends, work->values);
    const double rise = integrand_at(work->integrand, function, ends[1], work->values) -
                        integrand_at(work->integrand, function, ends[0], work->values);
    return fabs(rise) > fabs(heights[second] - heights[first]) / 2 ? ends[0] : NAN;
}

/* The step, peak or singularity that troubles a narrow panel. */
static double find_trouble(Work *work, Panel *panel) {
    const Integrand *integrand = work->integrand;
    double heights[N_NODES], place = NAN;
    evaluate_nodes(work, panel);
    if (largest_miss(work, panel, &place) > N_NODES * apply_rule(work, 0).error) return place;
    int top = 0;
    for (int j = 0; j < N_NODES; j++) {
        heights[j] = integrand_at(integrand, panel->worst, work->x[j], work->values);
        if (isnan(heights[j])) return work->x[j];
        if (fabs(heights[j]) > fabs(heights[top])) top = j;
    }
    place = find_step(work, panel->worst, heights);
    if (!isnan(place)) return place;
    const int before = top > 0 ? top - 1 : top, after = top < DEGREE ? top + 1 : top;
    const double around[] = {work->x[before], work->x[top], work->x[after]};
    return survey_climb(integrand, panel->worst, around, 1, work->values);
}

/* Keeps it if the leading function jumps there. */
static void note_jump(Work *work, double place, double clearance) {
    const Integrand *integrand = work->integrand;
    const Jump jump = {place, clearance, integrand_at(integrand, 0, place, work->values),
                       integrand_at(integrand, 0, nextafter(place, INFINITY), work->values)};
    const double across = integrand_at(integrand, 0, place + clearance, work->values) -
                          integrand_at(integrand, 0, place - clearance, work->values);
    if (fabs(jump.after - jump.before - across) < fabs(across) / 2)
        LIST_PUSH(work->arena, work->result.jumps, jump);
}

static void split(Work *work, Panel *worst) {
    Panel panel = *worst;
    *worst = work->panels.items[--work->panels.count];
    if (panel.to - panel.from < narrow) {
        const double cut = find_trouble(work, &panel);
        const double lower = fmin(work->x[0], work->x[DEGREE]), upper = fmax(work->x[0], work->x[DEGREE]);
        /* Much nearer to a limit, x itself is too coarse to mark the ends of new stretches. */
        if (upper - lower > fabs(cut) * narrow * narrow * narrow) {
            const Integrand plain = {work->integrand->evaluate, work->integrand->context,
                                     .n_functions = work->n};
            note_jump(work, cut, upper - lower);
            add_stretches(work, &plain, lower, cut, upper);
            return;
        }
    }
    const double middle = (panel.from + panel.to) / 2;
    add_panel(work, panel.stretch, panel.from, middle);
    add_panel(work, panel.stretch, middle, panel.to);
}

static double allowed_error(const Work *work, int64_t function) {
    return work->tolerance * (work->totals[function].norm + leading_share * work->totals[0].norm) +
           work->integrand->absolute_tolerance + DBL_MIN;
}

/* Sets the totals and each panel's badness. Returns the worst panel, or NULL if the errors are small enough.
 */
static Panel *take_stock(Work *work) {
    Panel *const first = work->panels.items, *const end = first + work->panels.count, *worst = first;
    bool is_accurate = true;
    for (int64_t k = 0; k < work->n; k++) {
        Sum total = {.norm = fabs(work->result.integrals[k])};
        for (const Panel *panel = first; panel < end; panel++)
            total = (Sum){total.integral + panel->sums[k].integral, total.norm + panel->sums[k].norm,
                          total.error + panel->sums[k].error};
        work->totals[k] = total;
        const double allowed = allowed_error(work, k);
        is_accurate &= total.error <= allowed;
        for (Panel *panel = first; panel < end; panel++) {
            if (k && panel->sums[k].error <= panel->badness * allowed) continue;
            panel->badness = panel->sums[k].error / allowed;
            panel->worst = k;
        }
    }
    for (Panel *panel = first; panel < end; panel++)
        if (panel->badness > worst->badness) worst = panel;
    return is_accurate ? NULL : worst;
}

/* Errors that no splitting removes are the integrand's own noise, so they add as squares. */
static bool is_within_noise(const Work *work) {
    double squares = 0;
    for (int i = 0; i < work->panels.count; i++) squares += pow(work->panels.items[i].badness, 2);
    return squares <= 1;
}

static void check_undefined(Work *work) {
    for (int i = 0; i < work->panels.count; i++)
        if (work->panels.items[i].beside_undefined > allowed_error(work, 0))
            fail_at(work, work->panels.items[i].undefined_at);
}

Quadrature quadrature_integrate(Arena *arena, const Integrand *integrand, double lower, double upper,
                                double tolerance) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_rule);
    const int64_t n = integrand->n_functions;
    Work work = {.arena = arena,
                 .integrand = integrand,
                 .n = n,
                 .tolerance = tolerance,
                 .totals = ARENA_ARRAY(arena, Sum, n),
                 .terms = ARENA_ARRAY(arena, double, N_NODES *n),
                 .values = ARENA_ARRAY(arena, double, n),
                 .result.integrals = ARENA_ARRAY(arena, double, n)};
    if (lower == upper) return work.result;
    add_stretches(&work, integrand, lower, fmin(upper, fmax(lower, 0)), upper);
    Panel *worst = take_stock(&work);
    for (int i = 0; worst && i < MOST_SPLITS && work.result.status == QUADRATURE_DONE; i++) {
        split(&work, worst);
        worst = take_stock(&work);
    }
    if (work.result.status == QUADRATURE_DONE) check_undefined(&work);
    if (work.result.status == QUADRATURE_DONE &&
        (worst ? !is_within_noise(&work) : isinf(work.totals[0].norm)))
        work.result.status = QUADRATURE_INACCURATE;
    for (int64_t k = 0; k < n; k++) work.result.integrals[k] += work.totals[k].integral;
    return work.result;
}
