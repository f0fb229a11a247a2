#include "formula/draft.h"

#include <ctype.h>
#include <stdlib.h>

enum { HIDDEN_PER_LINE = 4 };

void draft_line(Draft *draft, DraftPart part, const char *format, ...) {
    va_list args;
    va_start(args, format);
    LIST_PUSH(draft->arena, draft->parts[part], arena_vprintf(draft->arena, format, args));
    va_end(args);
}

static const char *comment_of(Arena *arena, const char *text) {
    char *comment = arena_printf(arena, "// %s", text);
    for (char *at = comment; *at; at++)
        if (iscntrl((unsigned char)*at)) *at = ' ';
    return comment;
}

void draft_comment(Draft *draft, DraftPart part, const char *format, ...) {
    va_list args;
    va_start(args, format);
    LIST_PUSH(draft->arena, draft->parts[part],
              comment_of(draft->arena, arena_vprintf(draft->arena, format, args)));
    va_end(args);
}

void draft_remark(Draft *draft, DraftPart part, const char *text) {
    const char **last = &draft->parts[part].items[draft->parts[part].count - 1];
    *last = arena_printf(draft->arena, "%s  %s", *last, comment_of(draft->arena, text));
}

void draft_sum(Draft *draft, DraftPart part, const char *name, const char *sign, BmodWords summands) {
    for (int i = 0; i < summands.count; i++)
        draft_line(draft, part, "%s %s %s%s", i ? " " : name, i ? sign : "=", summands.items[i],
                   i + 1 == summands.count ? ";" : "");
}

const char *draft_hide(Draft *draft, const char *written) {
    LIST_PUSH(draft->arena, draft->hidden, written);
    return written;
}

void draft_paragraph(Draft *draft, DraftPart part) {
    if (draft->parts[part].count) LIST_PUSH(draft->arena, draft->parts[part], "");
}

static void write_hidden(Draft *draft) {
    for (int first = 0; first < draft->hidden.count; first += HIDDEN_PER_LINE) {
        const int n_left = draft->hidden.count - first;
        const BmodWords names = {draft->hidden.items + first,
                                 n_left < HIDDEN_PER_LINE ? n_left : HIDDEN_PER_LINE};
        draft_line(draft, PART_HIDDEN, "hide(%s);", bmod_join(draft->arena, &names, ", "));
    }
}

const char *draft_text(Draft *draft) {
    static const char *const openings[PART_COUNT] = {
        [PART_HEAD] = "",
        [PART_LIKELIHOOD] = "\n",
        [PART_PREDICTORS] = "",
        [PART_SPECIALS] = "\n",
        [PART_HIDDEN] = "\n// Working values, which summaries leave out.\n",
        [PART_LEVELS] = "\n// A factor's terms, added up once for each level.\n",
        [PART_COLUMNS] = "\n// Predictors that are made from the columns.\n",
        [PART_PRIORS] = "\n// Priors.\n",
        [PART_GROUPS] = "\n",
        [PART_REPORTED] = "\n// On the original scale: where the predictors are 0, not at their means.\n",
        [PART_ESTIMABLE] =
            "\n// These hold in the fitted rows. The data do not identify a prediction where one fails.\n",
    };
    write_hidden(draft);
    size_t size = 1;
    for (int p = 0; p < PART_COUNT; p++) {
        size += strlen(openings[p]);
        for (int i = 0; i < draft->parts[p].count; i++) size += strlen(draft->parts[p].items[i]) + 1;
    }
    char *text = ARENA_ARRAY(draft->arena, char, size), *end = text;
    for (int p = 0; p < PART_COUNT; p++) {
        if (draft->parts[p].count) end = stpcpy(end, openings[p]);
        for (int i = 0; i < draft->parts[p].count; i++)
            end = stpcpy(stpcpy(end, draft->parts[p].items[i]), "\n");
    }
    return text;
}

const char *draft_name(Draft *draft, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *wish = arena_vprintf(draft->arena, format, args), *name = wish;
    va_end(args);
    for (int number = 2; text_set_find(&draft->names, name) >= 0; number++)
        name = arena_printf(draft->arena, "%s_%d", wish, number);
    text_set_put(draft->arena, &draft->names, name);
    return name;
}

const Value *draft_column(Draft *draft, const Predictor *predictor) {
    Arena *arena = draft->arena;
    const Value *value = predictor->value;
    if (value->is_column) return value;
    const int index = text_set_put(arena, &draft->column_texts, value->text);
    if (index == draft->column_names.count) {
        const char *stem = predictor->stem;
        const bool has_meaning = !strcmp(stem, "row") || !strncmp(stem, ESTIMABLE, strlen(ESTIMABLE));
        const char *name =
            draft_name(draft, has_meaning || isdigit((unsigned char)*stem) ? "x%s" : "%s", stem);
        LIST_PUSH(arena, draft->column_names, written_name(arena, name));
        draft_line(draft, PART_COLUMNS, "%s = %s;", draft->column_names.items[index],
                   value_text(arena, value, BINDS_SUM));
    }
    const Value named = {draft->column_names.items[index], BINDS_ATOM, .numbers = value->numbers,
                         .is_latent = value->is_latent};
    return arena_copy(arena, &named, 1, sizeof named);
}

/* A column that the others nearly determine, as x does x^2 if it is a year, needs a large coefficient to
 * explain anything. What they leave of it then stands for its sd. */
const char *draft_spread(Draft *draft, const Design *design, const Predictor *predictor) {
    if (predictor->own_spread == 0)
        return value_spread(draft->sample, draft_column(draft, predictor),
                            design->has_constant && !predictor->holds_intercept)
            ->text;
    if (!draft->has_own_spreads)
        draft_comment(
            draft, PART_PRIORS,
            "A number in place of a predictor's sd is the sd of what the other predictors leave of it.");
    draft->has_own_spreads = true;
    return written_roughly(draft->arena, predictor->own_spread);
}

void draft_tilde(Draft *draft, DraftPart part, const char *name, const char *index, const char *prior) {
    const char *written = written_name(draft->arena, name);
    if (sample_has_stray_column(draft->sample, name))
        draft_line(draft, part, "parameter %s%s;  // not the column of that name", written, index);
    draft_line(draft, part, "%s%s ~ %s;", written, index, prior);
}

const char *draft_shares(Draft *draft, DraftPart part, const char *name, int count, const char *prior) {
    const char *written = written_name(draft->arena, name);
    draft_line(draft, part, "parameter simplex[%d] %s;", count, written);
    draft_line(draft, part, "%s ~ %s;", written,
               prior ? prior : arena_printf(draft->arena, "dirichlet(rep_vector(1, %d))", count));
    return written;
}

const char *draft_simplex(Draft *draft, DraftPart part, PriorTarget target, int count) {
    target.name = draft_name(draft, "%s", target.name);
    const ChosenPrior *chosen = priors_find(draft->priors, target);
    if (!chosen || chosen->kind == PRIOR_DISTRIBUTION)
        return draft_shares(draft, part, target.name, count, chosen ? chosen->text : NULL);
    bmod_fail(draft->sample->error, "--prior-for: %s takes a prior such as dirichlet(rep_vector(2, %d))",
              target.name, count);
    return NULL;
}

const char *draft_scale(Draft *draft, DraftPart part, PriorTarget target, const char *prior) {
    target.name = draft_name(draft, "%s", target.name);
    return draft_parameter(draft, part, (DraftParameter){target, prior, .bounds = "<lower=0>"})
               ? written_name(draft->arena, target.name)
               : NULL;
}

const char *draft_lkj(Draft *draft, DraftPart part, const char *name, int count, const ChosenPrior *chosen) {
    if (chosen && (chosen->kind != PRIOR_LKJ || !(strtod(chosen->text, NULL) > 0))) {
        bmod_fail(draft->sample->error,
                  "--prior-for %s: correlations take a prior such as lkj(2), with a number above 0",
                  text_shown(draft->arena, chosen->target));
        return NULL;
    }
    const char *factor = draft_hide(draft, written_name(draft->arena, name));
    draft_line(draft, part, "parameter cholesky_factor_corr[%d] %s;", count, factor);
    draft_line(draft, part, "%s ~ lkj_corr_cholesky(%s);", factor, chosen ? chosen->text : "1");
    return factor;
}

bool draft_prior(Draft *draft, DraftPart part, DraftParameter parameter, const ChosenPrior *chosen) {
    const char *name = written_name(draft->arena, parameter.target.name);
    const PriorKind kind = chosen ? chosen->kind : PRIOR_DISTRIBUTION;
    if (kind == PRIOR_LKJ || kind == PRIOR_DECOV || kind == PRIOR_HORSESHOE)
        return bmod_fail(draft->sample->error,
                         "--prior-for: %s cannot have that prior, which is for the class %s", name,
                         kind == PRIOR_LKJ     ? "cor"
                         : kind == PRIOR_DECOV ? "sd"
                                               : "b");
    const char *bounds = parameter.start ? parameter.start : parameter.bounds;
    const char *prior = chosen ? chosen->text : parameter.prior;
    if (kind == PRIOR_FIXED) {
        draft_line(draft, part, "%s = %s;", name, prior);
    } else if (kind == PRIOR_FLAT) {
        draft_line(draft, part, "parameter real%s %s;  // flat prior", bounds ? bounds : "", name);
    } else if (parameter.start || (chosen && bounds)) {
        draft_line(draft, part, "parameter real%s %s;%s", bounds, name,
                   parameter.start ? "  // where chains start" : "");
        draft_line(draft, part, "%s ~ %s;", name, prior);
    } else {
        draft_tilde(draft, part, parameter.target.name, "", prior);
    }
    const char *label = parameter.target.label;
    if (label && strcmp(parameter.target.name + strlen("b_"), label)) draft_remark(draft, part, label);
    return true;
}

bool draft_parameter(Draft *draft, DraftPart part, DraftParameter parameter) {
    return draft_prior(draft, part, parameter, priors_find(draft->priors, parameter.target));
}
