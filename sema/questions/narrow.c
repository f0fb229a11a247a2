/* Finds the loops that need only visit the wanted rows: those in which iteration n gives row n's terms, or
 * element n of variables of which nothing later reads any other element. Statements are read last to first.
 */
#include "sema/questions/deriver.h"

typedef struct {
    Deriver *d;
    const Kept *kept;
    Reach whole; /* the variables of which later statements may read any element */
    NarrowLoops loops;
} Narrower;

/* What is known of one statement, and of all that is inside it. */
typedef struct {
    Narrower *n;
    const Variable *counter; /* or NULL */
    const Term *term;        /* one of its own */
    Reach inner, assigned;   /* variables */
    Reach read_anywhere;     /* other than at the counter */
    Reach read_in_step;
    bool is_tangled;
} Survey;

static void add(const Narrower *n, Reach *set, const Variable *variable) {
    if (variable && !reach_has(*set, variable)) LIST_PUSH(n->d->arena, set->variables, (Variable *)variable);
}

static bool is_in_step(const Survey *survey, const Expr *expr) {
    return expr && expr->kind == EXPR_INDEX && expr->args.items[0]->variable && survey->counter &&
           expr->args.items[1]->variable == survey->counter;
}

static void survey_expr(Survey *survey, const Expr *expr) {
    if (!expr) return;
    add(survey->n, &survey->read_anywhere, expr->variable);
    const bool in_step = is_in_step(survey, expr);
    if (in_step) add(survey->n, &survey->read_in_step, expr->args.items[0]->variable);
    for (int i = in_step; i < expr->args.count; i++) survey_expr(survey, expr->args.items[i]);
}

static void survey_term(Survey *survey, const Term *term) {
    const Variate *variate = term->variates.items;
    const Density *density = term->density;
    const bool has_anchor = term->variates.count && variate->anchor;
    /* each_item narrows this one itself. */
    const bool goes_by_item =
        has_anchor && density && density->is_sequence && density->has_scalar_items && variate->raw->variable;
    survey->is_tangled |= !has_anchor || (density && density->joint) || !is_in_step(survey, variate->raw) ||
                          type_rank(variate->anchor->type) != 1 ||
                          (survey->term && survey->term->variates.items[0].anchor != variate->anchor);
    if (has_anchor) survey->term = term;
    for (int i = 0; i < term->inputs.count; i++) {
        const Expr *input = term->inputs.items[i];
        if (!goes_by_item || !(density->per_item >> i & 1) || !input->variable) survey_expr(survey, input);
    }
    for (int i = 0; i < term->variates.count; i++) survey_expr(survey, term->variates.items[i].written);
}

static void survey_stmt(void *context, Stmt *stmt) {
    Survey *survey = context;
    const Narrower *n = survey->n;
    for (const Term *term = NULL, *end = terms_of(n->d->terms, stmt, &term); term < end && n->kept->terms;
         term++)
        if (n->kept->terms[term - n->d->terms->terms.items]) survey_term(survey, term);
    add(n, &survey->inner, stmt->variable);
    survey->is_tangled |= stmt->kind == STMT_BREAK;
    const Variable *defined = defined_by(stmt);
    if (!stmt->body && !reach_has(n->kept->variables, defined)) return;
    if (stmt->kind == STMT_ASSIGN && !reach_has(survey->inner, defined)) add(n, &survey->assigned, defined);
    const Expr *const parts[] = {stmt->left, stmt->value, stmt->lower, stmt->upper};
    for (int i = 0; i < COUNT_OF(parts); i++) survey_expr(survey, parts[i]);
}

/* The subject whose wanted keys the loop can keep to, or NULL. */
static Expr *subject_followed(const Narrower *n, const Survey *survey, Span span) {
    const VariableList assigned = survey->assigned.variables;
    bool is_free = survey->counter && !survey->is_tangled;
    for (int i = 0; i < assigned.count; i++)
        is_free &=
            !reach_has(n->whole, assigned.items[i]) && !reach_has(survey->read_anywhere, assigned.items[i]);
    if (!is_free) return NULL;
    if (assigned.count) return n->d->derived->subjects.count == 1 ? ast_int(n->d->arena, span, 0) : NULL;
    return survey->term ? subject_of(n->d, survey->term, &survey->term->variates.items[0]) : NULL;
}

static void search(Narrower *n, Stmt *stmt) {
    if (!stmt) return;
    if (stmt->kind == STMT_BLOCK || stmt->kind == STMT_IF) {
        for (int i = stmt->statements.count - 1; i >= 0; i--) search(n, stmt->statements.items[i]);
        search(n, stmt->otherwise);
        search(n, stmt->body);
    }
    Survey survey = {.n = n, .counter = stmt->kind == STMT_FOR ? stmt->variable : NULL};
    if (stmt->kind == STMT_IF) survey_expr(&survey, stmt->value);
    if (stmt->kind != STMT_IF && stmt->kind != STMT_BLOCK) visit_stmts(stmt, survey_stmt, &survey);
    Expr *subject = subject_followed(n, &survey, stmt->span);
    if (subject) LIST_PUSH(n->d->arena, n->loops, ((NarrowLoop){stmt, subject}));
    n->d->derived->has_whole_loop |=
        !subject && stmt->shown_position && (survey.term || survey.assigned.variables.count);
    for (int i = 0; i < survey.read_anywhere.variables.count; i++)
        add(n, &n->whole, survey.read_anywhere.variables.items[i]);
    for (int i = 0; !subject && i < survey.read_in_step.variables.count; i++)
        add(n, &n->whole, survey.read_in_step.variables.items[i]);
}

NarrowLoops find_narrow_loops(Deriver *d, StmtList statements, const Kept *kept) {
    Narrower n = {.d = d, .kept = kept};
    if (d->narrows) search(&n, &(Stmt){.kind = STMT_BLOCK, .statements = statements});
    return n.loops;
}
