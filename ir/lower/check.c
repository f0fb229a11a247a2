/* Run-time checks and the messages that go with them, and with print and reject. */
#include "ir/lower/lowerer.h"
#include "support/unicode.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { MAX_QUOTED_BYTES = 72 };

const char *message_literal(Lowerer *l, const char *text) {
    char *escaped = ARENA_ARRAY(l->arena, char, 2 * strlen(text) + 1), *out = escaped;
    for (text = text_disarmed(l->arena, text); *text; text++) {
        if (*text == '{') *out++ = '{';
        *out++ = *text;
    }
    return escaped;
}

/* The start of a statement, on one line. */
static const char *quotation(Lowerer *l, Span span) {
    char text[MAX_QUOTED_BYTES + 8] = {0};
    int length = 0;
    for (int at = span.start; at < span.end; at++) {
        unsigned char byte = (unsigned char)span.source->text[at];
        bool is_continuation = (byte & 0xC0) == 0x80;
        if (length >= MAX_QUOTED_BYTES + (is_continuation ? 3 : 0))
            return arena_printf(l->arena, "%s...", text);
        if (!iscntrl(byte) && byte != ' ')
            text[length++] = (char)byte;
        else if (length && text[length - 1] != ' ')
            text[length++] = ' ';
    }
    if (length && text[length - 1] == ';') text[length - 1] = '\0';
    return arena_printf(l->arena, "%s", text);
}

void lower_set_statement(Lowerer *l, Span span) {
    if (!span_is_users(span)) return;
    l->statement = span;
    l->where = NULL;
}

static const char *where(Lowerer *l) {
    if (!l->statement.source) return "in the model";
    if (!l->where) {
        const Milestone *milestones = l->statement.source == l->model->source ? l->milestones : NULL;
        const char *location = span_location_from(l->arena, milestones, l->statement);
        l->where =
            message_literal(l, arena_printf(l->arena, "%s: in '%s'", location, quotation(l, l->statement)));
    }
    return l->where;
}

void check_that(Lowerer *l, Ir *condition, BmodStatus status, const char *format, Ir *const *values,
                int n_values) {
    if (l->omits_checks || ir_is_bool(condition, true)) return;
    IrList args = {0};
    LIST_PUSH(l->arena, args, condition);
    const char *place =
        l->model->is_fragment ? "" : arena_printf(l->arena, "%s%s: ", where(l), place_labels(l, &args));
    for (int i = 0; i < n_values; i++) LIST_PUSH(l->arena, args, values[i]);
    /* An empty format is followed by the message of whatever failed. */
    const char *origin = *format ? place_origin(l, &args) : "";
    Ir *check = ir_emit(&l->b, OP_CHECK, IR_VOID, args.items, args.count);
    check->integer = status;
    check->text = arena_printf(l->arena, "%s%s%s", place, format, origin);
}

static Ir *is_between(Lowerer *l, Ir *least, Ir *value, Ir *most) {
    Ir *is_above = ir_binary(&l->b, OP_LE, least, value);
    return ir_binary(&l->b, OP_AND, is_above, ir_binary(&l->b, OP_LE, value, most));
}

Ir *check_index(Lowerer *l, const Value *container, int dimension, Ir *index) {
    Ir *size = container->sizes[dimension];
    Ir *is_valid = is_between(l, int_constant(l, 1), index, size);
    if (!ir_is_bool(is_valid, true)) {
        const char *of =
            container->name ? arena_printf(l->arena, " of '%s'", message_literal(l, container->name)) : "";
        const char *format = arena_printf(l->arena, "index {}%s is outside 1 to {}", of);
        check_that(l, is_valid, BMOD_FAULT, format, (Ir *[]){index, size}, 2);
    }
    return ir_offset(&l->b, index, -1);
}

void check_same_sizes(Lowerer *l, Ir *const *sizes, Ir *const *others, int rank, const char *what) {
    for (int d = 0; d < rank; d++) {
        if (sizes[d] == others[d]) continue;
        const char *format = arena_printf(l->arena, "%s differ in size: {} and {}", what);
        check_that(l, ir_binary(&l->b, OP_EQ, sizes[d], others[d]), BMOD_FAULT, format,
                   (Ir *[]){sizes[d], others[d]}, 2);
    }
}

Ir *count_as_real(Lowerer *l, Ir *const *sizes, int rank) {
    Ir *count = ir_real(l->module, 1);
    for (int d = 0; d < rank; d++) count = ir_mul(&l->b, count, ir_convert(&l->b, sizes[d], IR_REAL));
    return count;
}

void check_count(Lowerer *l, Ir *const *sizes, int rank) {
    if (rank < 2) return;
    Ir *shown[] = {count_as_real(l, sizes, rank), ir_real(l->module, INT32_MAX)};
    check_that(l, ir_binary(&l->b, OP_LE, shown[0], shown[1]), BMOD_FAULT,
               "{} elements are too many; an array holds at most {}", shown, COUNT_OF(shown));
}

void check_term(Lowerer *l, Ir *term) {
    Ir *is_finite = ir_binary(&l->b, OP_LT, ir_unary(&l->b, OP_ABS, term), ir_real(l->module, INFINITY));
    check_that(l, is_finite, BMOD_REJECT, "the log density is {}", &term, 1);
}

/* Ints are computed in 64 bits, where sums of 32-bit values are exact. So only products, and sums that
 * are kept, need a check. */
Ir *check_int_range(Lowerer *l, Ir *value) {
    bool may_leave_range = value->op == OP_ADD || value->op == OP_SUB || value->op == OP_MUL ||
                           value->op == OP_NEG || value->op == OP_QUOT || value->op == OP_CONST;
    if (value->type != IR_INT || !may_leave_range) return value;
    Ir *fits = is_between(l, int_constant(l, INT32_MIN), value, int_constant(l, INT32_MAX));
    check_that(l, fits, BMOD_FAULT, "{} overflows an int; use a real", &value, 1);
    return value;
}

void message_append(Lowerer *l, const char *format, Ir *value) {
    Ir *args[] = {ir_text(l->module, format), value};
    ir_mark(ir_call_runtime(&l->b, "bmod_rt_append", IR_VOID, args, value ? 2 : 1), MARK_VARIADIC);
}

static void append_value(Lowerer *l, Value *value) {
    if (value->rank == 0 && value->kind == VALUE_PARTS) {
        for (int k = 0; k < value->n_operands; k++) {
            message_append(l, k ? "," : "(", NULL);
            append_value(l, value->operands[k]);
        }
        message_append(l, ")", NULL);
        return;
    }
    if (value->rank == 0) {
        message_append(l, "{}", value_as(l, value, IR_REAL));
        return;
    }
    message_append(l, "[", NULL);
    Ir *loop = ir_open_for(&l->b, value->sizes[0]);
    Ir *after_first = ir_open_if(&l->b, ir_convert(&l->b, loop, IR_BOOL));
    message_append(l, ",", NULL);
    ir_close(&l->b, after_first);
    append_value(l, value_part(l, value, &loop, 1));
    ir_close(&l->b, loop);
    message_append(l, "]", NULL);
}

static void append_all(Lowerer *l, const ExprList *parts) {
    for (int i = 0; i < parts->count; i++) {
        const Expr *part = l->merely_copied = parts->items[i];
        if (part->kind == EXPR_STRING)
            message_append(l, message_literal(l, part->text), NULL);
        else
            append_value(l, lower_expr(l, part));
    }
}

static bool has_container(const ExprList *parts) {
    for (int i = 0; i < parts->count; i++)
        if (type_rank(parts->items[i]->type) > 0 || type_has_parts(parts->items[i]->type)) return true;
    return false;
}

static void fail_with_scalars(Lowerer *l, BmodStatus status, const ExprList *parts) {
    const char *format = "";
    IrList values = {0};
    for (int i = 0; i < parts->count; i++) {
        const Expr *part = l->merely_copied = parts->items[i];
        const char *piece = part->kind == EXPR_STRING ? message_literal(l, part->text) : "[...]";
        if (type_is_scalar(part->type)) {
            piece = "{}";
            LIST_PUSH(l->arena, values, lower_scalar(l, part, element_type(part->type)));
        }
        format = arena_printf(l->arena, "%s%s", format, piece);
    }
    check_that(l, ir_bool(l->module, false), status, format, values.items, values.count);
}

void lower_message(Lowerer *l, const Stmt *stmt) {
    BmodStatus status = stmt->kind == STMT_FATAL ? BMOD_FAULT : BMOD_REJECT;
    if (stmt->kind == STMT_PRINT) {
        if (l->entry == ENTRY_EXPLAIN || l->entry == ENTRY_TRACE) return;
        append_all(l, &stmt->args);
        ir_call_runtime(&l->b, "bmod_rt_print", IR_VOID, NULL, 0);
    } else if (!has_container(&stmt->args) || l->entry == ENTRY_LOG_DENSITY || l->omits_checks) {
        fail_with_scalars(l, status, &stmt->args);
    } else {
        append_all(l, &stmt->args);
        check_that(l, ir_bool(l->module, false), status, "", NULL, 0);
    }
}
