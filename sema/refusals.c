#include "sema/refusals.h"

#include "support/arena.h"

#include <fnmatch.h>

const RefusedFamily refused_families[] = {
    {"complex numbers are", NULL, {"to_complex", "get_real", "get_imag", "arg", "conj", "polar", "proj"}},
    {"complex numbers are", "the length of a vector is norm2", {"norm"}},
    {"complex results are", NULL, {"fft", "fft2", "inv_fft", "inv_fft2", "complex_schur_decompose*"}},
    {"complex results are",
     "for a symmetric matrix, use eigenvalues_sym and eigenvectors_sym",
     {"eigenvalues", "eigenvectors", "eigendecompose"}},
    {"tuples are",
     "each part has a function of its own, such as qr_Q or svd_U",
     {"csr_extract", "eigendecompose_sym", "qr", "qr_thin", "svd"}},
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
