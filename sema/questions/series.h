/* sema/questions/series.h: what a prediction needs for the short form's lags and imputed cells. */
#ifndef BMOD_SEMA_QUESTIONS_SERIES_H
#define BMOD_SEMA_QUESTIONS_SERIES_H

#include "sema/questions/deriver.h"

/* Hands value__ on to the row whose lag reads it, if `copy` is such a lag of the item's outcome. Else NULL.
 */
Stmt *store_for_later(const Deriver *d, const Item *item, const Variable *copy);
/* A prediction's term, and then a draw for the later rows where the term itself makes none. */
Stmt *with_forecast(Deriver *d, const Term *term, Stmt *written);
/* Makes a prediction's copy of a loop over rows visit them in order of time, if a lag needs that. */
void visit_in_order(const Deriver *d, Stmt *loop);
/* The parameter that stands for the item where there is one, and else `drawn`. */
Expr *imputed_or(const Deriver *d, const Item *item, Expr *drawn);

/* draws.c. A simulation of an outcome on the data's scale, as value__ with key__, for `then`. */
Stmt *draw_for(Deriver *d, const Item *item, Stmt *then);

#endif
