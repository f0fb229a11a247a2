#include "glue.h"

#include <string.h>

SEXP entry(SEXP list, const char *name) {
    SEXP names = Rf_getAttrib(list, R_NamesSymbol);
    for (int i = 0; i < Rf_length(names); i++)
        if (!strcmp(CHAR(STRING_ELT(names, i)), name)) return VECTOR_ELT(list, i);
    return R_NilValue;
}

static BmodTexts texts_of(SEXP strings) {
    const R_xlen_t count = Rf_xlength(strings);
    const char **texts = (const char **)R_alloc(count + 1, sizeof *texts);
    for (R_xlen_t i = 0; i < count; i++)
        texts[i] = STRING_ELT(strings, i) == NA_STRING ? NULL : CHAR(STRING_ELT(strings, i));
    texts[count] = NULL;
    return texts;
}

BmodTexts texts_at(SEXP list, const char *name) { return texts_of(entry(list, name)); }

const char *text_at(SEXP list, const char *name) { return texts_at(list, name)[0]; }

const double *numbers_at(SEXP list, const char *name) {
    SEXP numbers = entry(list, name);
    return Rf_length(numbers) ? REAL(numbers) : NULL;
}

double number_at(SEXP list, const char *name, double usual) {
    const double *numbers = numbers_at(list, name);
    return numbers ? numbers[0] : usual;
}

bool flag_at(SEXP list, const char *name) { return Rf_asLogical(entry(list, name)) == TRUE; }

/* R's missing integer is BMOD_MISSING_INT, and its factors too count from 1. */
static BmodValues values_of(SEXP variable) {
    SEXP cells = entry(variable, "cells"), shape = entry(variable, "shape"),
         levels = entry(variable, "levels");
    int64_t *sizes = (int64_t *)R_alloc(Rf_length(shape) + 1, sizeof *sizes);
    for (int i = 0; i < Rf_length(shape); i++) sizes[i] = INTEGER(shape)[i];
    return (BmodValues){.name = text_at(variable, "name"),
                        .reals = TYPEOF(cells) == REALSXP ? REAL(cells) : NULL,
                        .ints = TYPEOF(cells) == INTSXP ? INTEGER(cells) : NULL,
                        .texts = TYPEOF(cells) == STRSXP ? texts_of(cells) : NULL,
                        .levels = Rf_isNull(levels) ? NULL : texts_of(levels),
                        .n_levels = Rf_length(levels),
                        .is_ordered = flag_at(variable, "is_ordered"),
                        .rank = Rf_length(shape),
                        .sizes = sizes,
                        .is_column_major = true};
}

static BmodSource source_of(SEXP source) {
    SEXP variables = entry(source, "variables");
    BmodValues *values = (BmodValues *)R_alloc(Rf_length(variables) + 1, sizeof *values);
    for (int i = 0; i < Rf_length(variables); i++) values[i] = values_of(VECTOR_ELT(variables, i));
    return (BmodSource){.name = text_at(source, "name"),
                        .values = values,
                        .n_values = Rf_length(variables),
                        .is_table = numbers_at(source, "n_rows") != NULL,
                        .n_rows = number_at(source, "n_rows", 0)};
}

BmodInput input_at(SEXP options) {
    SEXP given = entry(options, "sources");
    BmodSource *sources = (BmodSource *)R_alloc(Rf_length(given) + 1, sizeof *sources);
    for (int i = 0; i < Rf_length(given); i++) sources[i] = source_of(VECTOR_ELT(given, i));
    const char *decimal = text_at(options, "decimal");
    return (BmodInput){.sources = sources,
                       .n_sources = Rf_length(given),
                       .paths = texts_at(options, "paths"),
                       .set = texts_at(options, "set"),
                       .bind = texts_at(options, "bind"),
                       .na = texts_at(options, "na"),
                       .encoding = text_at(options, "encoding"),
                       .decimal = decimal ? decimal[0] : 0,
                       .drop_missing = flag_at(options, "drop_missing")};
}
