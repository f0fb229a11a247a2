#include "sema/questions/terms.h"

#include <string.h>

bool refuse_at(Span span, BmodError *error, const char *format, ...) {
    enum { SHOWN = 60 };
    char reason[sizeof error->text];
    va_list args;
    va_start(args, format);
    vsnprintf(reason, sizeof reason, format, args);
    va_end(args);
    const char *text = span.source->text + span.start;
    int length = (int)strcspn(text, "\r\n");
    if (length > span.end - span.start) length = span.end - span.start;
    const bool is_cut = length > SHOWN || length < span.end - span.start;
    if (length > SHOWN) length = SHOWN;
    while ((text[length] & 0xc0) == 0x80) length--;
    return bmod_fail(error, "line %d of the model, `%.*s%s`: %s", span_position(span).line, length, text,
                     is_cut ? "..." : "", reason);
}
