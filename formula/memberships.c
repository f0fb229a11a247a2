/* Groups that are named by a call: gr(g, cov = A), whose levels are related, and mm(a, b), where a row lies
 * in several. */
#include "formula/groups.h"

static bool read_weights(GroupDesign *group, const FormulaCall *call) {
    const Sample *sample = group->draft->sample;
    const Node *list = call_argument(call, "weights");
    bool is_scaled = true;
    if (!call_flag(call, "scale", &is_scaled)) return false;
    if (!list) return true;
    if (!node_is_call(list, "cbind") || list->args.count != group->members.count)
        return call_fail(call, "write weights = cbind(w1, w2), with one for each group");
    const Value **weights = ARENA_ARRAY(sample->arena, const Value *, list->args.count), *total = NULL;
    for (int k = 0; k < list->args.count; k++) {
        weights[k] = (is_scaled ? value_not_below_zero : value_of)(sample, list->args.items[k]);
        if (!weights[k]) return false;
        total = total ? value_operation(sample, total, "+", weights[k]) : weights[k];
    }
    for (int64_t i = 0; total && is_scaled && i < sample->rows.count; i++)
        if (total->numbers[i] == 0)
            return sample_fail(sample, i, "all of %s are 0", text_shown(sample->arena, list->label));
    for (int k = 0; total && k < list->args.count; k++)
        LIST_PUSH(sample->arena, group->weights,
                  value_text(sample->arena,
                             is_scaled ? value_operation(sample, weights[k], "/", total) : weights[k],
                             BINDS_PRODUCT));
    return true;
}

static bool read_members(GroupDesign *group, const FormulaCall *call, Nodes factors) {
    Arena *arena = call->arena;
    if (factors.count < 2) return call_fail(call, "name two columns or more");
    BmodWords labels = {0};
    for (int i = 0; i < factors.count; i++) {
        LIST_PUSH(arena, labels, factors.items[i]->label);
        LIST_PUSH(arena, group->members,
                  arena_printf(arena, "[%s]", written_name(arena, factors.items[i]->text)));
    }
    group->label = arena_printf(arena, "mm(%s)", bmod_join(arena, &labels, ", "));
    group->stem = squeezed_stem_of(arena, group->label);
    group->index = group->members.items[0];
    return read_weights(group, call);
}

bool group_read_call(GroupDesign *group, const GroupTerm *term) {
    Draft *draft = group->draft;
    const bool has_members = node_is_call(term->call, "mm");
    FormulaCall call;
    const Node *covariance = NULL;
    bool is_correlated = true;
    if (!call_match(draft->arena, draft->sample->error, term->call,
                    has_members ? "..., weights?, scale?, cor?, id?, cov?" : "..., cor?, id?, cov?", &call) ||
        !call_flag(&call, "cor", &is_correlated) || !call_name(&call, "cov", &covariance))
        return false;
    group->is_correlated &= is_correlated;
    const Node *id = call_argument(&call, "id");
    if (id) group->id = id->kind == NODE_TEXT ? id->text : id->label;
    if (covariance) group->covariance = written_name(draft->arena, covariance->text);
    if (has_members) return read_members(group, &call, term->factors);
    return term->factors.count == 1 || call_fail(&call, "name one column");
}
