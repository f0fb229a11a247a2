/* support/terminal.h: what the commands say to a person. */
#ifndef BMOD_SUPPORT_TERMINAL_H
#define BMOD_SUPPORT_TERMINAL_H

#include "support/error.h"

#include <jansson.h>
#include <stdio.h>

enum { BMOD_EXIT_DONE, BMOD_EXIT_FAULT, BMOD_EXIT_USAGE };

/* Writes text that came from a user's file, with its control characters replaced. */
void bmod_print_text(FILE *out, const char *text);
/* The same, but newlines and tabs stay. */
void bmod_print_lines(FILE *out, const char *text);
/* How many columns that takes, at two for a wide character and none for an accent. */
int bmod_text_width(const char *text);

/* Both write to standard error. The first returns BMOD_EXIT_FAULT. */
int bmod_print_error(const BmodError *error);
void bmod_print_warning(const char *text);

/* In quotes where it needs them, and guarded as support/spreadsheet.h says. */
void bmod_print_csv_field(FILE *out, const char *text);

/* null where JSON has no such number. */
json_t *bmod_json_number(double value);
/* Prints the value on standard output and releases it. */
void bmod_print_json(json_t *value);

/* Where models' own `print` goes: nowhere, until a host says. */
extern void (*_Atomic bmod_printer)(const char *text, size_t length);
/* For that, since standard output is for results that programs read. */
void bmod_print_to_stderr(const char *text, size_t length);

/* Comes first in a program, so that models print, and a size limit or a closed stream fails a write as a full
 * disk does. */
void bmod_prepare_output(void);
/* `status`, unless standard output could not be written, which is said once. */
int bmod_finish_output(int status);

#endif
