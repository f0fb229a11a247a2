/* hosts/common/progress_bar.h: a progress bar on standard error, shown only on a terminal and only once the
 * work has lasted long enough to need one. */
#ifndef BMOD_HOSTS_COMMON_PROGRESS_BAR_H
#define BMOD_HOSTS_COMMON_PROGRESS_BAR_H

#include "support/progress.h"

/* The process has one, which a watch (hosts/common/watch.h) cancels at a signal. */
extern BmodProgress bmod_progress;

/* Returns that, for the work to report to. */
BmodProgress *bmod_bar_start(bool quiet);
void bmod_bar_erase(void);

#endif
