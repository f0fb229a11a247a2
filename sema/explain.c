/* Messages for names that are not known and for calls that fit no overload. */
#include "parser/bugs.h"
#include "sema/checker.h"
#include "support/suggest.h"

#include <string.h>
#include <strings.h>

enum { MOST_SIGNATURES_SHOWN = 8 };

static Span name_span(const Expr *expr) {
    Span span = expr->span;
    if (span.end - span.start > (int)strlen(expr->text)) span.end = span.start + (int)strlen(expr->text);
    return span;
}

static void report_unknown(Checker *checker, const Expr *expr, const char *fault, const char *meant) {
    CHECK_ERROR(checker, name_span(expr), "'%s' %s%s", expr->text, fault,
                meant ? arena_printf(checker->arena, "; did you mean '%s'?", meant) : "");
}

void explain_unknown_variable(Checker *checker, const Expr *name) {
    Frame *frame = &checker->frame;
    for (int i = 0; i < frame->unknown_names.count; i++)
        if (strcmp(frame->unknown_names.items[i], name->text) == 0) return;
    LIST_PUSH(checker->arena, frame->unknown_names, name->text);

    Suggestion suggestion = {.typed = name->text};
    for (int i = frame->scope.count - 1; i >= 0; i--)
        suggest_consider(&suggestion, frame->scope.items[i].variable->name);
    if (!suggestion.best &&
        (strcmp(name->text, "target") == 0 || overload_match(checker, name->text, NULL, 0, false).definition))
        suggestion.best = arena_printf(checker->arena, "%s()", name->text);
    report_unknown(checker, name, "is not declared", suggestion.best);
}

/* What R, BUGS and the Python libraries call things. */
static const char *translation(const char *name) {
    static const char *const pairs[][2] = {
        {"dnorm", "normal"},
        {"norm", "normal"},
        {"gaussian", "normal"},
        {"N", "normal"},
        {"dt", "student_t"},
        {"t", "student_t"},
        {"student", "student_t"},
        {"dlnorm", "lognormal"},
        {"dexp", "exponential"},
        {"exp", "exponential"},
        {"dunif", "uniform"},
        {"unif", "uniform"},
        {"dbern", "bernoulli"},
        {"bern", "bernoulli"},
        {"dbin", "binomial"},
        {"dbinom", "binomial"},
        {"binom", "binomial"},
        {"dpois", "poisson"},
        {"pois", "poisson"},
        {"dcat", "categorical"},
        {"dnbinom", "neg_binomial_2"},
        {"negative_binomial", "neg_binomial_2"},
        {"laplace", "double_exponential"},
        {"dmnorm", "multi_normal"},
        {"mvnormal", "multi_normal"},
        {"rnorm", "normal_rng"},
        {"runif", "uniform_rng"},
        {"pnorm", "Phi"},
        {"qnorm", "inv_Phi"},
        {"plogis", "inv_logit"},
        {"ilogit", "inv_logit"},
        {"expit", "inv_logit"},
        {"sigmoid", "inv_logit"},
        {"qlogis", "logit"},
        {"ln", "log"},
        {"length", "size"},
        {"len", "size"},
        {"nrow", "rows"},
        {"ncol", "cols"},
        {"var", "variance"},
        {"std", "sd"},
        {"cumsum", "cumulative_sum"},
    };
    for (int i = 0; i < COUNT_OF(pairs); i++)
        if (strcasecmp(name, pairs[i][0]) == 0) return pairs[i][1];
    return NULL;
}

static const char *distribution_of(Arena *arena, const char *function_name) {
    const char *stem = name_without(arena, function_name, "_lpdf");
    return stem ? stem : name_without(arena, function_name, "_lpmf");
}

static const char *nearest_function(Checker *checker, const char *typed, bool among_distributions) {
    Suggestion suggestion = {.typed = typed};
    library_define_all(checker);
    LIST_EACH (first, checker->definitions.values) {
        for (const Definition *at = *first; at; at = at->next) {
            const char *name = at->function->name;
            if (among_distributions) name = distribution_of(checker->arena, name);
            if (name && table_is_visible(at, checker_in_library(checker)))
                suggest_consider(&suggestion, name);
        }
    }
#define BUILTIN(id, spelling) \
    if (!among_distributions && builtin_named(spelling, false)) suggest_consider(&suggestion, spelling);
#include "ast/builtins.def"
#undef BUILTIN
    for (const Solver *solver = solvers; solver->name && !among_distributions; solver++)
        suggest_consider(&suggestion, solver->name);
    return suggestion.best;
}

void explain_unknown_function(Checker *checker, const Expr *call) {
    if (scope_find(checker, call->text) && !density_named(checker, call->text, TYPE_REAL)) {
        report_unknown(checker, call, "is a variable, not a function; index with [ ] and multiply with *",
                       NULL);
        return;
    }
    const char *translated = translation(call->text);
    const char *meant = translated && table_has(checker, translated, false)
                            ? translated
                            : density_named(checker, translated ? translated : call->text, TYPE_REAL);
    report_unknown(checker, call, "is not a known function",
                   meant ? meant : nearest_function(checker, call->text, false));
}

void explain_unknown_distribution(Checker *checker, const Expr *call) {
    const char *meant = translation(call->text);
    if (!meant) meant = distribution_of(checker->arena, call->text);
    const char *advice = bugs_advice(checker->arena, call->text);
    if (advice)
        report_unknown(checker, call, arena_printf(checker->arena, "is not a known distribution; %s", advice),
                       NULL);
    else if (strncasecmp(call->text, "half", strlen("half")) == 0)
        report_unknown(checker, call,
                       "is not a known distribution; truncate the whole one: 'normal(0, 1) T[0, ]'", NULL);
    else if (meant && density_named(checker, meant, TYPE_REAL))
        report_unknown(checker, call, "is not a known distribution", meant);
    else
        report_unknown(checker, call, "is not a known distribution",
                       nearest_function(checker, call->text, true));
}

/* "normal_lpdf(a | b, c)", or with a `tilde_name`, "a ~ normal(b, c)". */
static const char *call_text(Arena *arena, const char *name, const char *tilde_name, const char **parts,
                             int count) {
    int first = tilde_name && count;
    const char *text =
        first ? arena_printf(arena, "%s ~ %s(", parts[0], tilde_name) : arena_printf(arena, "%s(", name);
    bool has_bar = suffix_has_variate(name_suffix(name));
    for (int i = first; i < count; i++)
        text = arena_printf(arena, "%s%s%s", text,
                            i == first          ? ""
                            : i == 1 && has_bar ? " | "
                                                : ", ",
                            parts[i]);
    return arena_printf(arena, "%s)", text);
}

static const char *signature(Arena *arena, const Function *function, const char *tilde_name) {
    VariableList parameters = function->parameters;
    const char **parts = ARENA_ARRAY(arena, const char *, parameters.count);
    for (int i = 0; i < parameters.count; i++)
        parts[i] = arena_printf(arena, "%s %s", type_name(arena, parameters.items[i]->type),
                                parameters.items[i]->name);
    return call_text(arena, function->name, tilde_name, parts, parameters.count);
}

void explain_mismatch(Checker *checker, const Expr *call, const char *tilde_name) {
    Arena *arena = checker->arena;
    const char *listing = "";
    int n_overloads = 0, arity = -1, n_given = call->args.count, variate = tilde_name != NULL;
    for (const Definition *at = NULL; (at = table_next(checker, call->text, at));) {
        if (!table_is_visible(at, call->calls_library || checker_in_library(checker))) continue;
        int count = at->function->parameters.count;
        arity = n_overloads == 0 || arity == count ? count : -1;
        if (n_overloads++ < MOST_SIGNATURES_SHOWN)
            listing = arena_printf(arena, "%s\n    %s", listing, signature(arena, at->function, tilde_name));
    }
    if (n_overloads > MOST_SIGNATURES_SHOWN) listing = arena_printf(arena, "%s\n    ...", listing);
    if (arity >= variate && arity != n_given) {
        CHECK_ERROR(checker, call->span, "%s takes %d argument%s, but %d %s given:%s",
                    tilde_name ? tilde_name : call->text, arity - variate, arity - variate == 1 ? "" : "s",
                    n_given - variate, n_given - variate == 1 ? "was" : "were", listing);
        return;
    }
    const char **given = ARENA_ARRAY(arena, const char *, n_given);
    for (int i = 0; i < n_given; i++) given[i] = type_name(arena, call->args.items[i]->type);
    CHECK_ERROR(checker, call->span, "there is no %s%s%s",
                call_text(arena, call->text, tilde_name, given, n_given), n_overloads ? "; there is:" : "",
                listing);
}
