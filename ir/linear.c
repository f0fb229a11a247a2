/* Sums of ints as linear forms. With one spelling for each sum, equal indices are one instruction, and the
 * part that is the same in every iteration of a loop can leave it. */
#include "ir/build.h"

enum { MAX_TERMS = 8, MAX_OPERATIONS = 64, MAX_SUBSTITUTIONS = 4 };

typedef struct {
    const Ir *value;
    int sign;
} SignedValue;

typedef struct {
    SignedValue terms[MAX_TERMS];
    int n_terms, n_operations;
    uint64_t constant; /* unsigned, since bit patterns may wrap */
    bool is_too_long;
} Linear;

static bool is_sum(const Ir *value) {
    return value->op == OP_ADD || value->op == OP_SUB || value->op == OP_NEG;
}

static void add_value(Linear *form, const Ir *value, int sign) {
    if (form->is_too_long) return;
    if (value->op == OP_CONST) {
        form->constant += (uint64_t)sign * (uint64_t)value->integer;
    } else if (is_sum(value)) {
        form->is_too_long = ++form->n_operations > MAX_OPERATIONS;
        add_value(form, value->args[0], value->op == OP_NEG ? -sign : sign);
        if (value->op != OP_NEG) add_value(form, value->args[1], value->op == OP_SUB ? -sign : sign);
    } else {
        for (int i = 0; i < form->n_terms; i++) {
            if (form->terms[i].value != value || form->terms[i].sign == sign) continue;
            form->terms[i] = form->terms[--form->n_terms];
            return;
        }
        form->is_too_long = form->n_terms == MAX_TERMS;
        if (!form->is_too_long) form->terms[form->n_terms++] = (SignedValue){value, sign};
    }
}

static int depth_of(const Ir *value) {
    int depth = ir_is_loop(value);
    for (const IrBlock *block = value->block; block && block->owner; block = block->owner->block) depth++;
    return depth;
}

static bool comes_before(const Ir *x, const Ir *y) {
    int x_depth = depth_of(x), y_depth = depth_of(y);
    return x_depth != y_depth ? x_depth < y_depth : x->id < y->id;
}

static void sort_terms(Linear *form) {
    for (int i = 1; i < form->n_terms; i++) {
        SignedValue term = form->terms[i];
        int at = i;
        for (; at > 0 && comes_before(term.value, form->terms[at - 1].value); at--)
            form->terms[at] = form->terms[at - 1];
        form->terms[at] = term;
    }
}

static bool is_spelled(const Ir *sum, const Linear *form) {
    if (form->n_terms == 0) return false;
    if (form->constant) {
        if (sum->op != OP_ADD || !ir_is_int(sum->args[1], (int64_t)form->constant)) return false;
        sum = sum->args[0];
    }
    for (int i = form->n_terms - 1; i > 0; i--) {
        SignedValue term = form->terms[i];
        if (sum->op != (term.sign > 0 ? OP_ADD : OP_SUB) || sum->args[1] != term.value) return false;
        sum = sum->args[0];
    }
    SignedValue first = form->terms[0];
    return first.sign > 0 ? sum == first.value : sum->op == OP_NEG && sum->args[0] == first.value;
}

Ir *ir_fold_int_sum(IrBuilder *b, const Ir *sum) {
    Linear form = {0};
    add_value(&form, sum, 1);
    if (form.is_too_long) return NULL;
    sort_terms(&form);
    if (is_spelled(sum, &form)) return NULL;
    Ir *constant = ir_int(b->module, (int64_t)form.constant), *total = NULL;
    for (int i = 0; i < form.n_terms; i++) {
        Ir *term = (Ir *)form.terms[i].value;
        bool is_added = form.terms[i].sign > 0;
        if (total)
            total = ir_emit(b, is_added ? OP_ADD : OP_SUB, IR_INT, (Ir *[]){total, term}, 2);
        else
            total = is_added ? term : ir_emit(b, OP_NEG, IR_INT, &term, 1);
    }
    if (!total) return constant;
    return form.constant ? ir_emit(b, OP_ADD, IR_INT, (Ir *[]){total, constant}, 2) : total;
}

/* Bounds x - y from above by giving each loop's iteration, innermost first, its worst value. */
bool ir_proves_at_most(const Ir *x, const Ir *y, int64_t slack) {
    Linear form = {0};
    add_value(&form, x, 1);
    add_value(&form, y, -1);
    for (int step = 0; step < MAX_SUBSTITUTIONS && form.n_terms > 0 && !form.is_too_long; step++) {
        sort_terms(&form);
        SignedValue term = form.terms[--form.n_terms];
        if (term.value->op != OP_FOR) return false;
        if (term.sign < 0) continue;
        add_value(&form, ir_resolved(term.value->args[0]), 1);
        form.constant--;
    }
    return form.n_terms == 0 && !form.is_too_long && (int64_t)form.constant <= slack;
}

bool ir_proves_nonnegative(const Ir *x) {
    static const Ir zero = {.op = OP_CONST, .type = IR_INT};
    return ir_proves_at_most(&zero, x, 0);
}
