/* present/checks/checks.h: what `sensitivity` and `calibrate` print. Each *_rows function marks the
 * quantities that a table or a figure shows: all, or those of most concern. */
#ifndef BMOD_PRESENT_CHECKS_CHECKS_H
#define BMOD_PRESENT_CHECKS_CHECKS_H

#include "present/checks/figures.h"

const bool *scaling_rows(Arena *arena, const PowerScaling *scaling, bool all);
void scaling_print(Arena *arena, const PowerScaling *scaling, const bool *is_shown, FILE *out);
json_t *scaling_json(const PowerScaling *scaling);

const bool *variation_rows(const Variation *variation, bool all);
void variation_print(const Variation *variation, const bool *is_shown, FILE *out);
json_t *variation_json(const Variation *variation);

const bool *findings_rows(const Findings *findings, bool all);
void findings_print(const Findings *findings, const bool *is_shown, FILE *out);
json_t *findings_json(const Findings *findings);
Figure *findings_figure(const Findings *findings, const bool *is_shown);

#endif
