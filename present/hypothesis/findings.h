/* present/hypothesis/findings.h: what `hypothesis` prints and draws. */
#ifndef BMOD_PRESENT_HYPOTHESIS_FINDINGS_H
#define BMOD_PRESENT_HYPOTHESIS_FINDINGS_H

#include "analysis/hypothesis/hypothesis.h"
#include "present/plot/plot.h"

void inquiry_print(const Inquiry *inquiry, FILE *out);
json_t *inquiry_json(const Inquiry *inquiry);
/* NULL if an error was added to `diags`. */
Figure *inquiry_figure(const Inquiry *inquiry);

#endif
