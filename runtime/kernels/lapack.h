/* runtime/kernels/lapack.h: the routines of BLAS and LAPACK that the kernels call, by Fortran's convention:
 * each option is a letter, and their lengths follow the other arguments. */
#ifndef BMOD_RUNTIME_KERNELS_LAPACK_H
#define BMOD_RUNTIME_KERNELS_LAPACK_H

#include <stddef.h>

typedef const char *Letter;
typedef const int *Count;

void dgemm_(Letter, Letter, Count m, Count n, Count k, const double *alpha, const double *a, Count lda,
            const double *b, Count ldb, const double *beta, double *c, Count ldc, size_t, size_t);
void dsyrk_(Letter, Letter, Count n, Count k, const double *alpha, const double *a, Count lda,
            const double *beta, double *c, Count ldc, size_t, size_t);
void dtrsv_(Letter, Letter, Letter, Count n, const double *a, Count lda, double *x, Count step, size_t,
            size_t, size_t);
void dtrsm_(Letter, Letter, Letter, Letter, Count m, Count n, const double *alpha, const double *a, Count lda,
            double *b, Count ldb, size_t, size_t, size_t, size_t);

void dpotrf_(Letter, Count n, double *a, Count lda, int *info, size_t);
void dgetrf_(Count m, Count n, double *a, Count lda, int *pivots, int *info);
void dgetrs_(Letter, Count n, Count n_rhs, const double *a, Count lda, const int *pivots, double *b,
             Count ldb, int *info, size_t);
void dsyevd_(Letter, Letter, Count n, double *a, Count lda, double *values, double *work, Count n_work,
             int *ints, Count n_ints, int *info, size_t, size_t);
void dgesvd_(Letter, Letter, Count m, Count n, double *a, Count lda, double *values, double *u, Count ldu,
             double *vt, Count ldvt, double *work, Count n_work, int *info, size_t, size_t);
void dgeqrf_(Count m, Count n, double *a, Count lda, double *tau, double *work, Count n_work, int *info);
void dorgqr_(Count m, Count n, Count k, double *a, Count lda, const double *tau, double *work, Count n_work,
             int *info);

#endif
