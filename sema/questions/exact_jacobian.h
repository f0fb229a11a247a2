/* sema/questions/exact_jacobian.h: what makes an exact evidence that of the outcomes as they were recorded.
 */
#ifndef BMOD_SEMA_QUESTIONS_EXACT_JACOBIAN_H
#define BMOD_SEMA_QUESTIONS_EXACT_JACOBIAN_H

#include "sema/sema.h"

/* Gives a model with an exact evidence and a transformed outcome the output `log_jacobian` of
 * runtime/exact/exact.h. Any other model stays as it is. */
void model_add_exact_jacobian(Arena *arena, TypedModel *model);

#endif
