/* runtime/fit/stan_csv.h: one of Stan's CSV files as it stands. runtime/fit/formats.h reads them as draws. */
#ifndef BMOD_RUNTIME_FIT_STAN_CSV_H
#define BMOD_RUNTIME_FIT_STAN_CSV_H

#include "runtime/fit/draws.h"

/* Every row, warm-up included and whatever method wrote it, as one chain; or none if there is no row. */
bool bmod_read_stan_rows(BmodDraws *draws, const char *path, BmodError *error);

#endif
