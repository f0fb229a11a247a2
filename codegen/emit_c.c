#include "codegen/emit_c.h"

#include "abi/model.h"
#include "codegen/codegen.h"
#include "support/number.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MAX_NAME_BYTES = 32, MAX_NESTED_OPERATIONS = 6 };

typedef struct {
    const IrModule *module;
    FILE *out;
    int depth;
    int *n_uses;  /* by id; a use from an inner block counts twice */
    int *nesting; /* by id: operations in a value that is written where it is used, or 0 */
} Emitter;

static void put(const Emitter *e, const char *text) { fputs(text, e->out); }

static void start_line(const Emitter *e) { fprintf(e->out, "%*s", 4 * e->depth, ""); }

/* Octal escapes, since they cannot run into what follows; '?' is escaped against trigraphs. */
static void put_string(const Emitter *e, const char *text) {
    put(e, text ? "\"" : "0");
    for (const char *at = text; at && *at; at++) {
        unsigned char byte = (unsigned char)*at;
        if (byte == '\n')
            put(e, at[1] ? "\\n\"\n    \"" : "\\n");
        else if (byte == '"' || byte == '\\' || byte == '?')
            fprintf(e->out, "\\%c", byte);
        else
            fprintf(e->out, byte < ' ' || byte > '~' ? "\\%03o" : "%c", byte);
    }
    if (text) put(e, "\"");
}

static void put_real(const Emitter *e, double value) {
    char text[NUMBER_TEXT_MAX + 1] = {0};
    *number_format(text, value) = '\0';
    if (isnan(value))
        put(e, "NAN");
    else if (isinf(value))
        put(e, value < 0 ? "(-INFINITY)" : "INFINITY");
    else
        fprintf(e->out, signbit(value) ? "(%s%s)" : "%s%s", text, strpbrk(text, ".e") ? "" : ".0");
}

static const char *type_name(IrType type, bool is_vector) {
    if (is_vector) return type == IR_REAL ? "reals" : "ints";
    static const char *const names[] = {"void", "int", "Int", "double", "const char *"};
    return names[type];
}

static void put_name(const Emitter *e, const Ir *value) {
    const char *name = value->name;
    if (!name || !isalpha((unsigned char)name[0])) name = ir_is_loop(value) ? "i" : "v";
    for (int i = 0; name[i] && i < MAX_NAME_BYTES; i++)
        fputc(isascii(name[i]) && isalnum(name[i]) ? name[i] : '_', e->out);
    fprintf(e->out, "_%d", value->id);
}

static void put_operation(const Emitter *e, const Ir *it);

static void put_value(const Emitter *e, const Ir *value) {
    if (e->nesting[value->id]) {
        put(e, "(");
        put_operation(e, value);
        put(e, ")");
    } else if (value->op != OP_CONST) {
        put_name(e, value);
    } else if (value->type == IR_REAL) {
        put_real(e, value->real);
    } else if (value->type == IR_TEXT) {
        put_string(e, value->text);
    } else {
        bool is_plain = value->integer >= 0 && value->integer <= INT32_MAX;
        fprintf(e->out, is_plain ? "%" PRId64 : "(Int)%#" PRIx64 "u", value->integer);
    }
}

/* In a pattern, $0, $1 and $2 are the operands and $T is the instruction's type. */
static void put_pattern(const Emitter *e, const char *pattern, const Ir *it) {
    for (; *pattern; pattern += *pattern == '$' ? 2 : 1) {
        if (*pattern != '$')
            fputc(*pattern, e->out);
        else if (pattern[1] == 'T')
            put(e, type_name(it->type, it->is_vector));
        else
            put_value(e, it->args[pattern[1] - '0']);
    }
}

/* For scalars, and for vectors where that differs. */
static const char *const patterns[OP_COUNT][2] = {
    [OP_ADD] = {"$0 + $1"},
    [OP_SUB] = {"$0 - $1"},
    [OP_MUL] = {"$0 * $1"},
    [OP_DIV] = {"$0 / $1"},
    [OP_NEG] = {"-$0"},
    [OP_ABS] = {"__builtin_fabs($0)", "(reals)((ints)$0 & 0x7fffffffffffffff)"},
    [OP_SQRT] = {"__builtin_sqrt($0)", "square_roots($0)"},
    [OP_QUOT] = {"$0 / $1"},
    [OP_REM] = {"$0 % $1"},
    [OP_SHL] = {"(Int)((unsigned long long)$0 << $1)", "(ints)((bits)$0 << (bits)$1)"},
    [OP_SHR] = {"(Int)((unsigned long long)$0 >> $1)", "(ints)((bits)$0 >> (bits)$1)"},
    [OP_LT] = {"$0 < $1", "(ints)($0 < $1)"},
    [OP_LE] = {"$0 <= $1", "(ints)($0 <= $1)"},
    [OP_EQ] = {"$0 == $1", "(ints)($0 == $1)"},
    [OP_NE] = {"$0 != $1", "(ints)($0 != $1)"},
    [OP_AND] = {"$0 & $1"},
    [OP_OR] = {"$0 | $1"},
    [OP_NOT] = {"!$0", "~$0"},
    [OP_SELECT] = {"$0 ? ($T)$1 : $2", "($T)choose($0, (ints)$1, (ints)$2)"},
    [OP_TO_REAL] = {"(double)$0", "__builtin_convertvector($0, reals)"},
    [OP_TO_INT] = {"(Int)$0", "__builtin_convertvector($0, ints)"},
    [OP_TO_BITS] = {"(Slot){.real = $0}.integer", "(ints)$0"},
    [OP_FROM_BITS] = {"(Slot){.integer = $0}.real", "(reals)$0"},
    [OP_SPLAT] = {"SPLAT($T, $0)"},
    [OP_IOTA] = {"IOTA"},
    [OP_EXTRACT] = {"$0[$1]"},
    [OP_INSERT] = {"INSERT($T, $0, $1, $2)"},
    [OP_SUM] = {"SUM($0)"},
    [OP_GREATEST] = {"greatest($0)"},
    [OP_ANY] = {"ANY($0)"},
    [OP_VIEW] = {"$0 + $1"},
};

static void put_call(const Emitter *e, const Ir *call) {
    fprintf(e->out, "%s(%s", call->text, call->op == OP_RUNTIME ? "context" : "");
    for (int i = 0; i < call->n_args; i++) {
        if (i || call->op == OP_RUNTIME) put(e, ", ");
        if (ir_is_cell(call->args[i])) put(e, "&");
        put_value(e, call->args[i]);
    }
    put(e, ")");
}

static void put_element(const Emitter *e, const Ir *access, const Ir *value) {
    bool is_indexed = ir_index_count(access) > 0;
    if (ir_is_cell(access->args[0]))
        put_pattern(e, "$0", access);
    else if (!value->is_vector)
        put_pattern(e, is_indexed ? "$0[$1]" : "*$0", access);
    else
        put_pattern(e, value->type == IR_REAL ? "*(reals *)($0 + $1)" : "*(ints *)($0 + $1)", access);
}

/* The slot that a SAVE or a RESTORE names, as a place for `value`. */
static void put_slot(const Emitter *e, const Ir *it, const Ir *value) {
    int frame = it->op == OP_SAVE;
    if (value->is_vector) fprintf(e->out, "*(%s *)&", type_name(value->type, true));
    if (it->n_args > frame)
        put_pattern(e, frame ? "((Slot *)$1)" : "((Slot *)$0)", it);
    else
        put(e, "state");
    const char *field = value->type == IR_REAL ? "real" : "integer";
    fprintf(e->out, "[%" PRId64 "].%s", it->integer, ir_is_buffer(value) ? "pointer" : field);
}

static void put_piece(const Emitter *e, const Ir *call) {
    const char *name = e->module->functions.items[call->integer].name;
    if (call->text)
        fprintf(e->out, "TRY(%s(context, %s, ", call->text, name);
    else
        fprintf(e->out, "TRY(%s(context, ", name);
    put_pattern(e, call->text ? "$0));" : "$0, 0, 0));", call);
}

static void put_operation(const Emitter *e, const Ir *it) {
    static const char *const arguments[] = {"(double *)in", "out", "out2"};
    switch (it->op) {
    case OP_EXTERN:
    case OP_RUNTIME: put_call(e, it); break;
    case OP_LOAD:
        if (ir_has_mark(it, MARK_PREFETCHED)) put_pattern(e, "(PREFETCH($0 + $1), ", it);
        put_element(e, it, it);
        if (ir_has_mark(it, MARK_PREFETCHED)) put(e, ")");
        break;
    case OP_ALLOC: put_pattern(e, it->args[0]->type == IR_VOID ? "{0}" : "$0", it); break;
    case OP_ARGUMENT: put(e, arguments[it->integer]); break;
    case OP_WORKSPACE: fprintf(e->out, "buffers[%" PRId64 "].elements", it->integer); break;
    case OP_RESTORE_BUFFER:
    case OP_RESTORE: put_slot(e, it, it); break;
    default: {
        bool is_mask = it->op == OP_SPLAT && it->type == IR_BOOL,
             is_flag = it->op == OP_EXTRACT && it->type == IR_BOOL;
        const char *pattern = patterns[it->op][it->is_vector && patterns[it->op][1]];
        put_pattern(e, is_mask ? "SPLAT(ints, -(Int)$0)" : (is_flag ? "$0[$1] != 0" : pattern), it);
    }
    }
}

static void put_block(Emitter *e, const IrBlock *block);

static void put_loop(Emitter *e, const Ir *loop) {
    const Ir shown = {.args = (Ir *[]){(Ir *)loop, loop->args[0]}};
    if (loop->op == OP_WHILE)
        put_pattern(e, "for (Int $0 = 0; $0 == 0 || $1; $0++) ", &shown);
    else
        put_pattern(e,
                    ir_has_mark(loop, MARK_REVERSED) ? "for (Int $0 = $1 - 1; $0 >= 0; $0--) "
                                                     : "for (Int $0 = 0; $0 < $1; $0++) ",
                    &shown);
    put_block(e, loop->body);
}

static void put_check(const Emitter *e, const Ir *check) {
    put_pattern(e, "if (UNLIKELY(!$0)) return ", check);
    if (check->text) {
        put(e, "bmod_rt_fail(context, ");
        put_string(e, check->text);
        for (int i = 1; i < check->n_args; i++) {
            put(e, ", (double)");
            put_value(e, check->args[i]);
        }
        put(e, "), ");
    }
    put(e, check->integer == BMOD_REJECT ? "REJECT;" : "FAULT;");
}

static void put_definition(const Emitter *e, const Ir *it) {
    if (it->type != IR_VOID) {
        bool is_pointer = ir_is_buffer(it) && !ir_is_cell(it) && it->op != OP_LOCAL;
        fprintf(e->out, "%s %s", type_name(it->type, it->is_vector), is_pointer ? "*" : "");
        put_name(e, it);
    }
    if (it->op == OP_LOCAL) {
        fprintf(e->out, "[%" PRId64 "] __attribute__((aligned(64)));", it->integer);
        return;
    }
    if (it->type != IR_VOID) put(e, " = ");
    put_operation(e, it);
    put(e, ";");
}

static void put_statement(Emitter *e, const Ir *it) {
    switch (it->op) {
    case OP_FOR:
    case OP_WHILE: put_loop(e, it); break;
    case OP_IF:
        put_pattern(e, ir_has_mark(it, MARK_RARE) ? "if (UNLIKELY($0)) " : "if ($0) ", it);
        put_block(e, it->body);
        if (it->otherwise->first) put(e, " else ");
        if (it->otherwise->first) put_block(e, it->otherwise);
        break;
    case OP_STORE:
    case OP_ACCUM:
        put_element(e, it, ir_stored_value(it));
        put(e, it->op == OP_STORE ? " = " : " += ");
        put_value(e, ir_stored_value(it));
        put(e, ";");
        break;
    case OP_CHECK: put_check(e, it); break;
    case OP_RESERVE:
        fprintf(e->out, "RESERVE(%" PRId64, it->integer);
        put_pattern(e, ", $0);", it);
        break;
    case OP_SAVE:
        put_slot(e, it, it->args[0]);
        put_pattern(e, " = $0;", it);
        break;
    case OP_PIECE: put_piece(e, it); break;
    default: put_definition(e, it);
    }
}

/* Cheap arithmetic that is used once is written where it is used. Its operands never change. */
static bool is_nested(Emitter *e, const Ir *it) {
    int size = 1;
    for (int i = 0; i < it->n_args; i++) size += e->nesting[it->args[i]->id];
    bool is_cheap = ir_class(it) == CLASS_PURE && it->op != OP_EXTERN;
    e->nesting[it->id] = is_cheap && e->n_uses[it->id] == 1 && size <= MAX_NESTED_OPERATIONS ? size : 0;
    return e->nesting[it->id];
}

static void put_statements(Emitter *e, const IrBlock *block) {
    e->depth++;
    IR_EACH (it, block) {
        if (is_nested(e, it)) continue;
        start_line(e);
        put_statement(e, it);
        put(e, "\n");
    }
    e->depth--;
}

static void put_block(Emitter *e, const IrBlock *block) {
    put(e, "{\n");
    put_statements(e, block);
    start_line(e);
    put(e, "}");
}

static void put_prototype(const Emitter *e, const Ir *call) {
    fprintf(e->out, "%s %s(%s", type_name(call->type, false), call->text,
            call->op == OP_RUNTIME ? "Context *" : "");
    for (int i = 0; i < (ir_has_mark(call, MARK_VARIADIC) ? 1 : call->n_args); i++)
        fprintf(e->out, "%s%s%s", i || call->op == OP_RUNTIME ? ", " : "",
                type_name(call->args[i]->type, false), ir_is_buffer(call->args[i]) ? " *" : "");
    if (ir_has_mark(call, MARK_VARIADIC)) put(e, ", ...");
    put(e, call->op == OP_EXTERN ? ") __attribute__((const));\n" : ");\n");
}

/* Counts uses, and declares each callee once. */
static void survey(Emitter *e) {
    LIST(const char *) declared = {0};
    for (int f = 0; f < e->module->functions.count; f++) {
        IR_WALK_BLOCK (it, e->module->functions.items[f].body) {
            for (int i = 0; i < it->n_args; i++)
                e->n_uses[it->args[i]->id] += it->args[i]->block == it->block && !ir_is_loop(it) ? 1 : 2;
            if (it->op != OP_EXTERN && it->op != OP_RUNTIME) continue;
            int known = 0;
            while (known < declared.count && strcmp(declared.items[known], it->text) != 0) known++;
            if (known < declared.count) continue;
            LIST_PUSH(e->module->arena, declared, it->text);
            put_prototype(e, it);
        }
    }
}

static void put_function(Emitter *e, int number) {
    const IrFunction *function = &e->module->functions.items[number];
    bool is_hot = ir_is_hot(function->whole);
    fprintf(e->out,
            "\n__attribute__((noinline%s))\nstatic Int %s(Context *context, const double *in, double *out, "
            "double *out2) {\n"
            "    Slot *state = context->state;\n"
            "    Buffer *buffers = context->buffers;\n",
            is_hot ? "" : ", cold", function->name);
    put_statements(e, function->body);
    put(e, "    return OK;\n}\n");
}

static void put_model(const Emitter *e, const Target *target) {
    const IrModule *module = e->module;
    put(e, "\nstatic Entry *const auxiliaries[] = {");
    for (int i = ENTRY_COUNT; i < module->functions.count - module->n_pieces; i++)
        fprintf(e->out, "%s, ", module->functions.items[i].name);
    put(e, "0};\n");
    const char *next = module->next_version ? codegen_model_symbol(module->arena, module->next_version) : "0";
    if (module->next_version) fprintf(e->out, "extern const char %s[];\n", next);
    fprintf(e->out,
            "\nconst struct {\n    const char *source_name, *source, *schema;\n    Int n_slots, n_buffers;\n"
            "    Entry *entries[%d], *const *auxiliaries;\n    Int extensions;\n"
            "    const char *assumptions;\n    const void *next_version;\n} %s = {\n",
            ENTRY_COUNT, codegen_model_symbol(module->arena, module));
    const char *texts[] = {module->source_name, module->source, module->schema};
    for (int i = 0; i < COUNT_OF(texts); i++) {
        put(e, "    ");
        put_string(e, texts[i]);
        put(e, ",\n");
    }
    fprintf(e->out, "    %" PRId64 ", %" PRId64 ", {", module->n_slots, module->n_buffers);
    for (int i = 0; i < ENTRY_COUNT; i++)
        fprintf(e->out, "%s%s", i ? ", " : "", module->functions.items[i].name);
    fprintf(e->out, "}, auxiliaries, %#" PRIx64 ", ", target->extensions);
    put_string(e, module->assumptions ? module->assumptions : "");
    fprintf(e->out, ", %s};\n", next);
}

void emit_c(const IrModule *module, const Target *target, FILE *out) {
    Emitter e = {module, out, 0, ARENA_ARRAY(module->arena, int, module->n_ids + 1),
                 ARENA_ARRAY(module->arena, int, module->n_ids + 1)};
    emit_c_prelude(module->lanes, target, out);
    survey(&e);
    for (int i = module->functions.count - module->n_pieces; i < module->functions.count; i++)
        fprintf(out, "static Entry %s;\n", module->functions.items[i].name);
    for (int i = 0; i < module->functions.count; i++) put_function(&e, i);
    put_model(&e, target);
}
