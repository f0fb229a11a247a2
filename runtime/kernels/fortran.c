/* LAPACK joins option letters with a function of Fortran's run-time library, and needs nothing else of it.
 * That one would bring in the whole library, which cannot be linked into a shared object. */
#include "runtime/kernels/lapack.h"

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
__attribute__((weak)) void _gfortran_concat_string(size_t length, char *out, size_t n_first, Letter first,
                                                   size_t n_second, Letter second);

void _gfortran_concat_string(size_t length, char *out, size_t n_first, Letter first, size_t n_second,
                             Letter second) {
    for (size_t i = 0; i < length; i++)
        out[i] = *(i < n_first ? first + i : i - n_first < n_second ? second + (i - n_first) : " ");
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
