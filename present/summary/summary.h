/* present/summary/summary.h: what `summary` prints for papers, and for other programs that want the draws. */
#ifndef BMOD_PRESENT_SUMMARY_SUMMARY_H
#define BMOD_PRESENT_SUMMARY_SUMMARY_H

#include "runtime/diagnostics/summary.h"

typedef enum { MARKUP_MARKDOWN, MARKUP_LATEX } Markup;

/* With negative `decimals`, each row shows two digits of its spread. */
void summary_print_for_paper(const BmodSummary *summary, Markup markup, int decimals, FILE *out);

/* The draws of the summary's variables as CSV, with levels by name. */
void summary_print_draws(const BmodSummary *summary, FILE *out);

#endif
