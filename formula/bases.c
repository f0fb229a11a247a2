/* poly(), bs() and ns(): one predictor as several columns, which are R's. */
#include "runtime/kernels/bases.h"
#include "formula/calls.h"
#include "formula/design.h"

enum { CUBIC = 3, MOST_DEGREE = 20, MOST_COLUMNS = 100 };

typedef struct {
    FormulaCall call;
    const Value *input;
    int n_columns, degree;
    bool is_raw;
} Basis;

bool node_is_basis(const Node *node) {
    return node_is_call(node, "poly") || node_is_call(node, "bs") || node_is_call(node, "ns");
}

static bool read_basis(const Sample *sample, const Node *node, Basis *basis) {
    const bool is_polynomial = node_is_call(node, "poly"), is_natural = node_is_call(node, "ns");
    const char *signature = is_polynomial ? "x, degree?, raw?"
                            : is_natural  ? "x, df?, knots?"
                                          : "x, df?, knots?, degree?";
    FormulaCall *call = &basis->call;
    *basis = (Basis){.degree = is_polynomial || is_natural ? 1 : CUBIC};
    if (!call_match(sample->arena, sample->error, node, signature, call) ||
        !call_whole(call, "degree", 1, MOST_DEGREE, &basis->degree) ||
        !call_flag(call, "raw", &basis->is_raw))
        return false;
    if (call_argument(call, "knots"))
        return call_fail(call, "knots cannot be given. With df, they are at quantiles");
    basis->n_columns = basis->degree;
    if (!call_whole(call, "df", basis->degree, MOST_COLUMNS, &basis->n_columns)) return false;
    basis->input = value_of(sample, call_argument(call, "x"));
    return basis->input;
}

/* Returns the call that gives the model the same numbers, or NULL. */
static const char *evaluate(const Sample *sample, const Basis *basis, Dense result) {
    const Node *node = basis->call.node;
    const Dense points = dense_in(sample->arena, result.rows, 1);
    memcpy(points.elements, basis->input->numbers, (size_t)result.rows * sizeof *points.elements);
    const bool is_b_spline = node_is_call(node, "bs");
    if (!(is_b_spline                ? basis_of_b_splines(result, points, points, basis->degree)
          : node_is_call(node, "ns") ? basis_of_natural_splines(result, points, points)
                                     : basis_of_polynomials(result, points, points))) {
        call_fail(&basis->call, "there are too few distinct values for %d columns", basis->n_columns);
        return NULL;
    }
    return arena_printf(
        sample->arena, "%s(%s, %d%s)", node->text, basis->input->text, basis->n_columns,
        is_b_spline && basis->degree != CUBIC ? arena_printf(sample->arena, ", %d", basis->degree) : "");
}

bool basis_columns(const Sample *sample, const Node *node, Predictors *columns) {
    Arena *arena = sample->arena;
    Basis basis;
    if (!read_basis(sample, node, &basis)) return false;
    const Dense numbers = dense_in(arena, (int)sample->rows.count, basis.n_columns);
    const char *text = basis.is_raw ? "" : evaluate(sample, &basis, numbers);
    for (int c = 0; text && c < basis.n_columns; c++) {
        const Value column = {arena_printf(arena, "%s[%d]", text, c + 1), BINDS_ATOM,
                              .numbers = dense_at(numbers, 0, c)};
        const Value *value = basis.is_raw
                                 ? value_operation(sample, basis.input, "^", value_constant(sample, c + 1))
                                 : arena_copy(arena, &column, 1, sizeof column);
        const char *label =
            basis.n_columns == 1 ? node->label : arena_printf(arena, "%s%d", node->label, c + 1);
        if (!value_check_finite(sample, value, label)) return false;
        const char *stem = arena_printf(arena, "%s_%s_%d", node->text,
                                        stem_of(arena, call_argument(&basis.call, "x")->label), c + 1);
        LIST_PUSH(arena, *columns, ((Predictor){label, node->label, stem, .value = value}));
    }
    return text;
}
