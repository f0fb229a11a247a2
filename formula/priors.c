#include "formula/priors.h"

#include "formula/listing.h"
#include "parser/parser.h"
#include "runtime/data/column.h"
#include "support/suggest.h"

enum { NAMES_SHOWN = 20 };

static const char *squeezed(Arena *arena, const char *text) {
    char *copy = ARENA_ARRAY(arena, char, strlen(text) + 1), *end = copy;
    for (; *text; text++)
        if (!strchr(" `'\"", *text)) *end++ = *text;
    return copy;
}

static bool is_number(const char *text) {
    double number = 0;
    return number_parse(text, strlen(text), &number) && isfinite(number);
}

/* The 2 of lkj(2), or NULL. */
static const char *number_within(Arena *arena, const char *text, const char *opening) {
    const size_t start = strlen(opening), length = strlen(text);
    if (strncmp(text, opening, start) || text[length - 1] != ')') return NULL;
    const char *inner = arena_strndup(arena, text + start, length - start - 1);
    return is_number(inner) ? inner : NULL;
}

static bool is_distribution(Arena *arena, const char *text) {
    const char *statement = arena_printf(arena, "x ~ %s;", text);
    const Source source = {.name = "--prior-for", .text = statement, .length = strlen(statement)};
    return !strpbrk(text, ";#\r\n") && parse_program(arena, &source, &(Diags){.arena = arena});
}

static bool read_prior(Arena *arena, const char *text, ChosenPrior *prior) {
    const char *bare = squeezed(arena, text);
    const char *fixed = is_number(bare) ? bare : number_within(arena, bare, "constant(");
    const char *shape = number_within(arena, bare, "lkj(");
    prior->text = fixed ? fixed : shape ? shape : text + strspn(text, " ");
    if (!strncmp(bare, "horseshoe(", strlen("horseshoe("))) {
        prior->kind = PRIOR_HORSESHOE;
        prior->call = formula_syntax(arena, text, &(Diags){.arena = arena});
        return prior->call && node_is_call(prior->call, "horseshoe");
    }
    if (fixed || shape)
        prior->kind = fixed ? PRIOR_FIXED : PRIOR_LKJ;
    else if (!strcmp(bare, "flat"))
        prior->kind = PRIOR_FLAT;
    else if (!strcmp(bare, "decov"))
        prior->kind = PRIOR_DECOV;
    return prior->kind != PRIOR_DISTRIBUTION || is_distribution(arena, text);
}

bool priors_name(const Priors *priors, const char *name) {
    for (int i = 0; i < priors->chosen.count; i++)
        if (!strcmp(priors->chosen.items[i].target, name)) return true;
    return false;
}

/* The last '=' outside the prior's parentheses, or NULL. A label may hold one too, as I(x == 1)TRUE does. */
static const char *dividing_equals(const char *option) {
    int depth = 0;
    for (size_t i = strlen(option); i-- > 0;) {
        depth += (option[i] == ')') - (option[i] == '(');
        if (option[i] == '=' && !depth) return option + i;
    }
    return NULL;
}

bool priors_add(Priors *priors, const char *option, BmodError *error) {
    Arena *arena = priors->arena;
    const char *equals = dividing_equals(option);
    ChosenPrior prior = {0};
    if (!equals || equals == option || !read_prior(arena, equals + 1, &prior))
        return bmod_fail(error, "--prior-for takes NAME=PRIOR, as in 'b=normal(0, 5)' or 'b=flat', not %s",
                         text_shown(arena, option));
    prior.target = squeezed(arena, arena_strndup(arena, option, (size_t)(equals - option)));
    if (!strcmp(prior.target, "(Intercept)")) prior.target = "Intercept";
    if (priors_name(priors, prior.target))
        return bmod_fail(error, "--prior-for: %s has two priors", text_shown(arena, prior.target));
    LIST_PUSH(arena, priors->chosen, prior);
    return true;
}

static bool is_called(const Priors *priors, const char *name, const char *target) {
    return name && !strcmp(squeezed(priors->arena, name), target);
}

/* b_x* reaches every name that starts so. */
static bool fits_pattern(const char *name, const char *pattern) {
    const size_t length = strlen(pattern);
    return length && pattern[length - 1] == '*' && !strncmp(name, pattern, length - 1);
}

typedef enum { BY_NOTHING, BY_CLASS, BY_PATTERN, BY_BATCH, BY_TERM, BY_LABEL, BY_NAME } Reach;

static Reach reach_of(const Priors *priors, const char *typed, PriorTarget target) {
    if (is_called(priors, target.name, typed)) return BY_NAME;
    if (is_called(priors, target.label, typed)) return BY_LABEL;
    if (is_called(priors, target.term, typed)) return BY_TERM;
    if (is_called(priors, target.batch, typed)) return BY_BATCH;
    if (fits_pattern(target.name, typed)) return BY_PATTERN;
    return is_called(priors, target.class, typed) ? BY_CLASS : BY_NOTHING;
}

const ChosenPrior *priors_find(Priors *priors, PriorTarget target) {
    LIST_PUSH(priors->arena, priors->names, target.name);
    const ChosenPrior *best = NULL;
    Reach closest = BY_NOTHING;
    for (int i = 0; i < priors->chosen.count; i++) {
        ChosenPrior *prior = &priors->chosen.items[i];
        const Reach reach = reach_of(priors, prior->target, target);
        if (reach == BY_NOTHING) continue;
        *(reach == BY_LABEL || reach == BY_TERM ? &prior->by_formula : &prior->by_model) = target.name;
        if (reach >= closest) best = prior, closest = reach;
    }
    return best;
}

static bool fail_unreached(const Priors *priors, const ChosenPrior *prior, BmodError *error) {
    Arena *arena = priors->arena;
    const char *near = suggest_nearest(prior->target, priors->names.items, priors->names.count);
    const char *names = first_few(arena, priors->names, NAMES_SHOWN);
    return bmod_fail(error, "--prior-for: the model has no parameter, term or class %s. %s",
                     text_shown(arena, prior->target),
                     near ? arena_printf(arena, "Did you mean '%s'?", near)
                          : arena_printf(arena, "Its parameters are %s", names));
}

bool priors_check(const Priors *priors, BmodError *error) {
    for (int i = 0; i < priors->chosen.count; i++) {
        const ChosenPrior *prior = &priors->chosen.items[i];
        if (!prior->by_model && !prior->by_formula) return fail_unreached(priors, prior, error);
        if (prior->by_model && prior->by_formula)
            return bmod_fail(
                error,
                "--prior-for: %s is a term of the formula, but also a parameter or a class. Give a "
                "parameter's own name, such as %s or %s, or a pattern such as b_*",
                text_shown(priors->arena, prior->target), prior->by_formula, prior->by_model);
    }
    return true;
}
