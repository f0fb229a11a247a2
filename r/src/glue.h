/* glue.h: R's values to and from libbmod's. The R code has checked the types of all arguments, and made
 * their text UTF-8. What is made from them lasts until the .Call returns. */
#ifndef BMOD_R_GLUE_H
#define BMOD_R_GLUE_H

#include <Rinternals.h>
#include <bmod.h>

/* ---- arguments.c: the entries of a named list. One that is absent is NULL, false or `usual`. ---- */

SEXP entry(SEXP list, const char *name);
const char *text_at(SEXP list, const char *name);
BmodTexts texts_at(SEXP list, const char *name);
const double *numbers_at(SEXP list, const char *name);
double number_at(SEXP list, const char *name, double usual);
bool flag_at(SEXP list, const char *name);
BmodInput input_at(SEXP options);

/* ---- answers.c ---- */

/* A column of a table, from a field of the structs that are its rows. A list of them ends with {0}. */
typedef struct {
    const char *name;
    size_t offset;
    enum { CELL_TEXT, CELL_REAL, CELL_INT, CELL_COUNT } kind;
} Column;

#define COLUMN(Row, field, kind) \
    { #field, offsetof(Row, field), CELL_##kind }

SEXP r_text(const char *text);
SEXP r_texts(BmodTexts texts);
SEXP r_matrix(const double *values, int64_t n_rows, int64_t n_columns);
SEXP r_table(const void *rows, int64_t n_rows, size_t row_size, const Column *columns);
/* A list with the entries rows, warnings, notes and more, of which the last is left to fill. */
SEXP r_answer(SEXP rows, BmodTexts warnings, BmodTexts notes);
enum { ANSWER_MORE = 3 };

/* Shows what the model printed, and raises the error if there is no result. */
void require_result(bool has_result, const BmodError *error);
/* The same; then converts the answer, and frees it whatever happens. */
SEXP converted(const void *answer, const BmodError *error, SEXP (*convert)(void *answer));

/* ---- waiting.c ---- */

void keep_printed(const char *text, size_t length);
void show_printed(void);

/* Long work, which must not call R. */
typedef struct {
    const void *(*work)(void *request, BmodListener listener, BmodError *error);
    void *request;
    void (*release)(const void *result); /* for a result that comes after an interrupt */
    bool shows_progress;
} Task;

/* Runs it on another thread, while R's own shows progress and hears interrupts. */
const void *await_task(Task task, BmodError *error);

/* ---- What R calls: fits.c and questions.c ---- */

const BmodFit *fit_of(SEXP handle);

SEXP c_formula(SEXP options);
SEXP c_compile(SEXP options);
SEXP c_sample(SEXP program, SEXP options);
SEXP c_open(SEXP options);
SEXP c_save(SEXP fit, SEXP options);
SEXP c_seed(SEXP fit);
SEXP c_draws(SEXP handle);
SEXP c_manifest(SEXP fit);
SEXP c_log_likelihood(SEXP fit);
SEXP c_summary(SEXP fit, SEXP options);
SEXP c_hypothesis(SEXP fit, SEXP options);
SEXP c_predict(SEXP fit, SEXP options);
SEXP c_effects(SEXP fit, SEXP options);
SEXP c_compare(SEXP handles, SEXP options);
SEXP c_evidence(SEXP handles, SEXP options);
SEXP c_report(SEXP handle, SEXP options);

#endif
