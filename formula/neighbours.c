/* Terms that tie a row to those near it: car() in space, and ar() in time. */
#include "formula/linear.h"

enum { MOST_LAGS = 50 };

bool linear_add_car(Linear *it, const Node *node) {
    static const char *const types[] = {"escar", "esicar", "icar", NULL};
    Draft *draft = it->draft;
    Arena *arena = draft->arena;
    FormulaCall call;
    const Node *matrix = NULL, *place = NULL;
    int type = 0;
    if (!call_match(arena, it->sample->error, node, "M, gr, type?", &call) ||
        !call_name(&call, "M", &matrix) || !call_name(&call, "gr", &place) ||
        !call_choice(&call, "type", types, &type))
        return false;
    const char *suffix = *it->stem ? arena_printf(arena, "_%s", it->stem) : "";
    draft_paragraph(draft, PART_SPECIALS);
    draft_comment(draft, PART_SPECIALS, "Each %s is like its neighbours in %s.", place->label, matrix->label);
    const char *sd = draft_scale(
        draft, PART_SPECIALS, (PriorTarget){arena_printf(arena, "sdcar%s", suffix), .class = "sdcar"},
        arena_printf(arena, "exponential(1 / %s)", it->scales.spread ? it->scales.spread : "1"));
    if (!sd) return false;
    const char *neighbours = written_name(arena, matrix->text),
               *prior = arena_printf(arena, "icar(%s, %s)", neighbours, sd);
    if (!strcmp(types[type], "escar")) {
        const DraftParameter rho = {{draft_name(draft, "car%s", suffix), .class = "car"},
                                    "uniform(0, 1)",
                                    .bounds = "<lower=0, upper=1>"};
        if (!draft_parameter(draft, PART_SPECIALS, rho)) return false;
        prior = arena_printf(arena, "car(%s, %s, %s)", neighbours, sd, written_name(arena, rho.target.name));
    }
    const char *effect = draft_name(draft, "rcar%s", suffix),
               *index = arena_printf(arena, "[%s]", written_name(arena, place->text));
    draft_tilde(draft, PART_SPECIALS, effect, index, prior);
    linear_add(it, "%s%s", written_name(arena, effect), index);
    return true;
}

/* One coefficient is stationary between -1 and 1. For several there is no such box. */
static const char *write_lag_coefficients(Linear *it, int order) {
    Draft *draft = it->draft;
    const PriorTarget target = {draft_name(draft, "ar%s%s", *it->stem ? "_" : "", it->stem), .class = "ar"};
    const ChosenPrior *chosen = priors_find(draft->priors, target);
    if (chosen && chosen->kind != PRIOR_DISTRIBUTION && chosen->kind != PRIOR_FLAT) {
        bmod_fail(it->sample->error, "--prior-for: %s takes a distribution, or flat", target.name);
        return NULL;
    }
    const char *name = written_name(draft->arena, target.name);
    draft_line(draft, PART_PRIORS, "parameter vector%s[%d] %s;",
               order == 1 && !chosen ? "<lower=-1, upper=1>" : "", order, name);
    if (!chosen || chosen->kind == PRIOR_DISTRIBUTION)
        draft_line(draft, PART_PRIORS, "%s ~ %s;", name,
                   chosen       ? chosen->text
                   : order == 1 ? "uniform(-1, 1)"
                                : "normal(0, 1)");
    return name;
}

static bool has_residuals(const Linear *it) {
    const Response *response = it->response;
    return response && response->likelihood->link == &link_identity &&
           (response->family == family_named("gaussian") || response->family == family_named("student"));
}

/* As in brms, it is the residuals that carry over, and those before the first are 0. */
bool linear_write_autoregression(Linear *it) {
    Draft *draft = it->draft;
    Arena *arena = draft->arena;
    FormulaCall call;
    const Node *time = NULL, *group = NULL;
    int order = 1;
    if (!call_match(arena, it->sample->error, it->autoregression, "time?, gr?, p?", &call) ||
        !call_name(&call, "time", &time) || !call_name(&call, "gr", &group) ||
        !call_whole(&call, "p", 1, MOST_LAGS, &order))
        return false;
    if (!has_residuals(it))
        return call_fail(&call,
                         "this is for the mean of the family gaussian or student, with the identity link");
    const char *coefficients = write_lag_coefficients(it, order);
    if (!coefficients) return false;
    const char *residual = DRAFT_WRITTEN(draft, "%sresidual", it->prefix);
    draft_line(draft, PART_PREDICTORS, "%s = %s - %s;", residual,
               value_text(arena, it->response->outcome, BINDS_SUM), it->name);
    draft_line(draft, PART_PREDICTORS, "before(%s) = 0;", residual);
    const char *index = arena_printf(arena, "%s%s%s", group ? written_name(arena, group->text) : "",
                                     group ? ", " : "", time ? written_name(arena, time->text) : "row");
    BmodWords summands = {0};
    LIST_PUSH(arena, summands, it->name);
    for (int lag = 1; lag <= order; lag++)
        LIST_PUSH(arena, summands,
                  arena_printf(arena, "%s[%d] * %s[%s - %d]", coefficients, lag, residual, index, lag));
    it->name = DRAFT_WRITTEN(draft, "%smu_given_past", it->prefix);
    draft_sum(draft, PART_PREDICTORS, it->name, "+", summands);
    return true;
}
