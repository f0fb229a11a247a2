/* The model's text, and the table of estimates. */
#include "present/report/fit.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SOURCE_BYTES = 100000, FIRST_ROWS = 20, MOST_SHOWN_WHOLE = 50, MOST_ROWS = 1000 };

/* Without carriage returns, and without the marks that including a file leaves. */
static const char *readable_source(Arena *arena, const Source *source) {
    char *text = arena_alloc(arena, MOST_SOURCE_BYTES + 1, 1), *end = text;
    for (const char *at = source->text; *at && end < text + MOST_SOURCE_BYTES; at++) {
        if (!strncmp(at, LINE_MARKER, strlen(LINE_MARKER)) && strchr(at, '\n'))
            at = strchr(at, '\n');
        else if (*at != '\r')
            *end++ = *at;
    }
    return text;
}

static void add_data_notes(Section *section, const BmodData *data) {
    char *notes = NULL;
    size_t length = 0;
    FILE *stream = data ? open_memstream(&notes, &length) : NULL;
    if (!stream) return;
    bmod_data_print_notes(data, stream);
    fclose(stream);
    for (char *rest = notes, *line; (line = strsep(&rest, "\n"));)
        if (*line) section_say(section, ITEM_TEXT, "%s", line);
    free(notes);
}

void add_model(Section *section, const Reported *fit) {
    const Study *study = fit->study;
    if (!study) {
        section_say(section, ITEM_OMISSION, "Not shown: %s.", fit->why_no_study);
        return;
    }
    section_say(section, ITEM_CODE, "%s", readable_source(fit->arena, study->source));
    if (study->source->length > MOST_SOURCE_BYTES)
        section_say(section, ITEM_OMISSION, "The rest of the model is in the fit's model.bmod.");
    add_data_notes(section, study->data);
}

static const struct {
    const char *heading;
    BmodStatistic statistic;
    bool needs_draws;
} fields[] = {
    {"Mean", BMOD_MEAN, false},          {"SD", BMOD_SD, false},
    {"2.5%", BMOD_Q2_5, false},          {"Median", BMOD_Q50, false},
    {"97.5%", BMOD_Q97_5, false},        {"HDI from", BMOD_HDI95_LOWER, false},
    {"HDI to", BMOD_HDI95_UPPER, false}, {"MCSE", BMOD_MCSE_MEAN, true},
    {"Bulk ESS", BMOD_ESS_BULK, true},   {"Tail ESS", BMOD_ESS_TAIL, true},
    {"R-hat", BMOD_RHAT, true},
};

static bool is_past_limit(const Reported *fit, const BmodEstimate *estimate, BmodStatistic statistic) {
    if (!(trouble_of(fit, estimate) > 0)) return false;
    if (statistic == BMOD_RHAT) return estimate->of[statistic] > bmod_rhat_limit(fit->summary);
    return (statistic == BMOD_ESS_BULK || statistic == BMOD_ESS_TAIL) &&
           estimate->of[statistic] < bmod_ess_limit(fit->summary);
}

static void add_table(Section *section, const Reported *fit, int most, const char *folded_under) {
    Estimates rows = choose_rows(fit, most);
    BmodTable *table = section_table(section, "Variable", folded_under);
    for (int r = 0; r < rows.count; r++) {
        bmod_table_row(table, rows.items[r]->column->shown);
        for (int f = 0; f < COUNT_OF(fields) && !(fields[f].needs_draws && fit->draws->is_exact); f++)
            bmod_table_cell(table, fields[f].heading, "%s%s",
                            is_past_limit(fit, rows.items[r], fields[f].statistic) ? CELL_FLAG : "",
                            statistic_text(fit->arena, rows.items[r], fields[f].statistic));
    }
}

void add_estimates(Section *section, const Reported *fit) {
    Arena *arena = fit->arena;
    int count = fit->summary->estimates.count;
    if (!count) return;
    if (!fit->draws->is_exact)
        section_say(
            section, ITEM_TEXT,
            "From %s in %s%s. The HDI is the narrowest interval with 95%% of the probability, MCSE the "
            "sampling error of the mean, and ESS the effective number of draws.",
            counted(arena, fit->n_draws, "draw"), counted(arena, fit->summary->chains.count, "chain"),
            fit->study ? arena_printf(arena, ", with seed %" PRIu64, fit->study->seed) : "");
    add_table(section, fit, count <= MOST_SHOWN_WHOLE ? count : FIRST_ROWS, NULL);
    if (fit->summary->hidden.count)
        section_say(section, ITEM_OMISSION,
                    "The model hides %s, which the verdict still covers. To see any, use --variables.",
                    bmod_join(arena, &fit->summary->hidden, ", "));
    if (count <= MOST_SHOWN_WHOLE) return;
    section_say(section, ITEM_OMISSION, "This shows %d of %s: the worst diagnostics, and short variables.%s",
                FIRST_ROWS, counted(arena, count, "row"),
                count > MOST_ROWS ? " 'bmod summary FIT --all' prints them all." : "");
    add_table(section, fit, MOST_ROWS,
              arena_printf(arena, "Show %s%s", count > MOST_ROWS ? "" : "all ",
                           counted(arena, count > MOST_ROWS ? MOST_ROWS : count, "row")));
}
