/* s() and t2(). As in brms, a smooth is its straight part, whose coefficients are bs_, and penalised columns
 * whose coefficients are normal with the sd sds_. */
#include "formula/linear.h"
#include "runtime/kernels/bases.h"

/* mgcv's defaults. */
enum { CURVE_SIZE = 10, SURFACE_SIZE = 30, MARGIN_SIZE = 5 };
enum { MOST_INPUTS = 2, MOST_SIZE = 200, MOST_MARGIN_SIZE = 20, MOST_LEVELS = 50 };

/* One of the curves that `by` makes. */
typedef struct {
    const char *stem;
    const Value *multiplier; /* or NULL */
} SmoothPiece;

typedef struct {
    FormulaCall call;
    const Value *inputs[MOST_INPUTS];
    int n_inputs, size;
    bool is_tensor, is_cubic;
    const Value *by_number; /* or NULL */
    LIST(SmoothPiece) pieces;
} Smooth;

const char *special_stem(const FormulaCall *call) {
    const char *label = call->node->text;
    for (int i = 0; i < call->rest.count; i++)
        label = arena_printf(call->arena, "%s %s", label, call->rest.items[i]->label);
    return squeezed_stem_of(call->arena, label);
}

/* Of the rows' pairs of values if there is a second, and up to `most`. */
static int count_distinct(const Sample *sample, const Value *first, const Value *second, int most) {
    int64_t *rows = ARENA_ARRAY(sample->arena, int64_t, most);
    const double *x = first->numbers, *z = second ? second->numbers : x;
    int count = 0;
    for (int64_t i = 0; i < sample->rows.count && count < most; i++) {
        int k = 0;
        while (k < count && (x[rows[k]] != x[i] || z[rows[k]] != z[i])) k++;
        if (k == count) rows[count++] = i;
    }
    return count;
}

static bool check_size(const Sample *sample, const Smooth *smooth, const Value *first, const Value *second) {
    const int count = count_distinct(sample, first, second, smooth->size);
    return count == smooth->size ||
           call_fail(&smooth->call, "k is %d, but there are only %d distinct values. %s", smooth->size, count,
                     count > (second ? 3 : 2) ? "Lower k" : "That is too few for a smooth");
}

static bool read_inputs(const Sample *sample, Smooth *smooth) {
    const FormulaCall *call = &smooth->call;
    smooth->n_inputs = call->rest.count;
    if (smooth->n_inputs < 1 || smooth->n_inputs > MOST_INPUTS)
        return call_fail(call, "name one predictor, or two");
    for (int k = 0; k < smooth->n_inputs; k++) {
        smooth->inputs[k] = value_of(sample, call->rest.items[k]);
        if (!smooth->inputs[k]) return false;
        if (value_is_constant(sample, smooth->inputs[k]))
            return call_fail(call, "%s is the same in every row", call->rest.items[k]->label);
    }
    return true;
}

static bool read_basis(const Sample *sample, Smooth *smooth) {
    static const char *const bases[] = {"tp", "cr", NULL};
    const FormulaCall *call = &smooth->call;
    const bool is_surface = smooth->n_inputs == 2 && !smooth->is_tensor;
    int basis = smooth->is_tensor;
    smooth->size = smooth->is_tensor ? MARGIN_SIZE : is_surface ? SURFACE_SIZE : CURVE_SIZE;
    if (!call_choice(call, "bs", bases, &basis) ||
        !call_whole(call, "k", 3 + is_surface, smooth->is_tensor ? MOST_MARGIN_SIZE : MOST_SIZE,
                    &smooth->size))
        return false;
    smooth->is_cubic = !strcmp(bases[basis], "cr");
    if (is_surface && smooth->is_cubic)
        return call_fail(call, "a cubic spline has one predictor. For two, write t2()");
    if (is_surface) return check_size(sample, smooth, smooth->inputs[0], smooth->inputs[1]);
    for (int k = 0; k < smooth->n_inputs; k++)
        if (!check_size(sample, smooth, smooth->inputs[k], NULL)) return false;
    return true;
}

static bool read_pieces(const Sample *sample, Smooth *smooth) {
    Arena *arena = sample->arena;
    const Node *by = call_argument(&smooth->call, "by");
    const char *stem = special_stem(&smooth->call);
    Factor *factor = NULL;
    if (by && !variable_of(sample, by, &factor, &smooth->by_number)) return false;
    if (by)
        stem =
            arena_printf(arena, "%s%s", stem, squeezed_stem_of(arena, (factor ? factor->source : by)->label));
    if (!factor) LIST_PUSH(arena, smooth->pieces, ((SmoothPiece){stem, smooth->by_number}));
    if (factor && factor->levels.count > MOST_LEVELS)
        return call_fail(&smooth->call, "by may have at most %d levels", MOST_LEVELS);
    for (int i = 0; factor && i < factor->levels.count; i++) {
        if (factor->levels.items[i].code < 0) continue;
        LIST_PUSH(
            arena, smooth->pieces,
            ((SmoothPiece){arena_printf(arena, "%s%s", stem, stem_of(arena, factor->levels.items[i].label)),
                           factor_indicator(sample, factor, i)}));
    }
    return true;
}

static bool read_smooth(const Sample *sample, const Node *node, Smooth *smooth) {
    *smooth = (Smooth){.is_tensor = node_is_call(node, "t2")};
    return call_match(sample->arena, sample->error, node, "..., k?, by?, bs?", &smooth->call) &&
           read_inputs(sample, smooth) && read_basis(sample, smooth) && read_pieces(sample, smooth);
}

/* As in mgcv, a smooth has a mean of 0, unless a number multiplies it. */
bool smooth_list_lines(const Linear *it, const Node *node, Predictors *lines) {
    const Sample *sample = it->sample;
    Arena *arena = sample->arena;
    Smooth smooth;
    if (!read_smooth(sample, node, &smooth)) return false;
    LIST(const Value *) straight = {0};
    for (int k = 0; k < smooth.n_inputs; k++)
        LIST_PUSH(arena, straight, value_standardised(sample, smooth.inputs[k]));
    if (smooth.is_tensor && smooth.n_inputs == 2) {
        const Value *product = value_operation(sample, straight.items[0], "*", straight.items[1]);
        LIST_PUSH(arena, straight, value_standardised(sample, product));
    }
    for (const SmoothPiece *piece = smooth.pieces.items; piece < smooth.pieces.items + smooth.pieces.count;
         piece++) {
        for (int k = 0; k < straight.count + !!smooth.by_number; k++) {
            const Value *value = k < straight.count ? straight.items[k] : smooth.by_number;
            if (piece->multiplier && k < straight.count)
                value = value_operation(sample, value, "*", piece->multiplier);
            const char *stem = arena_printf(arena, "%s_%d", piece->stem, k + 1);
            LIST_PUSH(arena, *lines,
                      ((Predictor){stem, node->label, stem, value, .is_of_smooth = true,
                                   .has_zero_mean = !piece->multiplier}));
        }
    }
    return true;
}

static const char *basis_text(Arena *arena, const Smooth *smooth, int input) {
    return arena_printf(arena, "%s_basis(%s, %d)", smooth->is_cubic ? "cubic" : "smooth",
                        smooth->inputs[input]->text, smooth->size);
}

/* A tensor product has three penalties: curved in both predictors, and curved in one but straight in the
 * other. */
static const char *penalised_text(const Sample *sample, const Smooth *smooth, int penalty, const char *sd) {
    Arena *arena = sample->arena;
    const int width = smooth->size - 2;
    if (smooth->n_inputs == 1)
        return smooth->is_cubic
                   ? arena_printf(arena, "penalised(%s, %s, %d)", basis_text(arena, smooth, 0), sd, width)
                   : arena_printf(arena, "smooth(%s, %s, %d)", smooth->inputs[0]->text, sd, smooth->size);
    if (!smooth->is_tensor)
        return arena_printf(arena, "smooth([%s, %s], %s, %d)", smooth->inputs[0]->text,
                            smooth->inputs[1]->text, sd, smooth->size);
    if (penalty == 0)
        return arena_printf(arena, "penalised(to_row_vector(%s' * %s), %s, %d)", basis_text(arena, smooth, 0),
                            basis_text(arena, smooth, 1), sd, width * width);
    const char *curved = basis_text(arena, smooth, penalty - 1);
    return arena_printf(arena, "penalised(append_col(%s,\n      %s * %s), %s, %d)", curved,
                        value_standardised(sample, smooth->inputs[2 - penalty])->text, curved, sd, 2 * width);
}

/* The curve's own sd has the width that a straight line's has, and brms's heavy tail. */
static bool add_piece(Linear *it, const Smooth *smooth, const SmoothPiece *piece) {
    Arena *arena = it->draft->arena;
    const char *width = arena_printf(arena, "%s / %g", linear_width(it), SMOOTH_ROW_LENGTH);
    if (smooth->by_number)
        width =
            arena_printf(arena, "%s / %s", width, value_spread(it->sample, smooth->by_number, false)->text);
    const int n_penalties = smooth->is_tensor && smooth->n_inputs == 2 ? 3 : 1;
    for (int penalty = 0; penalty < n_penalties; penalty++) {
        const PriorTarget target = {arena_printf(arena, "sds_%s%s_%d", it->prefix, piece->stem, penalty + 1),
                                    .class = linear_class(it, "sds")};
        const char *sd = draft_scale(it->draft, PART_SPECIALS, target,
                                     arena_printf(arena, "student_t(3, 0, %s) T[0, ]", width));
        if (!sd) return false;
        const char *term = penalised_text(it->sample, smooth, penalty, sd);
        if (piece->multiplier)
            linear_add(it, "%s * %s", value_text(arena, piece->multiplier, BINDS_PRODUCT), term);
        else
            linear_add(it, "%s", term);
    }
    return true;
}

bool linear_add_smooth(Linear *it, const Node *node) {
    Smooth smooth;
    if (!read_smooth(it->sample, node, &smooth)) return false;
    draft_paragraph(it->draft, PART_SPECIALS);
    draft_comment(it->draft, PART_SPECIALS, "%s: how far it bends from the straight part.", node->label);
    for (int i = 0; i < smooth.pieces.count; i++)
        if (!add_piece(it, &smooth, &smooth.pieces.items[i])) return false;
    return true;
}
