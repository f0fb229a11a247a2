#include "sema/refusals.h"

#include "support/arena.h"

#include <fnmatch.h>

const RefusedFamily refused_families[] = {
    {"the embedded Laplace approximation is",
     NULL,
     {"laplace_marginal*", "laplace_latent*", "generate_laplace_options"}},
    {0},
};

const RefusedFamily *refused_family_of(const char *function_name) {
    for (const RefusedFamily *family = refused_families; family->subject; family++)
        for (int i = 0; i < COUNT_OF(family->patterns) && family->patterns[i]; i++)
            if (fnmatch(family->patterns[i], function_name, 0) == 0) return family;
    return NULL;
}
