#include "support/terminal.h"

#include "support/colour.h"
#include "support/spreadsheet.h"
#include "support/unicode.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio_ext.h>
#include <string.h>
#include <unistd.h>
#include <utf8proc.h>

void bmod_print_text(FILE *out, const char *text) {
    text_print_disarmed(out, text, strchr(text, 0), DISARM_LAYOUT);
}

void bmod_print_lines(FILE *out, const char *text) {
    text_print_disarmed(out, text, strchr(text, 0), DISARM_CONTROLS);
}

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
    /* Where a spreadsheet splits at semicolons or tabs, a bare one would begin a cell with no guard. */
    const bool is_quoted = strpbrk(text, ",\"\r\n;\t");
    if (is_quoted) fputc('"', out);
    if (spreadsheet_needs_guard(text, strlen(text))) fputc('\'', out);
    for (; *text; text++) {
        if (*text == '"') fputc('"', out);
        fputc(*text, out);
    }
    if (is_quoted) fputc('"', out);
}

json_t *bmod_json_number(double value) { return isfinite(value) ? json_real(value) : json_null(); }

void bmod_print_json(json_t *value) {
    json_dumpf(value, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(value);
}

void (*_Atomic bmod_printer)(const char *text, size_t length);

void bmod_print_to_stderr(const char *text, size_t length) { fwrite(text, 1, length, stderr); }

void bmod_prepare_output(void) {
    bmod_printer = bmod_print_to_stderr;
    signal(SIGXFSZ, SIG_IGN);
    /* A file that took the number of a closed stream would get all that is printed there. */
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
}

int bmod_finish_output(int status) {
    const int cause = fflush(stdout) ? errno : 0;
    if (!ferror(stdout)) return status;
    __fpurge(stdout);
    clearerr(stdout);
    BmodError error;
    bmod_fail(&error, "cannot write to standard output%s%s", cause ? ": " : "", cause ? strerror(cause) : "");
    return bmod_print_error(&error);
}
