#include "runtime/fit/columns.h"

#include <inttypes.h>
#include <string.h>

const char *bmod_dotted_name(Arena *arena, const BmodVariable *variable, int64_t element) {
    if (variable->element_endings.count)
        return arena_printf(arena, "%s%s", variable->name, variable->element_endings.items[element]);
    const char *name = variable->name;
    for (int d = 0; d < variable->rank; element /= variable->sizes[d++])
        name = arena_printf(arena, "%s.%" PRId64, name, element % variable->sizes[d] + 1);
    return name;
}

BmodWords bmod_unconstrained_names(Arena *arena, const BmodInstance *instance) {
    BmodWords names = {0};
    for (int v = 0; v < instance->variables.count; v++) {
        const BmodVariable *variable = &instance->variables.items[v];
        for (int64_t i = 0; i < variable->n_free; i++)
            LIST_PUSH(arena, names,
                      variable->n_free == variable->count
                          ? bmod_dotted_name(arena, variable, i)
                          : arena_printf(arena, "%s.%" PRId64, variable->name, i + 1));
    }
    return names;
}

BmodColumns bmod_columns_new(Arena *arena, BmodLeadingColumns n_leading) {
    static const char *const leading[] = {"lp__",         "accept_stat__", "stepsize__", "treedepth__",
                                          "n_leapfrog__", "divergent__",   "energy__"};
    BmodColumns columns = {.n_leading = n_leading};
    for (int i = 0; i < (int)n_leading; i++) LIST_PUSH(arena, columns.names, leading[i]);
    return columns;
}

void bmod_columns_add(Arena *arena, BmodColumns *columns, const BmodVariable *variable) {
    LIST_PUSH(arena, columns->variables, variable);
    for (int64_t i = 0; i < variable->count; i++)
        LIST_PUSH(arena, columns->names, bmod_dotted_name(arena, variable, i));
}

BmodRowMaker bmod_row_maker(Arena *arena, const BmodColumns *columns, BmodEvaluator *evaluator) {
    return (BmodRowMaker){.columns = columns,
                          .evaluator = evaluator,
                          .values = bmod_array_in(arena, evaluator->instance->n_values),
                          .row = bmod_array_in(arena, columns->names.count)};
}

bool bmod_make_row(BmodRowMaker *maker, const BmodTransition *transition, const double *position,
                   BmodError *error) {
    const BmodStatus status = bmod_generate(maker->evaluator, position, maker->values, error);
    if (status == BMOD_REJECT && !maker->rejections.count++) maker->rejections.first = *error;
    const double leading[] = {transition->log_density, transition->accept,  transition->step,
                              transition->depth,       transition->n_steps, transition->divergent,
                              transition->energy};
    memcpy(maker->row, leading, sizeof leading);
    double *end = maker->row + maker->columns->n_leading;
    for (int v = 0; v < maker->columns->variables.count; v++) {
        const BmodVariable *variable = maker->columns->variables.items[v];
        end = mempcpy(end, maker->values + variable->offset, (size_t)variable->count * sizeof *end);
    }
    return status != BMOD_FAULT;
}

const char *bmod_rejections_warning(Arena *arena, const BmodRejections *rejections) {
    return arena_printf(arena,
                        "In %" PRId64 " draws some derived values could not be computed, and were saved as "
                        "nan. The first time: %s",
                        rejections->count, rejections->first.text);
}
