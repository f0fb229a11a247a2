#include "runtime/terminal.h"

#include "runtime/options.h"
#include "support/colour.h"
#include "support/unicode.h"

#include <csv.h>
#include <errno.h>
#include <math.h>
#include <string.h>
#include <utf8proc.h>

static void print_safely(FILE *out, const char *text, const char *allowed) {
    const unsigned char *start = (const unsigned char *)text, *at = start;
    for (; *at; at++) {
        bool is_c1 = at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0;
        if (!is_c1 && ((*at >= ' ' && *at != 0x7f) || strchr(allowed, *at))) continue;
        fprintf(out, "%.*s?", (int)(at - start), (const char *)start);
        at += is_c1;
        start = at + 1;
    }
    fputs((const char *)start, out);
}

void bmod_print_text(FILE *out, const char *text) { print_safely(out, text, ""); }

void bmod_print_lines(FILE *out, const char *text) { print_safely(out, text, "\n\t"); }

int bmod_text_width(const char *text) {
    int width = 0;
    for (const char *end = strchr(text, 0); text < end;) {
        const int32_t character = text_next_character(&text, end);
        width += character < 0xa0 ? 1 : utf8proc_charwidth(character);
    }
    return width;
}

static void print_message(const char *kind, const char *colour, const char *text) {
    if (shows_colour(stderr))
        fprintf(stderr, "\033[1;%sm%s:\033[0m ", colour, kind);
    else
        fprintf(stderr, "%s: ", kind);
    bmod_print_lines(stderr, text);
    fputc('\n', stderr);
}

int bmod_print_error(const BmodError *error) {
    print_message("error", "31", error->text);
    return BMOD_EXIT_FAULT;
}

void bmod_print_warning(const char *text) { print_message("warning", "33", text); }

void bmod_print_csv_field(FILE *out, const char *text) {
    if (strpbrk(text, ",\"\r\n"))
        csv_fwrite(out, text, strlen(text));
    else
        fputs(text, out);
}

json_t *bmod_json_number(double value) { return isfinite(value) ? json_real(value) : json_null(); }

void bmod_print_json(json_t *value) {
    json_dumpf(value, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(value);
}

int bmod_finish_output(int status) {
    if (fflush(stdout) == 0 && !ferror(stdout)) return status;
    BmodError error;
    bmod_fail(&error, "cannot write to standard output: %s", strerror(errno));
    return bmod_print_error(&error);
}
