/* Outcomes that are predictors too, as the mediator m in `m ~ normal(a * x, 1); y ~ normal(b * m, 1);`. */
#include "sema/questions/deriver.h"

typedef enum { UNRELATED, COPY, MADE_FROM } Kinship;

/* The short form copies a column for each statement that uses it. Copies for reductions are left alone. */
static Kinship kinship(const Deriver *d, const Variable *variable, const Variable *outcome) {
    if (variable == outcome) return COPY;
    const BmodSchema *schema = d->model->schema;
    const SchemaVariable *entry = schema_variable(schema, variable->name),
                         *own = schema_variable(schema, outcome->name);
    const SchemaFrame *frame = schema_frame_of(schema, entry);
    if (!frame || frame->reduces || entry->is_recorded || entry->target != SCHEMA_NO_FRAME ||
        frame->is_distinct || !own || !bmod_same_word(entry->column, own->column))
        return UNRELATED;
    return entry->as == own->as && (!entry->text || bmod_same_word(entry->text, own->text)) ? COPY
                                                                                            : MADE_FROM;
}

bool is_copy_of(const Deriver *d, const Variable *variable, const Variable *outcome) {
    return kinship(d, variable, outcome) == COPY;
}

static bool reads_kin(const Deriver *d, Reach reach, const Variable *outcome) {
    for (int i = 0; i < reach.variables.count; i++)
        if (kinship(d, reach.variables.items[i], outcome)) return true;
    return false;
}

/* As in cases ~ binomial(cases + controls, p), where the sum was fixed before the outcome was seen. */
static bool counts_own_trials(const Term *term) {
    const Density *density = term->density;
    if (!density->distribution || !density->distribution->is[TRAIT_SUCCESSES]) return false;
    const Expr *trials = density->args.items[0], *raw = term->variates.items[0].raw;
    return trials->op == OPERATOR_ADD &&
           ast_expr_equal(trials->args.items[0], raw) != ast_expr_equal(trials->args.items[1], raw);
}

static Reach causes_of(const Deriver *d, const Term *term) {
    ExprList causes = ast_exprs(d->arena, term->inputs.items, term->inputs.count);
    if (counts_own_trials(term)) {
        Expr *const *addends = causes.items[0]->args.items;
        causes.items[0] = addends[ast_expr_equal(addends[0], term->variates.items[0].raw)];
    }
    exprs_append(d->arena, &causes, term->controls);
    return flow_reach(d->terms->flow, causes, FOLLOW_CHOICES);
}

/* Whole statements are put in order, but not what is inside them. So within the one that draws an outcome,
 * only the value just drawn may be read. */
typedef struct {
    const Term *source;
    bool is_drawn;
    int n_mentions, n_explained;
    const Stmt *fault;
} Readers;

static void count_readings(void *context, Expr *expr) {
    Readers *readers = context;
    const Variate *variate = readers->source->variates.items;
    readers->n_mentions += expr->variable == variate->anchor;
    readers->n_explained += readers->is_drawn && ast_expr_equal(expr, variate->raw);
}

static void find_early_reader(void *context, Stmt *stmt) {
    Readers *readers = context;
    readers->is_drawn |= stmt == readers->source->stmt;
    if (stmt->kind == STMT_TILDE &&
        variate_of(stmt->left).anchor == readers->source->variates.items[0].anchor)
        return;
    Stmt own = {.left = stmt->left, .value = stmt->value, .lower = stmt->lower, .upper = stmt->upper};
    visit_exprs(&own, count_readings, readers);
    if (!readers->fault && readers->n_mentions > readers->n_explained) readers->fault = stmt;
}

static void check_drawn_first(Deriver *d, const Term *source, const char *outcome) {
    for (int i = 0; i < d->terms->body.count; i++) {
        Readers readers = {.source = source};
        visit_stmts(d->terms->body.items[i], find_early_reader, &readers);
        if (readers.is_drawn && readers.fault)
            (void)REFUSE(d, readers.fault->span,
                         "this may use the outcome %s before it is simulated. Give %s its distribution in a "
                         "statement or loop of its own",
                         outcome, outcome);
    }
}

static void chain(Deriver *d, const Term *term, Variable *cause, const Term *source) {
    const Variate *variate = &source->variates.items[0];
    Expr name = {.kind = EXPR_NAME, .variable = cause};
    const Kinship kin = kinship(d, cause, variate->anchor);
    const bool is_fixed_function =
        cause->block == BLOCK_TRANSFORMED_DATA && !kin &&
        reads_kin(d, flow_reach(d->terms->flow, EXPRS(d->arena, &name), FOLLOW_CHOICES), variate->anchor);
    if (!kin && !is_fixed_function) return;
    const int64_t number = subject_of(d, source, variate)->int_value;

    const SchemaVariable *entry = schema_variable(d->model->schema, cause->name);
    if (entry && entry->lag.steps && kin == COPY && variate->is_invertible) {
        if (!is_listed(d->replaced, cause)) LIST_PUSH(d->arena, d->replaced, cause);
        return;
    }
    if (d->request.kind != DERIVE_OUTCOMES) return;
    const char *outcome = d->derived->subjects.items[number].name;
    const bool is_own = term->variates.items[0].anchor == variate->anchor;
    if (!is_own && bmod_has_word(&d->request.given, variate->anchor->name)) return;
    const int64_t effect = subject_of(d, term, term->variates.items)->int_value;
    d->derived->subjects.items[number].is_cause = d->derived->subjects.items[effect].has_cause = true;
    if (is_own)
        (void)REFUSE(d, term->stmt->span,
                     "the outcome %s feeds its own predictors, so it cannot be simulated. The short form "
                     "can, with a lag such as %s[time - 1]",
                     outcome, outcome);
    else if (kin != COPY || !variate->is_invertible || counts_own_trials(source))
        (void)REFUSE(d, term->stmt->span,
                     "this uses the outcome %s in another form, which cannot be simulated", outcome);
    else if (!is_listed(d->replaced, cause))
        LIST_PUSH(d->arena, d->replaced, cause);
    check_drawn_first(d, source, outcome);
}

bool is_simple_likelihood(const Term *term) {
    return term->role == TERM_LIKELIHOOD && term->density && term->variates.items[0].anchor;
}

void find_chained_outcomes(Deriver *d) {
    EACH_TERM(term, d) {
        const VariableList causes =
            is_simple_likelihood(term) ? causes_of(d, term).variables : (VariableList){0};
        if (is_simple_likelihood(term) && counts_own_trials(term)) {
            const int64_t number = subject_of(d, term, term->variates.items)->int_value;
            d->derived->subjects.items[number].gives_total =
                d->derived->subjects.items[number].is_part_of_total = true;
        }
        EACH_TERM(source, d) {
            for (int i = 0; is_simple_likelihood(source) && i < causes.count; i++)
                if (causes.items[i]->block < BLOCK_PARAMETERS) chain(d, term, causes.items[i], source);
        }
        for (int i = 0; i < causes.count; i++)
            if (causes.items[i]->block == BLOCK_DATA && !is_listed(d->replaced, causes.items[i]))
                LIST_PUSH(d->arena, d->derived->givens, causes.items[i]);
    }
}
