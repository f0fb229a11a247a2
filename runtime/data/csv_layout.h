/* runtime/data/csv_layout.h: the separator and the header of a CSV file, found from its first bytes. */
#ifndef BMOD_RUNTIME_DATA_CSV_LAYOUT_H
#define BMOD_RUNTIME_DATA_CSV_LAYOUT_H

#include "runtime/data/inputs.h"

#include <csv.h>

typedef struct {
    char separator;
    int n_title_rows;   /* records above the header that are not blank */
    bool has_row_names; /* rows start with a field that the header lacks, as R's write.table leaves them */
} CsvLayout;

CsvLayout csv_layout(const Inputs *inputs, const char *head, size_t length, bool is_whole_file);

/* Strict about quotes, and reports every line end. */
void csv_start(struct csv_parser *parser, char separator);

#endif
