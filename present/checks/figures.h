/* present/checks/figures.h: the figures of `sensitivity` and `calibrate`. Each has a panel for the first few
 * of the quantities that `is_shown` marks. */
#ifndef BMOD_PRESENT_CHECKS_FIGURES_H
#define BMOD_PRESENT_CHECKS_FIGURES_H

#include "analysis/calibration/findings.h"
#include "analysis/sensitivity/power_scaling.h"
#include "analysis/sensitivity/variants.h"
#include "present/plot/plot.h"
#include "runtime/diagnostics/summary.h"

Figure *power_scaling_figure(Arena *arena, const PowerScaling *scaling, const bool *is_shown);
Figure *variants_figure(const Variation *variation, const bool *is_shown);

Figure *ranks_figure(Arena *arena, const Calibration *calibrations, int count, const bool *is_shown);
Figure *recovery_figure(Arena *arena, const Trials *trials, const Calibration *calibrations, int count,
                        const bool *is_shown);
/* Of one trial. */
Figure *placement_figure(Arena *arena, const Trials *trials, const bool *is_shown);

#endif
