#include "analysis/prediction/ratios.h"

#include "analysis/study/cache.h"

/* Whether a subject's form only changes its units, as y / 1000 and y / n do. */
static bool is_proportional(const Expr *form) {
    if (form->kind == EXPR_INT) return !form->int_value;
    if (form->kind != EXPR_BINARY) return form->kind == EXPR_NAME || form->kind == EXPR_INDEX;
    if (form->op == OPERATOR_MUL && is_proportional(form->args.items[1])) return true;
    return (form->op == OPERATOR_MUL || form->op == OPERATOR_DIV) && is_proportional(form->args.items[0]);
}

static double log_base_of(const Expr *form, bool is_of_odds) {
    if (form->kind != EXPR_CALL || form->args.count != 1 || !is_proportional(form->args.items[0])) return 0;
    if (!strcmp(form->text, is_of_odds ? "logit" : "log")) return 1;
    if (is_of_odds) return 0;
    return !strcmp(form->text, "log2") ? M_LN2 : !strcmp(form->text, "log10") ? M_LN10 : 0;
}

static const char *link_meaning(const char *distribution) {
    if (strstr(distribution, "hazard")) return "hazards, so above 1 the event comes sooner";
    if (strstr(distribution, "ordered_logistic")) return "the odds of a higher category";
    if (strstr(distribution, "_logit")) return "odds";
    if (strstr(distribution, "weibull") || strstr(distribution, "lognormal") ||
        strstr(distribution, "loglogistic"))
        return "its values, such as times, and not of hazards";
    if (strstr(distribution, "_log(") || strstr(distribution, "poisson_log") ||
        strstr(distribution, "_2_log"))
        return "expected counts";
    return "means if the link is the log, and of odds if it is the logit. Under another link it is only the "
           "exponential of the effect";
}

static Ratio ratio_on_link(Arena *arena, const Outcome *outcome) {
    const char *distribution = outcome->distribution ? outcome->distribution->name : "";
    const bool has_parts = strstr(distribution, "hurdle") || strstr(distribution, "inflated");
    const char *part = !has_parts ? ""
                                  : arena_printf(arena,
                                                 ". It is of the %s part alone, apart from the model for "
                                                 "zeros; for the whole outcome, leave out --link",
                                                 outcome->is_int ? "count" : "continuous");
    return (Ratio){.meaning = arena_printf(arena, "for %s, the ratio is of %s%s", outcome->name,
                                           link_meaning(distribution), part)};
}

/* y, of log(y). */
static const char *argument_text(Arena *arena, const char *call) {
    const char *open = strchr(call, '('), *close = strrchr(call, ')');
    return open && close > open ? arena_strndup(arena, open + 1, (size_t)(close - open - 1)) : call;
}

static Ratio ratio_of_transformed(Arena *arena, const Subject *subject, bool is_link, bool is_of_odds) {
    /* Under a bounded distribution the link is a second transform. */
    const bool is_linked_again = is_link && subject->distribution && subject->distribution->lower;
    const double log_base = is_linked_again ? 0 : log_base_of(subject->form, is_of_odds);
    if (!log_base)
        return (Ratio){
            .refusal = arena_printf(
                arena,
                "%s is a transformed outcome, whose effect is no %s on the data's own scale. Leave "
                "out --%s for the difference, or model the outcome itself, as with the family %s",
                subject->name, is_of_odds ? "odds ratio" : "ratio", is_of_odds ? "odds-ratio" : "ratio",
                is_of_odds ? "beta" : "lognormal or gamma")};
    const char *name = argument_text(arena, subject->name);
    return (Ratio){log_base, name,
                   .meaning =
                       arena_printf(arena, "the ratio is of geometric means of %s%s, from the effect on %s",
                                    is_of_odds ? "the odds of " : "", name, subject->name)};
}

Ratio ratio_of(const Question *question, const Strand *strand, bool is_of_odds) {
    Arena *arena = question->study->arena;
    const Outcome *outcome = &question->outcomes.items[strand->outcome];
    const bool is_link = strand->expectation == EXPECT_LINK;
    if (strand->is_probability) return (Ratio){0};
    LIST_EACH (subject, question->derived->subjects) {
        if (!strcmp(subject->name, outcome->name) && !subject->is_raw && !subject->is_int &&
            !is_proportional(subject->form))
            return ratio_of_transformed(arena, subject, is_link, is_of_odds);
    }
    return is_link ? ratio_on_link(arena, outcome) : (Ratio){0};
}
