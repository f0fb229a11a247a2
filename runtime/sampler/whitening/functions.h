/* runtime/sampler/whitening/functions.h: the functions of abi/functions.def, as a map uses them.
 *
 * A map must be finite wherever the density is, and need not agree with the model far from the posterior. So
 * roots and logarithms ignore signs, and exponentials and reciprocals level off. */
#ifndef BMOD_RUNTIME_SAMPLER_WHITENING_FUNCTIONS_H
#define BMOD_RUNTIME_SAMPLER_WHITENING_FUNCTIONS_H

#include "abi/trace.h"

#include <float.h>
#include <math.h>

typedef struct {
    double value, slope;
} BmodTangent;

static inline BmodTangent bmod_apply_function(BmodFunction function, double x) {
    /* Several such factors can meet in one product without overflow. */
    const double least_divisor = 1e-30, greatest_exponent = 140;
    double y = 0;
    switch (function) {
    case BMOD_ABS: return (BmodTangent){fabs(x), copysign(1, x)};
    case BMOD_SQRT: y = sqrt(fabs(x)); return (BmodTangent){y, y > 0 ? copysign(0.5 / y, x) : 0};
    case BMOD_RECIPROCAL:
        if (fabs(x) < least_divisor) return (BmodTangent){copysign(1 / least_divisor, x), 0};
        return (BmodTangent){1 / x, -1 / (x * x)};
    case BMOD_EXP:
        y = exp(fmin(x, greatest_exponent));
        return (BmodTangent){y, x < greatest_exponent ? y : 0};
    case BMOD_EXPM1:
        y = expm1(fmin(x, greatest_exponent));
        return (BmodTangent){y, x < greatest_exponent ? y + 1 : 0};
    case BMOD_LOG: return (BmodTangent){log(fabs(x) + DBL_MIN), 1 / (x + copysign(DBL_MIN, x))};
    case BMOD_LOG1P: return x > -1 ? (BmodTangent){log1p(x), 1 / (1 + x)} : (BmodTangent){log(DBL_MIN), 0};
    case BMOD_LOG1P_EXP:
        y = exp(-fabs(x));
        return (BmodTangent){fmax(x, 0) + log1p(y), (x > 0 ? 1 : y) / (1 + y)};
    case BMOD_INV_LOGIT: y = 1 / (1 + exp(-x)); return (BmodTangent){y, y * (1 - y)};
    case BMOD_TANH: y = tanh(x); return (BmodTangent){y, 1 - y * y};
    case BMOD_SIN: return (BmodTangent){sin(x), cos(x)};
    default: return (BmodTangent){cos(x), -sin(x)};
    }
}

#endif
