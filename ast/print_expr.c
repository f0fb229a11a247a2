#include "ast/comparisons.h"
#include "ast/names.h"
#include "ast/print.h"
#include "support/number.h"

#include <ctype.h>
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef enum {
    LEVEL_TERNARY,
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_EQUALITY,
    LEVEL_ORDER,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_LEFT_DIVISION,
    LEVEL_PREFIX,
    LEVEL_POWER,
    LEVEL_POSTFIX,
} Level;

static Level level_of(const Expr *expr) {
    static const Level levels[] = {
        [OPERATOR_NONE] = LEVEL_POSTFIX,
        [OPERATOR_OR] = LEVEL_OR,
        [OPERATOR_AND] = LEVEL_AND,
        [OPERATOR_EQ] = LEVEL_EQUALITY,
        [OPERATOR_NE] = LEVEL_EQUALITY,
        [OPERATOR_LT] = LEVEL_ORDER,
        [OPERATOR_LE] = LEVEL_ORDER,
        [OPERATOR_GT] = LEVEL_ORDER,
        [OPERATOR_GE] = LEVEL_ORDER,
        [OPERATOR_ADD] = LEVEL_SUM,
        [OPERATOR_SUB] = LEVEL_SUM,
        [OPERATOR_MUL] = LEVEL_PRODUCT,
        [OPERATOR_DIV] = LEVEL_PRODUCT,
        [OPERATOR_MOD] = LEVEL_PRODUCT,
        [OPERATOR_ELT_MUL] = LEVEL_PRODUCT,
        [OPERATOR_ELT_DIV] = LEVEL_PRODUCT,
        [OPERATOR_INT_DIV] = LEVEL_LEFT_DIVISION,
        [OPERATOR_LEFT_DIV] = LEVEL_LEFT_DIVISION,
        [OPERATOR_POW] = LEVEL_POWER,
        [OPERATOR_ELT_POW] = LEVEL_POWER,
        [OPERATOR_NOT] = LEVEL_PREFIX,
        [OPERATOR_NEGATE] = LEVEL_PREFIX,
        [OPERATOR_PLUS] = LEVEL_PREFIX,
        [OPERATOR_TRANSPOSE] = LEVEL_POSTFIX,
    };
    if (expr->kind == EXPR_TERNARY) return LEVEL_TERNARY;
    return expr->int_value < 0 || expr->real_value < 0 ? LEVEL_PREFIX : levels[expr->op];
}

/* In parentheses if it binds less tightly than `least`. */
static void print_operand(const Expr *expr, int least, FILE *out) {
    bool is_loose = expr && (int)level_of(expr) < least;
    if (is_loose) fputc('(', out);
    ast_print_expr(expr, out);
    if (is_loose) fputc(')', out);
}

void ast_print_name(const char *name, FILE *out) {
    if (name_is_plain(name)) {
        fputs(name, out);
        return;
    }
    fputc('`', out);
    for (const char *at = name; *at; at++) fprintf(out, *at == '`' ? "`%c" : "%c", *at);
    fputc('`', out);
}

/* Text that plain quotes cannot hold is written e"...", with JSON's escapes. */
static void print_string(const char *text, FILE *out) {
    bool is_plain = true;
    for (const char *at = text; *at; at++) is_plain &= *at != '"' && !iscntrl((unsigned char)*at);
    json_t *json = is_plain ? NULL : json_string(text);
    if (!json) {
        fprintf(out, "\"%s\"", text);
        return;
    }
    fputc('e', out);
    json_dumpf(json, out, JSON_ENCODE_ANY);
    json_decref(json);
}

void ast_print_list(ExprList list, int first, int end, FILE *out) {
    for (int i = first; i < end; i++) {
        if (i > first) fputs(", ", out);
        ast_print_expr(list.items[i], out);
    }
}

void ast_print_bound(const Expr *bound, FILE *out) { print_operand(bound, LEVEL_SUM, out); }

static void print_real(double value, FILE *out) {
    if (!isfinite(value)) {
        fputs(isnan(value) ? "not_a_number()"
              : value > 0  ? "positive_infinity()"
                           : "negative_infinity()",
              out);
        return;
    }
    char text[NUMBER_TEXT_MAX + 1];
    *number_format(text, value) = '\0';
    fprintf(out, strpbrk(text, ".e") ? "%s" : "%s.0", text);
}

static void print_enclosed(const Expr *expr, int first, const char *brackets, FILE *out) {
    fputc(brackets[0], out);
    if (expr->kind == EXPR_CALL && expr->args.count > 1 && suffix_has_variate(name_suffix(expr->text))) {
        ast_print_expr(expr->args.items[first++], out);
        fputs(" | ", out);
    }
    ast_print_list(expr->args, first, expr->args.count, out);
    fputc(brackets[1], out);
}

static void print_operation(const Expr *expr, FILE *out) {
    Expr *const *args = expr->args.items;
    int level = (int)level_of(expr);
    if (expr->kind == EXPR_BINARY) {
        bool groups_right = level == LEVEL_POWER;
        /* Without parentheses, the short form would read a chain, or the negation of the whole. */
        const int least = args[0]->op == OPERATOR_NOT ? LEVEL_POWER : level + 1;
        print_operand(args[0], operator_compares(expr->op) ? least : level + groups_right, out);
        fprintf(out, " %s ", operator_name(expr->op));
        print_operand(args[1], level + !groups_right, out);
        return;
    }
    if (level == LEVEL_PREFIX) fputs(operator_name(expr->op), out);
    print_operand(args[0], level, out);
    if (level == LEVEL_POSTFIX) fputs(operator_name(expr->op), out);
}

void ast_print_expr(const Expr *expr, FILE *out) {
    if (!expr) return;
    Expr *const *args = expr->args.items;
    switch (expr->kind) {
    case EXPR_INT: fprintf(out, "%" PRId64, expr->int_value); break;
    case EXPR_REAL: print_real(expr->real_value, out); break;
    case EXPR_STRING: print_string(expr->text, out); break;
    case EXPR_NAME: ast_print_name(expr->text, out); break;
    case EXPR_UNARY:
    case EXPR_BINARY: print_operation(expr, out); break;
    case EXPR_ARRAY: print_enclosed(expr, 0, "{}", out); break;
    case EXPR_ROW: print_enclosed(expr, 0, "[]", out); break;
    case EXPR_TUPLE:
        fputc('(', out);
        ast_print_list(expr->args, 0, expr->args.count, out);
        fputs(expr->args.count == 1 ? ",)" : ")", out);
        break;
    case EXPR_MEMBER:
        print_operand(args[0], LEVEL_POSTFIX, out);
        fprintf(out, ".%" PRId64, expr->int_value);
        break;
    case EXPR_CALL:
        ast_print_name(expr->text, out);
        print_enclosed(expr, 0, "()", out);
        break;
    case EXPR_INDEX:
        print_operand(args[0], LEVEL_POSTFIX, out);
        print_enclosed(expr, 1, "[]", out);
        break;
    case EXPR_RANGE:
        print_operand(args[0], LEVEL_OR, out);
        fputc(':', out);
        print_operand(args[1], LEVEL_OR, out);
        break;
    case EXPR_TERNARY:
        print_operand(args[0], LEVEL_OR, out);
        fputs(" ? ", out);
        print_operand(args[1], LEVEL_OR, out);
        fputs(" : ", out);
        ast_print_expr(args[2], out);
        break;
    }
}

const char *ast_expr_text(Arena *arena, const Expr *expr) {
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    if (!out) return "";
    ast_print_expr(expr, out);
    fclose(out);
    const char *copy = arena_strndup(arena, text, length);
    free(text);
    return copy;
}
