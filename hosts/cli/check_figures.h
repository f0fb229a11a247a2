/* hosts/cli/check_figures.h: the figures of `sensitivity` and `calibrate`. Each has a panel for the first few
 * of the quantities that `is_shown` marks. */
#ifndef BMOD_HOSTS_CLI_CHECK_FIGURES_H
#define BMOD_HOSTS_CLI_CHECK_FIGURES_H

#include "analysis/calibration/calibration.h"
#include "analysis/sensitivity/power_scaling.h"
#include "analysis/sensitivity/variants.h"
#include "present/plot/plot.h"
#include "runtime/diagnostics/summary.h"

Figure *power_scaling_figure(Arena *arena, const PowerScaling *scaling, const bool *is_shown);
/* There is a summary for each variant, and all are of the same quantities. */
Figure *variants_figure(Arena *arena, const Variant *variants, BmodSummary *const *summaries, int n_variants,
                        const bool *is_shown);

Figure *ranks_figure(Arena *arena, const Calibration *calibrations, int count, const bool *is_shown);
Figure *recovery_figure(Arena *arena, const Trials *trials, const Calibration *calibrations, int count,
                        const bool *is_shown);
/* Of one trial. */
Figure *placement_figure(Arena *arena, const Trials *trials, const bool *is_shown);

#endif
