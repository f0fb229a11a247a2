#include "runtime/sampler/whitening/expressions.h"

#include "runtime/sampler/whitening/functions.h"

#include <string.h>

/* More than a map could afford to work out for each gradient. */
enum { MOST_EXPRESSIONS = 20000 };

/* A sum this small beside its terms is rounding. */
static const double cancelled = 1e-12;

BmodExpressions bmod_expressions_in(Arena *arena) {
    BmodExpressions all = {.arena = arena};
    LIST_PUSH(arena, all.list, ((BmodExpression){.op = BMOD_UNIT, .prints = {1, 1, 1}}));
    return all;
}

static double print_of(const BmodExpressions *all, BmodCoefficient a, int k) {
    return a.factor * all->list.items[a.expression].prints[k];
}

/* The ratios are rounded to floats, which hides the rounding of the arithmetic behind them. */
static BmodCoefficient intern(BmodExpressions *all, BmodExpression new) {
    if (new.prints[0] == 0) return bmod_constant(0);
    const float ratios[] = {(float)(new.prints[1] / new.prints[0]), (float)(new.prints[2] / new.prints[0])};
    if (ratios[0] == 1 && ratios[1] == 1) return bmod_constant(new.prints[0]);
    all->has_failed |= !isfinite(ratios[0] + ratios[1]) || all->list.count == MOST_EXPRESSIONS;
    if (all->has_failed) return bmod_constant(1);
    BmodKey key = {0};
    memcpy(&key, ratios, sizeof ratios);
    int *number = bmod_table_at(all->arena, &all->by_print, &key);
    if (*number < 0) {
        *number = all->list.count;
        LIST_PUSH(all->arena, all->list, new);
    }
    return (BmodCoefficient){new.prints[0] / all->list.items[*number].prints[0], *number};
}

/* The second point is opposite the first, so that whatever follows a coordinate's sign shows it. */
BmodCoefficient bmod_coordinate(BmodExpressions *all, int coordinate) {
    BmodExpression new = {.op = BMOD_COORDINATE, .which = coordinate};
    uint64_t hash = (uint64_t)coordinate + 1;
    for (int k = 0; k < BMOD_PRINTS; k++) {
        hash = bmod_mix_hash(bmod_mix_hash(hash, 1), 1);
        new.prints[k] = (k == 1 ? -1 : 1) * (0.2 + 0.5 * ldexp((double)hash, -64));
    }
    return intern(all, new);
}

BmodCoefficient bmod_plus(BmodExpressions *all, BmodCoefficient a, BmodCoefficient b) {
    if (a.factor == 0 || b.factor == 0) return a.factor == 0 ? b : a;
    const double first = print_of(all, a, 0);
    if (fabs(first + print_of(all, b, 0)) < cancelled * fabs(first)) return bmod_constant(0);
    if (a.expression == b.expression) return (BmodCoefficient){a.factor + b.factor, a.expression};
    BmodExpression new = {.op = BMOD_SUM, .a = a, .b = b};
    for (int k = 0; k < BMOD_PRINTS; k++) new.prints[k] = print_of(all, a, k) + print_of(all, b, k);
    return intern(all, new);
}

BmodCoefficient bmod_times(BmodExpressions *all, BmodCoefficient a, BmodCoefficient b) {
    const double factor = a.factor * b.factor;
    if (a.expression == BMOD_ONE || b.expression == BMOD_ONE)
        return (BmodCoefficient){factor, a.expression == BMOD_ONE ? b.expression : a.expression};
    BmodExpression new = {.op = BMOD_PRODUCT, .a = {1, a.expression}, .b = {1, b.expression}};
    for (int k = 0; k < BMOD_PRINTS; k++) new.prints[k] = print_of(all, new.a, k) * print_of(all, new.b, k);
    const BmodCoefficient product = intern(all, new);
    return (BmodCoefficient){factor * product.factor, product.expression};
}

/* A spectral density may underflow at the fixed points. Far arguments are drawn in, and stay distinct. */
static double print_of_call(BmodFunction function, double x) {
    const double reach = 4;
    const bool saturates = function == BMOD_EXP || function == BMOD_EXPM1 || function == BMOD_LOG1P_EXP ||
                           function == BMOD_INV_LOGIT || function == BMOD_TANH;
    if (saturates && fabs(x) > reach) x = copysign(reach + log1p(fabs(x) - reach), x);
    return bmod_apply_function(function, x).value;
}

BmodCoefficient bmod_call(BmodExpressions *all, BmodFunction function, BmodCoefficient a) {
    if (a.expression == BMOD_ONE) return bmod_constant(bmod_apply_function(function, a.factor).value);
    BmodExpression new = {.op = BMOD_CALL, .which = (int)function, .a = a};
    for (int k = 0; k < BMOD_PRINTS; k++) new.prints[k] = print_of_call(function, print_of(all, a, k));
    return intern(all, new);
}

bool bmod_keeps_sign(const BmodExpressions *all, BmodCoefficient a) {
    for (int k = 1; k < BMOD_PRINTS; k++)
        if (!(print_of(all, a, k) * print_of(all, a, 0) > 0)) return false;
    return true;
}

void bmod_evaluate_expressions(const BmodExpressions *all, const double *position, double *values) {
    values[BMOD_ONE] = 1;
    for (int i = 1; i < all->list.count; i++) {
        const BmodExpression *it = &all->list.items[i];
        const double a = it->a.factor * values[it->a.expression], b = it->b.factor * values[it->b.expression];
        switch (it->op) {
        case BMOD_COORDINATE: values[i] = position[it->which]; break;
        case BMOD_SUM: values[i] = a + b; break;
        case BMOD_PRODUCT: values[i] = a * b; break;
        default: values[i] = bmod_apply_function((BmodFunction)it->which, a).value;
        }
    }
}
