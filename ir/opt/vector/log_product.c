/* A sum of logs over a loop is the log of a product. Each lane keeps a running product, and moves its
 * exponent to the sum only when that nears overflow or underflow, or when a factor is not an ordinary
 * positive number. */
#include "ir/opt/vector/plan.h"

enum { MAX_PRODUCTS = 32 };

typedef struct {
    const Plan *plan;
    IrBuilder outside;
    const Ir *log;
} Extractor;

static bool is_final_sum(const Plan *plan, const Ir *instruction) {
    if (instruction->op != OP_ACCUM || !ir_is_cell(instruction->args[0])) return false;
    return !ir_is_within(instruction->args[0], plan->loop);
}

/* Whether `user` is its operand times a factor that all iterations share, plus other terms. */
static bool is_linear_in(const Plan *plan, const Ir *user, int operand) {
    if (user->op == OP_MUL) return !ir_is_within(user->args[1 - operand], plan->loop);
    return user->op == OP_ADD || user->op == OP_SUB || user->op == OP_NEG;
}

/* The logs that reach nothing but sums in their own block, and those linearly. */
static void find_summed_logs(const Plan *plan, const IrBlock *block, IrMap *needed, IrList *logs) {
    for (Ir *it = block ? block->last : NULL; it; it = it->prev) {
        find_summed_logs(plan, it->body, needed, logs);
        find_summed_logs(plan, it->otherwise, needed, logs);
        if (is_logarithm(it) && plan_varies(plan, it) && !ir_set_has(needed, it))
            LIST_PUSH(plan->module->arena, *logs, it);
        for (int i = 0; i < it->n_args; i++) {
            bool is_summed = is_final_sum(plan, it) || (is_linear_in(plan, it, i) && !ir_set_has(needed, it));
            if (!is_summed || it->args[i]->block != block)
                ir_set_add(plan->module->arena, needed, it->args[i]);
        }
    }
}

/* value = rest + factor * log, where NULL stands for zero. */
typedef struct {
    Ir *rest, *factor;
} Split;

static Split split(Extractor *e, IrBuilder *inside, Ir *value) {
    if (value == e->log) return (Split){NULL, ir_real(e->plan->module, 1)};
    if (value->block != e->log->block ||
        !(is_linear_in(e->plan, value, 0) || (value->op == OP_MUL && is_linear_in(e->plan, value, 1))))
        return (Split){value, NULL};
    Split x = split(e, inside, value->args[0]),
          y = value->op == OP_NEG ? (Split){0} : split(e, inside, value->args[1]);
    if (!x.factor && !y.factor) return (Split){value, NULL};
    Ir *factor = value->op == OP_MUL
                     ? ir_mul(&e->outside, x.factor ? x.factor : x.rest, y.factor ? y.factor : y.rest)
                     : ir_combine(&e->outside, value->op, x.factor, y.factor);
    return (Split){ir_combine(inside, value->op, x.rest, y.rest), factor};
}

/* Returns the sum of the log over the loop, and appends the loop that finishes it to `chosen`.
 * For log1p the product is held less 1, which keeps small arguments: (1 + p)(1 + x) - 1 = p x + (p + x). That
 * suits products that grow, so log1p(-x) is taken as -log1p(x / (1 - x)). */
static Ir *sum_by_product(Extractor *e, Ir *log, IrList *chosen) {
    bool is_less_one = ir_is_primitive(log, "log1p"), is_inverted = is_less_one && log->args[0]->op == OP_NEG;
    IrModule *module = e->plan->module;
    Ir *zero = ir_real(module, 0), *one = ir_real(module, 1), *lanes = ir_int(module, module->lanes),
       *x = log->args[0];
    IrBuilder b = ir_before(module, e->plan->loop);
    Ir *products = ir_alloc(&b, IR_REAL, is_less_one ? zero : one, &lanes, 1),
       *sum = ir_cell(&b, IR_REAL, zero);
    ir_mark(products, MARK_BY_LANE);
    products->name = "products";

    b = ir_before(module, log);
    Ir *lane = ir_binary(&b, OP_REM, e->plan->loop, lanes), *held = ir_load(&b, products, &lane);
    Ir *both[] = {is_less_one ? ir_add(&b, one, held) : held, is_less_one ? ir_add(&b, one, x) : x};
    if (is_inverted) {
        both[1] = ir_binary(&b, OP_DIV, one, both[1]);
        x = ir_mul(&b, x->args[0], both[1]);
    }
    Ir *product =
        is_less_one ? ir_add(&b, ir_mul(&b, held, x), ir_add(&b, held, x)) : ir_mul(&b, held, both[1]);
    Ir *is_large_enough = ir_binary(&b, OP_LT, ir_real(module, is_less_one ? -0.5 : 1e-290), product);
    Ir *is_ordinary =
        ir_binary(&b, OP_AND, is_large_enough, ir_binary(&b, OP_LT, product, ir_real(module, 1e290)));
    if (is_less_one)
        is_ordinary = ir_binary(&b, OP_AND, is_ordinary, ir_binary(&b, OP_LT, ir_real(module, -0.5), x));
    ir_store(&b, products, &lane, product);
    Ir *rescaling = ir_open_if(&b, ir_unary(&b, OP_NOT, is_ordinary));
    ir_mark(rescaling, MARK_RARE);
    ir_mark(rescaling, MARK_SUITS_ALL_LANES);
    product = one;
    for (int i = 0; i < 2; i++) {
        ir_accum(&b, sum, NULL,
                 module->library.expand(module->library.self, &b, "log_binary_power", &both[i], 1));
        product = ir_mul(&b, product,
                         module->library.expand(module->library.self, &b, "binary_fraction", &both[i], 1));
    }
    ir_store(&b, products, &lane, is_less_one ? ir_sub(&b, product, one) : product);

    lane = ir_open_for(&e->outside, lanes);
    Ir *last = ir_load(&e->outside, products, &lane);
    ir_accum(&e->outside, sum, NULL, ir_emit_like(&e->outside, log, &last, 1));
    ir_close(&e->outside, lane);
    LIST_PUSH(module->arena, *chosen, lane);
    Ir *total = ir_load(&e->outside, sum, NULL);
    return is_inverted ? ir_unary(&e->outside, OP_NEG, total) : total;
}

static void extract(const Plan *plan, Ir *log, IrList *chosen) {
    Extractor e = {plan, ir_after(plan->module, plan->loop), log};
    Ir *sum = sum_by_product(&e, log, chosen), *zero = ir_real(plan->module, 0);
    for (Ir *it = log->next; it; it = it->next) {
        if (!is_final_sum(plan, it)) continue;
        IrBuilder inside = ir_before(plan->module, it);
        Split parts = split(&e, &inside, it->args[1]);
        if (!parts.factor) continue;
        it->args[1] = parts.rest ? parts.rest : zero;
        /* A loop that never ran may have a factor that is not finite. */
        Ir *total = ir_mul(&e.outside, parts.factor, sum);
        if (parts.factor->op != OP_CONST)
            total = ir_select(&e.outside, ir_binary(&e.outside, OP_EQ, sum, zero), zero, total);
        ir_accum(&e.outside, it->args[0], NULL, total);
    }
}

void sum_logs_by_products(const Plan *plan, IrList *chosen) {
    const Ir *count = plan->loop->args[0];
    if (count->op == OP_CONST && count->integer <= 2 * (int64_t)plan->module->lanes) return;
    IrMap needed = {0};
    IrList logs = {0};
    find_summed_logs(plan, plan->loop->body, &needed, &logs);
    for (int i = 0; i < logs.count && i < MAX_PRODUCTS; i++) extract(plan, logs.items[i], chosen);
}
