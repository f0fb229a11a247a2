#include "abi/lend.h"

#include "runtime/data/loader.h"
#include "runtime/data/reading.h"
#include "runtime/instance.h"

typedef struct Loan {
    const struct Loan *earlier;
    const DataVariable *variable;
    BmodLayout layout;
    void *elements;
} Loan;

static bool is_same(const Loan *loan, const DataVariable *variable, BmodLayout layout) {
    const DataVariable *lent = loan->variable;
    return loan->layout == layout && lent->column == variable->column &&
           lent->rows.items == variable->rows.items && lent->rank == variable->rank &&
           !memcmp(lent->sizes, variable->sizes, (size_t)variable->rank * sizeof *lent->sizes) &&
           lent->is_coded == variable->is_coded;
}

/* NULL unless the loader's own cells will do. */
static double *cells_in_place(const DataVariable *variable, BmodLayout layout) {
    const Column *column = variable->column;
    if (variable->rows.items || column->count != variable_count(variable) || column->texts.list.count)
        return NULL;
    if (layout == BMOD_LEND_MATRICES && matrix_is_gathered(column)) return column->gathered;
    return layout == BMOD_LEND_REALS && column_is_padded(column) ? column->cells : NULL;
}

/* NULL on failure. */
static void *elements_of(Arena *arena, const Loan **loans, const DataVariable *variable, BmodLayout layout,
                         BmodError *error) {
    if (!variable || !variable_count(variable)) return bmod_array_in(arena, 0);
    double *cells = cells_in_place(variable, layout);
    if (cells) return cells;
    for (const Loan *loan = *loans; loan; loan = loan->earlier)
        if (is_same(loan, variable, layout)) return loan->elements;
    const Loan loan = {*loans, variable, layout, bmod_array_in(arena, variable_count(variable))};
    *loans = arena_copy(arena, &loan, 1, sizeof loan);
    return variable_copy(variable, layout, loan.elements, error) ? loan.elements : NULL;
}

int64_t bmod_rt_lend(BmodContext *context, const char *name, int64_t rank, const int64_t *sizes,
                     int64_t layout, int64_t slot) {
    const BmodInstance *instance = bmod_evaluator_of(context)->instance;
    const DataVariable *variable = NULL;
    BmodError error;
    if (!variable_find(instance->data, name, (int)rank, sizes, &variable, &error))
        return bmod_fault(context, &error);
    const Loan *loans = context->state[BMOD_LOANS_SLOT].pointer;
    context->state[slot].pointer = elements_of(instance->arena, &loans, variable, layout, &error);
    context->state[BMOD_LOANS_SLOT].pointer = (void *)loans;
    return context->state[slot].pointer ? BMOD_OK : bmod_fault(context, &error);
}
