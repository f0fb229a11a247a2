/* analysis/loo/remarks.h: sentences on how a fit's points were scored. */
#ifndef BMOD_ANALYSIS_LOO_REMARKS_H
#define BMOD_ANALYSIS_LOO_REMARKS_H

#include "analysis/loo/loo.h"

BmodWords loo_warnings(const Loo *loo);
/* On its rounding, on what is not scored, and on the points that were mended. */
BmodWords loo_notes(const Loo *loo);

#endif
