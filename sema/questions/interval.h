/* sema/questions/interval.h: the probability that a continuous distribution gives to a rounding interval. */
#ifndef BMOD_SEMA_QUESTIONS_INTERVAL_H
#define BMOD_SEMA_QUESTIONS_INTERVAL_H

#include "sema/questions/restate.h"
#include "sema/questions/sites.h"

/* Whether the site's distribution is of single numbers and has a CDF. */
bool has_intervals(const TypedModel *model, const Site *site);

/* An unchecked call whose variate is `raw`, the part of the site's variate that was rounded. It gives the log
 * probability of the interval, or under RESTATE_UNSCALED the site's own value. */
Expr *interval_call(Arena *arena, TypedModel *model, const Site *site, Expr *raw, Rounding rounding,
                    Restatement how);

#endif
