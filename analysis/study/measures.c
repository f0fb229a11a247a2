#include "analysis/study/measures.h"

#include "analysis/study/cache.h"
#include "analysis/study/points.h"
#include "analysis/study/scales.h"
#include "ast/query.h"
#include "sema/questions/sites.h"

#include <math.h>
#include <string.h>

/* The site itself, or those that the model's own function is made of. */
static void add_parts(Arena *arena, const TypedModel *model, const Site *site, Sites *parts) {
    const Sites within = sites_within(arena, model, site);
    for (int i = 0; i < within.count; i++) add_parts(arena, model, &within.items[i], parts);
    if (!within.count) LIST_PUSH(arena, *parts, *site);
}

bool study_measures(Study *study, Measures *measures, BmodError *error) {
    TypedModel *model = study_model(study, SUM_NONE, error);
    if (!model) return false;
    const Terms *terms = terms_find(study->arena, model);
    const Sites sites = sites_of_model(study->arena, model, terms->flow).of_data;
    Sites parts = {0};
    for (int i = 0; i < sites.count; i++) add_parts(study->arena, model, &sites.items[i], &parts);
    *measures = (Measures){0};
    for (int i = 0; i < sites.count; i++)
        measures->has_jacobian |= variate_is_rescaled(&sites.items[i].variate);
    for (const Site *part = parts.items; part < parts.items + parts.count; part++) {
        /* A tail at a literal only normalises something else. */
        const bool is_tail =
            part->measure >= OF_LOWER_TAIL && !ast_literal(part->variate.written, &(double){0});
        measures->has_density |= part->measure == OF_DENSITY;
        measures->has_mass |= part->measure == OF_MASS;
        measures->has_tail |= is_tail;
        measures->has_upper_tail |= is_tail && part->measure == OF_UPPER_TAIL;
        const Clauses clauses = part->tilde ? clauses_of(study->arena, part->tilde) : (Clauses){0};
        measures->has_tail |= clauses.censorings.count > 0;
        LIST_EACH (censoring, clauses.censorings) measures->has_upper_tail |= censoring->above != NULL;
        measures->has_mass |=
            density_is_atom(study->arena, model, part->density, part->variate.written) != NULL;
    }
    measures->is_all_densities = measures->has_density && !measures->has_mass && !measures->has_tail;
    for (const Term *term = terms->terms.items; term < terms->terms.items + terms->terms.count; term++)
        if (term->role == TERM_LIKELIHOOD || term->role == TERM_UNKNOWN)
            measures->is_all_densities &= term->density && term->density->distribution;
    return true;
}

/* The greatest value of an expression that is a literal or is picked from the data; else infinity. */
static double greatest_of(const BmodData *data, const Expr *expr) {
    double greatest = -INFINITY;
    if (ast_literal(expr, &greatest)) return greatest;
    const Variable *root = ast_root(expr)->variable;
    const DataVariable *variable = root && root->is_top_level ? variable_named(data, root->name) : NULL;
    if (!variable || variable->rank > 1) return INFINITY;
    for (int64_t k = 0; k < (variable->rank ? variable->sizes[0] : 1); k++)
        greatest = fmax(greatest, data_element(variable, k));
    return greatest;
}

/* What the variate adds to the data, as in `y + 1 ~ categorical(...)`. NaN for any other transform. */
static double shift_of(const Variate *variate) {
    const Expr *written = variate->written;
    if (written == variate->raw || !variate->is_invertible) return 0;
    double shift = NAN;
    for (int i = 0; written->kind == EXPR_BINARY && i < 2; i++)
        if (written->args.items[i] == variate->raw && (written->op == OPERATOR_ADD || !i))
            ast_literal(written->args.items[!i], &shift);
    return written->op == OPERATOR_ADD ? shift : written->op == OPERATOR_SUB ? -shift : NAN;
}

/* Where the number of categories is the size of an argument, the last that was seen is taken as the last. */
static double upper_end(const BmodData *data, const Density *density, double greatest_seen) {
    if (density->upper) return greatest_of(data, density->upper);
    const Distribution *distribution = density->distribution;
    const Expr *upper = distribution ? distribution->upper : NULL;
    if (!upper) return INFINITY;
    const int position = ast_parameter_named(upper, distribution->parameters);
    if (position >= 0) return greatest_of(data, density->args.items[position]);
    double literal = 0;
    return ast_literal(upper, &literal)            ? literal
           : distribution->lower->kind == EXPR_INT ? greatest_seen
                                                   : INFINITY;
}

/* A mass that the model writes out itself is taken to be of counts. */
static double lower_end(const Density *density) {
    const Expr *lower = density->lower          ? density->lower
                        : density->distribution ? density->distribution->lower
                                                : NULL;
    double literal = 0;
    return !lower || ast_literal(lower, &literal) ? literal : -INFINITY;
}

static MeasuredOutcome measure_outcome(const Question *observed, const TypedModel *model, Sites sites,
                                       int subject) {
    Arena *arena = observed->study->arena;
    const Variable *variable = observed->derived->subjects.items[subject].variable;
    MeasuredOutcome outcome = {{schema_source_of(model->schema, variable->name), INFINITY, -INFINITY},
                               .is_whole = true};
    double least = INFINITY, greatest = -INFINITY;
    const Elements *elements = &observed->elements[subject];
    for (const Element *it = elements->items; it < elements->items + elements->count; it++) {
        if (!it->weight || isnan(it->observed)) continue;
        outcome.is_whole &= it->observed == round(it->observed);
        least = fmin(least, it->observed), greatest = fmax(greatest, it->observed);
    }
    Rounding *ends = &outcome.rounding;
    for (const Site *site = sites.items; site < sites.items + sites.count; site++) {
        Sites parts = {0};
        if (site->variate.anchor == variable) add_parts(arena, model, site, &parts);
        for (const Site *part = parts.items; part < parts.items + parts.count; part++) {
            outcome.has_density |= part->measure == OF_DENSITY;
            if (part->measure != OF_MASS) continue;
            const double shift = shift_of(&site->variate);
            outcome.has_mass = true;
            ends->lowest = fmin(ends->lowest, lower_end(part->density) - shift);
            ends->highest =
                fmax(ends->highest, upper_end(observed->data, part->density, greatest + shift) - shift);
        }
    }
    if (ends->lowest > least) ends->lowest = -INFINITY;
    if (ends->highest < greatest) ends->highest = INFINITY;
    return outcome;
}

bool study_measured_outcomes(Study *study, MeasuredOutcomes *outcomes, BmodError *error) {
    const Question *observed = question_derive(study, DERIVE_OBSERVED, NULL, NULL, error);
    const TypedModel *model = observed ? study_model(study, SUM_NONE, error) : NULL;
    if (!model) return false;
    const Sites sites = sites_of_model(study->arena, model, flow_new(study->arena, model)).of_data;
    *outcomes = (MeasuredOutcomes){0};
    for (int s = 0; s < observed->derived->subjects.count; s++)
        LIST_PUSH(study->arena, *outcomes, measure_outcome(observed, model, sites, s));
    return true;
}

/* The answer at one draw, or NULL if there is no such question. */
static double *answer_once(Study *study, QuestionKind kind, const Question **question) {
    BmodError ignored;
    if (!(*question = question_new(study, kind, NULL, &ignored))) return NULL;
    int64_t draw = 0;
    while (study_rules_out(study, draw)) draw++;
    double *parameters = bmod_array_in(study->arena, study->cache->n_parameters);
    study_parameters(study, draw, parameters);
    Asker *asker = asker_new(*question);
    const double *answer = ask(asker, parameters, 0, &ignored);
    double *copy =
        answer ? arena_copy(study->arena, answer, (size_t)question_size(*question), sizeof *copy) : NULL;
    asker_free(asker);
    return copy;
}

const char *study_singular_point(Study *study) {
    const Question *question = NULL;
    const double *log_densities = answer_once(study, ASK_POINTWISE, &question);
    for (int64_t i = 0; log_densities && i < question_size(question); i++)
        if (isinf(log_densities[i])) return question_point_name(study->arena, question, i);
    return NULL;
}

/* The marks in each value of that answer. */
static double *count_marks(Study *marked, QuestionKind kind, const Question **question) {
    double *counts = answer_once(marked, kind, question);
    for (int64_t i = 0; counts && i < question_size(*question); i++)
        counts[i] = isfinite(counts[i]) ? counts[i] / DENSITY_MARK : NAN;
    return counts;
}

bool study_count_densities(Study *study, Roundings roundings, DensityCounts *counts, BmodError *error) {
    Study *marked = study_restated(study, RESTATE_MARKED, roundings, error);
    if (!marked) return false;
    *counts = (DensityCounts){0};
    counts->at_points = count_marks(marked, ASK_POINTWISE, &counts->question);
    for (int64_t i = 0; counts->at_points && i < question_size(counts->question); i++)
        counts->total += counts->at_points[i];
    /* A log_lik that is written out as a formula has no marks, where the model block may have some. */
    if (counts->total < 0.5) {
        const Question *totals = NULL;
        const double *marks = count_marks(marked, ASK_TOTALS, &totals);
        counts->total = marks ? marks[1] : NAN;
        if (!(counts->total < 0.5)) counts->at_points = NULL;
    }
    if (!counts->at_points) counts->question = NULL;
    return true;
}
