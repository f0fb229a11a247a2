#include "analysis/calibration/curve.h"

#include "analysis/calibration/designs.h"

#include <math.h>

static bool find_at_size(Study *study, TrialPlan plan, Curve *curve, int index, BmodError *error) {
    const double size = curve->sizes.items[index];
    if (!(size >= 1 && size <= LARGEST_DESIGN && size == floor(size)))
        return bmod_fail(error, "a size must be a whole number from 1 to %d, not %g", LARGEST_DESIGN, size);
    const char *place = arena_printf(study->arena, "%s=%.0f", curve_unit(curve), size);
    Study *resized = study_resized(study, curve->unit, (int64_t)size, error);
    if (!resized || !study_calibrate(resized, plan, false, &curve->findings[index], error))
        return bmod_reword(error, "with %s: %s", place, error->text);
    LIST_EACH (warning, curve->findings[index].trials.warnings)
        LIST_PUSH(study->arena, curve->warnings, arena_printf(study->arena, "With %s, %s", place, *warning));
    return true;
}

bool study_curve(Study *study, TrialPlan plan, bool is_observed, Curve *curve, BmodError *error) {
    curve->count = curve->sizes.count ? curve->sizes.count : 1;
    curve->findings = ARENA_ARRAY(study->arena, Findings, curve->count);
    for (int i = 0; i < curve->sizes.count; i++)
        if (!find_at_size(study, plan, curve, i, error)) return false;
    if (curve->sizes.count) return true;
    if (!study_calibrate(study, plan, is_observed, curve->findings, error)) return false;
    curve->warnings = curve->findings->trials.warnings;
    return true;
}
