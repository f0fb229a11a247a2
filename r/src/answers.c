#include "glue.h"

#include <limits.h>
#include <math.h>
#include <string.h>

SEXP r_text(const char *text) { return text ? Rf_mkCharCE(text, CE_UTF8) : NA_STRING; }

SEXP r_texts(BmodTexts texts) {
    int count = 0;
    while (texts && texts[count]) count++;
    SEXP strings = PROTECT(Rf_allocVector(STRSXP, count));
    for (int i = 0; i < count; i++) SET_STRING_ELT(strings, i, r_text(texts[i]));
    UNPROTECT(1);
    return strings;
}

SEXP r_matrix(const double *values, int64_t n_rows, int64_t n_columns) {
    if (n_rows > INT_MAX || n_columns > INT_MAX) Rf_error("the answer is too large for a matrix");
    SEXP matrix = Rf_allocMatrix(REALSXP, n_rows, n_columns);
    if (n_rows && n_columns) memcpy(REAL(matrix), values, n_rows * n_columns * sizeof *values);
    return matrix;
}

static void set_cell(SEXP cells, int64_t row, const Column *column, const void *field) {
    switch (column->kind) {
    case CELL_TEXT: SET_STRING_ELT(cells, row, r_text(*(const char *const *)field)); break;
    case CELL_REAL:
        REAL(cells)[row] = isnan(*(const double *)field) ? NA_REAL : *(const double *)field;
        break;
    case CELL_INT: REAL(cells)[row] = *(const int *)field; break;
    case CELL_COUNT: REAL(cells)[row] = *(const int64_t *)field; break;
    }
}

SEXP r_table(const void *rows, int64_t n_rows, size_t row_size, const Column *columns) {
    int count = 0;
    while (columns[count].name) count++;
    SEXP table = PROTECT(Rf_allocVector(VECSXP, count)), names = PROTECT(Rf_allocVector(STRSXP, count));
    for (int c = 0; c < count; c++) {
        SET_STRING_ELT(names, c, r_text(columns[c].name));
        SET_VECTOR_ELT(table, c, Rf_allocVector(columns[c].kind == CELL_TEXT ? STRSXP : REALSXP, n_rows));
        for (int64_t r = 0; r < n_rows; r++)
            set_cell(VECTOR_ELT(table, c), r, &columns[c],
                     (const char *)rows + r * row_size + columns[c].offset);
    }
    Rf_setAttrib(table, R_NamesSymbol, names);
    UNPROTECT(2);
    return table;
}

SEXP r_answer(SEXP rows, BmodTexts warnings, BmodTexts notes) {
    PROTECT(rows);
    SEXP answer = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"rows", "warnings", "notes", "more", ""}));
    SET_VECTOR_ELT(answer, 0, rows);
    SET_VECTOR_ELT(answer, 1, r_texts(warnings));
    SET_VECTOR_ELT(answer, 2, r_texts(notes));
    UNPROTECT(2);
    return answer;
}

void require_result(bool has_result, const BmodError *error) {
    show_printed();
    if (has_result) return;
    SEXP words = PROTECT(r_texts((const char *[]){error->text, error->file, NULL}));
    SEXP place = PROTECT(r_matrix((double[]){error->line, error->column, error->row}, 3, 1));
    SEXP package = PROTECT(R_FindNamespace(PROTECT(Rf_mkString("bmod"))));
    Rf_eval(PROTECT(Rf_lang3(Rf_install("raise_fault"), words, place)), package);
    UNPROTECT(5);
}

static void free_answer(void *answer) { bmod_free(answer); }

SEXP converted(const void *answer, const BmodError *error, SEXP (*convert)(void *answer)) {
    require_result(answer, error);
    return R_ExecWithCleanup(convert, (void *)answer, free_answer, (void *)answer);
}
