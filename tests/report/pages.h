/* tests/report/pages.h: a report's page, and what is on it. Each fails the test if there is no such thing. */
#ifndef BMOD_TESTS_REPORT_PAGES_H
#define BMOD_TESTS_REPORT_PAGES_H

#include "present/report/report.h"

/* `second` may be NULL. */
const Page *page_of(const char *first, const char *second);
/* The texts of the sections with that title, with the names of their figures. */
const char *words_of(const Page *page, const char *title);
const Figure *figure_of(const Page *page, const char *name);
/* With no label, the first. */
const Layer *layer_of(const Page *page, const char *figure, int panel, const char *label);

#endif
