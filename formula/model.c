#include "formula/model.h"

#include "formula/groups.h"
#include "formula/regression.h"

typedef struct {
    Draft draft;
    const Sample *sample;
    Regression *outcomes;
    int n_outcomes;
} Writer;

static void write_head(Writer *it) {
    Draft *draft = &it->draft;
    const Sample *sample = it->sample;
    BmodWords families = {0};
    int64_t n_rows = sample->table->kept.count;
    for (const Regression *outcome = it->outcomes; outcome < it->outcomes + it->n_outcomes; outcome++) {
        LIST_PUSH(draft->arena, families,
                  arena_printf(draft->arena, "%s, link %s", outcome->response.family->name,
                               outcome->response.likelihood->link->name));
        if (sample_lacks_outcomes(&outcome->sample)) n_rows = outcome->sample.rows.count;
    }
    draft_comment(draft, PART_HEAD, "%s", sample->formula->tree->label);
    draft_comment(draft, PART_HEAD,
                  "Family %s. Written by `bmod formula`; edit it, and fit it with `bmod run%s`.",
                  bmod_join(draft->arena, &families, "; "),
                  sample->table->kept.count < sample->table->n_rows ? " --drop-missing" : "");
    if (sample->files->missing_codes.count)
        draft_comment(draft, PART_HEAD, "Give it the same --na, which was %s.",
                      bmod_join(draft->arena, &sample->files->missing_codes, " and "));
    if (sample->files->decimal != BMOD_DECIMAL_AUTO)
        draft_comment(draft, PART_HEAD, "Give it the same --decimal.");
    if (n_rows < sample->table->kept.count)
        draft_comment(draft, PART_HEAD,
                      "The predictors' means and sds are written out, for the %srows that have an outcome.",
                      it->n_outcomes == 1 ? arena_printf(draft->arena, "%lld ", (long long)n_rows) : "");
    for (int i = 0; i < draft->possible_codes.count; i++) {
        const char *column = draft->possible_codes.items[i];
        draft_comment(draft, PART_HEAD,
                      "%s is used as a number. If its values stand for groups, write factor(%s).", column,
                      column);
    }
    LIST_EACH (note, draft->notes) draft_comment(draft, PART_HEAD, "%s", *note);
    for (int i = 0; i < draft->warnings.count; i++)
        draft_comment(draft, PART_HEAD, "%s", draft->warnings.items[i]);
}

/* The short form would take an outcome that predicts another for a parameter. Returns whether it does. */
static bool declare_if_predictor(Draft *draft, Sample *sample) {
    bool predicts = false;
    for (int i = 0; i < sample->outcome_names.count; i++) {
        const char *name = sample->outcome_names.items[i];
        if (!sample_column_predicts(sample, name)) continue;
        draft_line(draft, PART_LIKELIHOOD, "data %s;  // both an outcome and a predictor",
                   written_name(draft->arena, name));
        predicts = true;
    }
    return predicts;
}

static bool read_outcomes(Writer *it, const ModelChoices *choices) {
    Draft *draft = &it->draft;
    for (int i = 0; i < it->n_outcomes; i++) {
        const Equation *equation = &it->sample->formula->equations.items[i];
        const Node *named = node_without_factor(equation->outcome);
        Regression *outcome = &it->outcomes[i];
        *outcome = (Regression){
            draft, .stem = it->n_outcomes > 1 ? squeezed_stem_of(draft->arena, named->label) : ""};
        if (!sample_of_equation(it->sample, equation, &outcome->sample)) return false;
        outcome->predicts = declare_if_predictor(draft, &outcome->sample);
        /* Its missing cells become parameters, so the priors must not take its mean in the model. */
        if (outcome->predicts && sample_lacks_outcomes(&outcome->sample))
            outcome->sample.outcome_names.count = 0;
        if (!regression_read(outcome, choices->family, choices->link)) return false;
    }
    return true;
}

/* Why the outcome's residuals cannot be correlated with others', or NULL. */
static const char *bar_to_rescor(const Regression *outcome) {
    if (outcome->response.family != family_named("gaussian")) return "is not gaussian";
    if (outcome->predicts) return "is also a predictor";
    if (*outcome->clauses || *outcome->truncation) return "has cens(), trunc() or weights()";
    return sample_lacks_outcomes(&outcome->sample) ? "is missing in some rows" : NULL;
}

static bool write_joint_likelihood(Writer *it) {
    Draft *draft = &it->draft;
    Arena *arena = draft->arena;
    const char *name = draft_name(draft, "Lrescor");
    const char *factor = draft_lkj(draft, PART_PRIORS, name, it->n_outcomes,
                                   priors_find(draft->priors, (PriorTarget){name, .class = "rescor"}));
    if (!factor) return false;
    BmodWords variates = {0}, means = {0}, sds = {0};
    for (int k = 0; k < it->n_outcomes; k++) {
        const Regression *outcome = &it->outcomes[k];
        LIST_PUSH(arena, variates, outcome->variate);
        LIST_PUSH(arena, means,
                  regression_filled(outcome,
                                    outcome->response.likelihood->link == &link_log ? "exp($eta)" : "$eta"));
        LIST_PUSH(arena, sds, regression_filled(outcome, "$sigma"));
        for (int j = 0; j < k; j++)
            draft_line(draft, PART_PRIORS, "%s = dot_product(%s[%d], %s[%d]);",
                       DRAFT_WRITTEN(draft, "rescor__%s__%s", it->outcomes[j].stem, outcome->stem), factor,
                       j + 1, factor, k + 1);
    }
    draft_line(draft, PART_LIKELIHOOD,
               "[%s]' ~ multi_normal_cholesky([%s]',\n    diag_pre_multiply([%s]', %s));",
               bmod_join(arena, &variates, ", "), bmod_join(arena, &means, ", "),
               bmod_join(arena, &sds, ", "), factor);
    return true;
}

/* Only then might a reader expect correlated residuals. */
static bool are_all_real(const Writer *it) {
    for (int i = 0; i < it->n_outcomes; i++)
        if (it->outcomes[i].response.family->outcome != OUTCOME_REAL) return false;
    return true;
}

/* As in brms, the residuals of normal outcomes are correlated unless the formula says otherwise. */
static bool write_likelihoods(Writer *it) {
    Draft *draft = &it->draft;
    const Formula *formula = it->sample->formula;
    if (formula->has_rescor && it->n_outcomes == 1)
        return bmod_fail(it->sample->error, "set_rescor(TRUE) needs several outcomes");
    const bool is_wanted = formula->states_rescor ? formula->has_rescor : it->n_outcomes > 1;
    const char *bar = NULL;
    for (int i = 0; is_wanted && !bar && i < it->n_outcomes; i++) {
        const char *reason = bar_to_rescor(&it->outcomes[i]);
        if (reason)
            bar = arena_printf(draft->arena, "%s %s",
                               text_shown(draft->arena, formula->equations.items[i].outcome->label), reason);
    }
    if (is_wanted && !bar) return write_joint_likelihood(it);
    if (bar && formula->has_rescor)
        return bmod_fail(it->sample->error, "set_rescor(TRUE) does not apply, since %s", bar);
    if (bar && are_all_real(it))
        LIST_PUSH(draft->arena, draft->warnings,
                  arena_printf(
                      draft->arena,
                      "The outcomes' residuals are independent, since %s. Add set_rescor(FALSE) to say so.",
                      bar));
    for (int i = 0; i < it->n_outcomes; i++) regression_write_likelihood(&it->outcomes[i]);
    return true;
}

static bool check_finished(const Draft *draft) {
    BmodError *error = draft->sample->error;
    for (int i = 0; i < draft->references.count; i++)
        if (!draft->references.items[i].is_used)
            return bmod_fail(
                error,
                "--reference: %s is no factor among the predictors. A column of numbers needs factor()",
                text_shown(draft->arena, draft->references.items[i].column));
    if (!draft->priors->names.count) return bmod_fail(error, "the formula leaves nothing to estimate");
    return priors_check(draft->priors, error);
}

bool formula_write_model(const Sample *sample, ModelChoices *choices, WrittenModel *model) {
    Arena *arena = sample->arena;
    const int n_outcomes = sample->formula->equations.count;
    Writer it = {{arena, sample, &choices->priors, .references = choices->references},
                 sample,
                 ARENA_ARRAY(arena, Regression, n_outcomes),
                 n_outcomes};
    Draft *draft = &it.draft;
    for (int i = 0; i < sample->data_names.count; i++) draft_name(draft, "%s", sample->data_names.items[i]);
    if (sample_names(sample, "row"))
        draft_line(draft, PART_LIKELIHOOD, "data row;  // the column, not the row's number");
    if (!read_outcomes(&it, choices)) return false;
    for (int i = 0; i < n_outcomes; i++)
        if (!regression_write_parameters(&it.outcomes[i])) return false;
    if (!groups_write_shared(draft) || !write_likelihoods(&it) || !check_finished(draft)) return false;
    write_head(&it);
    *model = (WrittenModel){draft_text(draft), stem_of(arena, sample->data_names.items[0]), draft->warnings,
                            draft->notes};
    return true;
}
