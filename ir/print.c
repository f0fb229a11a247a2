#include "ir/ir.h"
#include "support/number.h"

#include <inttypes.h>

static void print_quoted(const char *text, FILE *out) {
    fputc('"', out);
    for (; *text; text++) fputc((unsigned char)*text < ' ' ? ' ' : *text, out);
    fputc('"', out);
}

static void print_value(const Ir *value, FILE *out) {
    char text[NUMBER_TEXT_MAX];
    if (value->op != OP_CONST) {
        fprintf(out, "%%%s%s%d", value->name ? value->name : "", value->name ? "." : "", value->id);
        return;
    }
    switch (value->type) {
    case IR_VOID: fputs("undefined", out); break;
    case IR_BOOL: fputs(value->integer ? "true" : "false", out); break;
    case IR_INT: fprintf(out, "%" PRId64, value->integer); break;
    case IR_REAL: fwrite(text, 1, (size_t)(number_format(text, value->real) - text), out); break;
    case IR_TEXT: print_quoted(value->text, out); break;
    }
}

static void print_block(const IrBlock *block, int depth, FILE *out);

static void print_instruction(const Ir *instruction, int depth, FILE *out) {
    static const char *const type_names[] = {"void", "bool", "int", "real", "text"};
    fprintf(out, "%*s", 2 * depth, "");
    if (instruction->type != IR_VOID) {
        print_value(instruction, out);
        fprintf(out, ": %s%s = ", type_names[instruction->type], instruction->is_vector ? " lanes" : "");
    }
    fputs(ir_ops[instruction->op].spelling, out);
    if (instruction->integer) fprintf(out, " #%" PRId64, instruction->integer);
    if (instruction->text) {
        fputc(' ', out);
        print_quoted(instruction->text, out);
    }
    for (int i = 0; i < instruction->n_args; i++) {
        fputs(i ? ", " : " ", out);
        print_value(instruction->args[i], out);
    }
    for (IrMark mark = 0; mark < MARK_COUNT; mark++)
        if (ir_has_mark(instruction, mark)) fprintf(out, " [%s]", ir_marks[mark].spelling);
    if (instruction->body) print_block(instruction->body, depth, out);
    if (instruction->otherwise && instruction->otherwise->first) {
        fputs(" else", out);
        print_block(instruction->otherwise, depth, out);
    }
    fputc('\n', out);
}

static void print_block(const IrBlock *block, int depth, FILE *out) {
    fputs(" {\n", out);
    IR_EACH (instruction, block) print_instruction(instruction, depth + 1, out);
    fprintf(out, "%*s}", 2 * depth, "");
}

void ir_print(const IrModule *module, FILE *out) {
    for (int i = 0; i < module->functions.count; i++) {
        fprintf(out, "function %s", module->functions.items[i].name);
        print_block(module->functions.items[i].body, 0, out);
        fputs("\n\n", out);
    }
}
