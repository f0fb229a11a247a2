/* present/report/report.h: fits to one page that a person can judge them by. */
#ifndef BMOD_PRESENT_REPORT_REPORT_H
#define BMOD_PRESENT_REPORT_REPORT_H

#include "present/report/page.h"
#include "runtime/fit/fit.h"

/* `variables` are those to draw; with none, the report chooses. Fails only if a fit has been tampered with or
 * cannot be summarised, or a variable is in none. */
bool report_on(Arena *arena, const BmodFit *const *given, int count, const BmodWords *variables, Page *page,
               BmodError *error);

#endif
