/* The messages of compiled models: their failures, and what they print. */
#include "runtime/data/origins.h"
#include "runtime/instance.h"
#include "support/number.h"
#include "support/terminal.h"

#include <string.h>

static void append_bytes(BmodEvaluator *evaluator, const char *bytes, size_t length) {
    if (!length) return;
    size_t needed = evaluator->message_length + length;
    if (needed > evaluator->message_capacity) {
        evaluator->message_capacity = 2 * needed;
        evaluator->message = bmod_resize(evaluator->message, (int64_t)evaluator->message_capacity, 1);
    }
    memcpy(evaluator->message + evaluator->message_length, bytes, length);
    evaluator->message_length = needed;
}

int64_t bmod_fault(BmodContext *context, const BmodError *error) {
    append_bytes(bmod_evaluator_of(context), error->text, strlen(error->text));
    return BMOD_FAULT;
}

static void append_formatted(BmodEvaluator *evaluator, const char *format, va_list args) {
    while (*format) {
        size_t plain = strcspn(format, "{");
        append_bytes(evaluator, format, plain);
        format += plain;
        if (!*format) return;
        if (bmod_is_directive_sign(format[1])) {
            Arena *arena = arena_new();
            const char *text =
                bmod_data_directive(arena, evaluator->instance->data, &format, va_arg(args, double));
            append_bytes(evaluator, text, strlen(text));
            arena_free(arena);
            continue;
        }
        if (format[1] == '}') {
            char text[NUMBER_TEXT_MAX];
            append_bytes(evaluator, text, (size_t)(number_format(text, va_arg(args, double)) - text));
        } else {
            append_bytes(evaluator, "{", 1);
        }
        format += format[1] == '}' || format[1] == '{' ? 2 : 1;
    }
}

void bmod_rt_append(BmodContext *context, const char *format, ...) {
    va_list args;
    va_start(args, format);
    append_formatted(bmod_evaluator_of(context), format, args);
    va_end(args);
}

void bmod_rt_fail(BmodContext *context, const char *format, ...) {
    BmodEvaluator *evaluator = bmod_evaluator_of(context);
    BmodError earlier;
    size_t length =
        evaluator->message_length < sizeof earlier.text ? evaluator->message_length : sizeof earlier.text;
    if (length) memcpy(earlier.text, evaluator->message, length);
    evaluator->message_length = 0;
    va_list args;
    va_start(args, format);
    append_formatted(evaluator, format, args);
    va_end(args);
    append_bytes(evaluator, earlier.text, length);
}

void bmod_rt_print(BmodContext *context) {
    BmodEvaluator *evaluator = bmod_evaluator_of(context);
    append_bytes(evaluator, "\n", 1);
    void (*const print)(const char *, size_t) = bmod_printer;
    if (print && !evaluator->muted) print(evaluator->message, evaluator->message_length);
    evaluator->message_length = 0;
}
