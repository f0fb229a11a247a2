#include "present/summary/summary.h"
#include "support/terminal.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    Arena *arena;
    Markup markup;
    int decimals;
} Style;

/* What stands for the character at `at` in a text that begins at `text`, or NULL if it stands for itself. In
 * Markdown, brackets are plain unless a link's target follows them. */
static const char *escape_of(const Style *style, const char *text, const char *at) {
    static const char *const commands[128] = {
        ['\\'] = "\\textbackslash{}", ['~'] = "\\textasciitilde{}", ['^'] = "\\textasciicircum{}",
        ['<'] = "\\textless{}",       ['>'] = "\\textgreater{}",    ['|'] = "\\textbar{}"};
    const bool is_latex = style->markup == MARKUP_LATEX, follows_bracket = at > text && at[-1] == ']';
    if (strchr(is_latex ? "{}$&#%_" : follows_bracket ? "\\`*_<>|&~$^@([{" : "\\`*_<>|&~$^@", *at))
        return arena_printf(style->arena, "\\%c", *at);
    if (!is_latex) return NULL;
    /* The end of the row above would take these as its argument, and TeX would join those into one sign. */
    if ((at == text && strchr("[*", *at)) || strchr("`'\"", *at) || (*at == '-' && at[1] == '-'))
        return arena_printf(style->arena, "{%c}", *at);
    return (unsigned char)*at < COUNT_OF(commands) ? commands[(unsigned char)*at] : NULL;
}

static const char *escaped(const Style *style, const char *text) {
    BmodWords parts = {0};
    for (const char *at = text; *at; at++) {
        const char *escape = escape_of(style, text, at);
        LIST_PUSH(style->arena, parts, escape ? escape : arena_strndup(style->arena, at, 1));
    }
    return bmod_join(style->arena, &parts, "");
}

/* As the terminal's table rounds it, less one digit. A zero has no sign. */
static const char *number_text(const Style *style, const BmodEstimate *estimate, double value) {
    char cell[BMOD_CELL_SIZE];
    bmod_format_on_scale(estimate, value, 2, cell);
    const char *text = style->decimals >= 0 && isfinite(value)
                           ? arena_printf(style->arena, "%.*f", style->decimals, value)
                           : cell;
    text += text[0] == '-' && !text[strspn(text, "-0.")];
    const char *exponent = strchr(text, 'e');
    if (style->markup != MARKUP_LATEX || isnan(value)) return arena_printf(style->arena, "%s", text);
    if (isinf(value)) return value > 0 ? "$\\infty$" : "$-\\infty$";
    return exponent ? arena_printf(style->arena, "$%.*s \\times 10^{%ld}$", (int)(exponent - text), text,
                                   strtol(exponent + 1, NULL, 10))
                    : arena_printf(style->arena, "$%s$", text);
}

static void add_estimate(BmodTable *table, const Style *style, const BmodSummary *summary,
                         const BmodEstimate *estimate) {
    const double *quantiles = estimate->quantiles;
    const int last = summary->levels.count - 1;
    bmod_table_row(table, escaped(style, estimate->column->shown));
    bmod_table_cell(table, "Mean", "%s", number_text(style, estimate, estimate->of[BMOD_MEAN]));
    bmod_table_cell(table, "SD", "%s", number_text(style, estimate, estimate->of[BMOD_SD]));
    for (int i = 0; summary->has_chosen_levels && i <= last; i++)
        bmod_table_cell(table,
                        escaped(style, arena_printf(table->arena, "%.10g%%", 100 * summary->levels.items[i])),
                        "%s", number_text(style, estimate, quantiles[i]));
    if (!summary->has_chosen_levels)
        bmod_table_cell(table, escaped(style, arena_printf(table->arena, "%.10g%% CrI", 100 * summary->mass)),
                        "[%s, %s]", number_text(style, estimate, quantiles[0]),
                        number_text(style, estimate, quantiles[last]));
    if (summary->draws->is_exact || summary->draws->approximation_note) return;
    bmod_table_statistic(table, style->markup == MARKUP_LATEX ? "$\\hat{R}$" : "R-hat", estimate, BMOD_RHAT);
    bmod_table_statistic(table, "Bulk ESS", estimate, BMOD_ESS_BULK);
    bmod_table_statistic(table, "Tail ESS", estimate, BMOD_ESS_TAIL);
}

static void print_row(const Style *style, const char *name, const BmodWords *cells, FILE *out) {
    const bool is_latex = style->markup == MARKUP_LATEX;
    fputs(is_latex ? "" : "| ", out);
    bmod_print_text(out, name);
    LIST_EACH (cell, *cells) fprintf(out, " %c %s", is_latex ? '&' : '|', *cell);
    fputs(is_latex ? " \\\\\n" : " |\n", out);
}

void summary_print_for_paper(const BmodSummary *summary, Markup markup, int decimals, FILE *out) {
    const Style style = {summary->draws->arena, markup, decimals};
    const bool is_latex = markup == MARKUP_LATEX;
    BmodTable table = {.arena = style.arena};
    LIST_EACH (estimate, summary->estimates) add_estimate(&table, &style, summary, estimate);
    const char *columns = is_latex ? "l" : "|:--|";
    LIST_EACH (heading, table.headings)
        columns = arena_printf(style.arena, "%s%s", columns, is_latex ? "r" : "--:|");
    if (is_latex) fprintf(out, "\\begin{tabular}{%s}\n\\hline\n", columns);
    print_row(&style, "Parameter", &table.headings, out);
    fprintf(out, "%s\n", is_latex ? "\\hline" : columns);
    LIST_EACH (row, table.rows) print_row(&style, row->name, &row->cells, out);
    if (is_latex) fputs("\\hline\n\\end{tabular}\n", out);
    if (summary->draws->approximation_note)
        bmod_print_lines(
            out, arena_printf(style.arena, "\n%s\n", escaped(&style, summary->draws->approximation_note)));
}
