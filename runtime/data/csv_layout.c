/* Each separator is tried on the first records. The best one yields the most names that are wanted, then
 * rows as wide as their header, then the widest header. */
#include "runtime/data/csv_layout.h"

#include "runtime/data/cells.h"

enum { SAMPLE_RECORDS = 200 };

typedef struct {
    int n_fields, n_filled, n_wanted, n_numbers;
    double first_number;
} Record;

typedef struct {
    const Inputs *inputs;
    Arena *scratch;
    Record records[SAMPLE_RECORDS + 1]; /* those that are not blank, then the one being read */
    int count;
    bool is_broken;
    bool is_quoted; /* some row starts with a quote */
} Sample;

typedef struct {
    CsvLayout layout;
    int n_wanted, width;
    bool is_even;
} Trial;

static int is_blank(unsigned char c) { return c == ' '; }

void csv_start(struct csv_parser *parser, char separator) {
    csv_init(parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(parser, (unsigned char)separator);
    csv_set_blk_size(parser, 1 << 16);
    if (separator == '\t') csv_set_space_func(parser, is_blank);
}

static void sample_field(void *field, size_t length, void *state) {
    Sample *sample = state;
    if (sample->count == SAMPLE_RECORDS) return;
    Record *record = &sample->records[sample->count];
    const char *start = field;
    cell_trim(&start, &length);
    const char *text = arena_strndup(sample->scratch, start, length);
    double number = 0;
    const bool is_number = text_number(text, &number);
    if (!record->n_fields++) record->first_number = is_number ? number : NAN;
    record->n_filled += length > 0;
    record->n_numbers += is_number;
    if (length && sample->inputs->mode_of)
        record->n_wanted +=
            inputs_mode(sample->inputs, text_composed(sample->scratch, text), true) != READ_NOTHING;
}

static void sample_record(int terminator, void *state) {
    (void)terminator;
    Sample *sample = state;
    if (sample->records[sample->count].n_filled) sample->count++;
    sample->records[sample->count] = (Record){0};
}

/* A title fills fewer cells than the header below it, and the header comes no later than the first full row
 * with a number in it. */
static int find_header(const Sample *sample) {
    const Record *records = sample->records;
    const int usual = records[sample->count / 2].n_filled;
    int best = 0;
    for (int i = 1; i < sample->count; i++) {
        const Record *before = &records[i - 1];
        if (before->n_numbers && before->n_filled >= usual && best < i - 1) break;
        const bool is_title = records[best].n_filled == 1 && records[i].n_filled > 1;
        const bool is_tie = records[i].n_wanted == records[best].n_wanted;
        if (records[i].n_wanted > records[best].n_wanted || (is_tie && is_title && !records[i].n_numbers))
            best = i;
    }
    return best;
}

/* Row names count from 1 or are quoted. With commas they must do both, since 1,2,5 under two names might as
 * well hold a decimal comma. */
static bool has_row_names(const Sample *sample, int header, char separator) {
    for (int i = header + 1; i < sample->count; i++) {
        const Record *record = &sample->records[i];
        const bool is_count = record->first_number == i - header;
        if (record->n_fields != sample->records[header].n_fields + 1) return false;
        if (is_count + sample->is_quoted < (separator == ',' ? 2 : 1)) return false;
    }
    for (int i = header + 1; i < sample->count; i++)
        if (sample->records[i].n_filled == sample->records[i].n_fields) return true;
    return false;
}

static Trial judge(const Sample *sample, char separator) {
    const int header = find_header(sample);
    Trial trial = {.layout = {separator, header, has_row_names(sample, header, separator)},
                   .n_wanted = sample->records[header].n_wanted,
                   .width = sample->records[header].n_fields,
                   .is_even = !sample->is_broken};
    for (int i = header + 1; i < sample->count; i++)
        trial.is_even &= sample->records[i].n_fields == trial.width + trial.layout.has_row_names;
    return trial;
}

static Trial try_separator(const Inputs *inputs, const char *head, size_t length, bool is_whole_file,
                           char separator) {
    Arena *scratch = arena_new();
    Sample *sample = ARENA_NEW(scratch, Sample);
    sample->inputs = inputs;
    sample->scratch = scratch;
    sample->is_quoted = memmem(head, length, "\n\"", 2);
    struct csv_parser parser;
    csv_start(&parser, separator);
    for (size_t at = 0; at < length && sample->count < SAMPLE_RECORDS && !sample->is_broken;) {
        const size_t n = length - at < 4096 ? length - at : 4096;
        sample->is_broken = csv_parse(&parser, head + at, n, sample_field, sample_record, sample) < n;
        at += n;
    }
    if (is_whole_file && !sample->is_broken) csv_fini(&parser, sample_field, sample_record, sample);
    csv_free(&parser);
    const Trial trial = judge(sample, separator);
    arena_free(scratch);
    return trial;
}

static bool is_better(const Trial *a, const Trial *b) {
    if (a->n_wanted != b->n_wanted) return a->n_wanted > b->n_wanted;
    if ((a->width > 1) != (b->width > 1)) return a->width > 1;
    return a->is_even != b->is_even ? a->is_even : a->width > b->width;
}

/* Among bare numbers, a tab or a semicolon can only separate. */
static char grid_separator(const char *head, size_t length) {
    if (memchr(head, ';', length)) return ';';
    for (const char *at = head; at + 2 < head + length; at++)
        if (at[1] == '\t' && !strchr(", \t\r\n", at[0]) && !strchr(", \t\r\n", at[2])) return '\t';
    return ',';
}

CsvLayout csv_layout(const Inputs *inputs, const char *head, size_t length, bool is_whole_file) {
    if (inputs->grid_width) return (CsvLayout){.separator = grid_separator(head, length)};
    Trial best = try_separator(inputs, head, length, is_whole_file, ',');
    for (const char *separator = "\t;"; *separator; separator++) {
        const Trial trial = try_separator(inputs, head, length, is_whole_file, *separator);
        if (is_better(&trial, &best)) best = trial;
    }
    return best.layout;
}
