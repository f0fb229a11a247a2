/* present/comparison/comparison.h: what `compare` and `evidence` print. */
#ifndef BMOD_PRESENT_COMPARISON_COMPARISON_H
#define BMOD_PRESENT_COMPARISON_COMPARISON_H

#include "analysis/evidence/rivals.h"
#include "analysis/loo/standings.h"

void comparison_print(const Comparison *comparison, bool pointwise, FILE *out);
json_t *comparison_json(const Comparison *comparison, bool pointwise);

void rivals_print(const Rivals *rivals, bool shows_prior, FILE *out);
json_t *rivals_json(const Rivals *rivals);

#endif
