/* ir/versions.h: the sizes for which a built model gets code of its own.
 *
 * Loops of two or three steps run several times faster when the compiler knows their length, as it does under
 * `run`. A built model must serve any data, so beside the general code it holds versions for likely sizes. */
#ifndef BMOD_IR_VERSIONS_H
#define BMOD_IR_VERSIONS_H

#include "runtime/data/data.h"
#include "sema/sema.h"
#include "support/words.h"

/* The assumptions of each, as in abi/model.h, the most particular first. They follow from an example of the
 * data, or where that is NULL, from the program. */
BmodWords plan_versions(Arena *arena, const TypedModel *model, const BmodData *example);

#endif
