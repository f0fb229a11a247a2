/* Helpers for the tests of parsing and checking. */
#ifndef BMOD_TESTS_FRONTEND_ANALYSE_H
#define BMOD_TESTS_FRONTEND_ANALYSE_H

#include "sema/sema.h"
#include "tests/support/test.h"

typedef struct {
    const char *text, *expected;
} Case;

const Source *source_named(const char *name, const char *text);
Diags *new_diags(void);
const char *printed_diags(const Diags *diags);
const char *printed_program(const Program *program);
const char *printed_model(const TypedModel *model);

/* These fail the test on any error. */
Program *parsed(const Source *source);
TypedModel *analysed(const char *text);

/* What analysis prints about a file "m.bmod" with this text. */
const char *complaints(const char *text);
/* Each text has exactly one error, whose report holds the expected words. */
void assert_one_error_each(const Case *cases, int n_cases);

#endif
