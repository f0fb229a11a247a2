#include "runtime/kernels/ode/system.h"

static int64_t first_dual(const SolverCall *call) { return bmod_whole_lanes(call->end - call->start); }

int64_t ode_arguments_size(const SolverCall *call) { return first_dual(call) + call->n_varying * DUAL; }

void ode_lay_arguments(const Ode *ode, int64_t first_column, double *arguments) {
    const SolverCall *call = ode->call;
    double *duals = arguments + first_dual(call);
    memcpy(arguments, ode->in + call->start, (size_t)(call->end - call->start) * sizeof *arguments);
    memset(duals, 0, (size_t)(call->n_varying * DUAL) * sizeof *duals);
    VaryingPlaces places = solver_varying_places(call, ode->in);
    for (int64_t p = 0; p < call->n_varying; p++) {
        duals[p * DUAL] = ode->in[solver_next_varying(&places)];
        if (p >= first_column && p < first_column + COLUMNS_IN_DUAL)
            duals[p * DUAL + 1 + p - first_column] = 1;
    }
}

/* An adjoint gives a row of the Jacobian, which serves all groups. */
bool ode_evaluate_plain(Ode *ode, const Directions *directions, double t, const double *z, double *slope) {
    const SolverCall *call = ode->call;
    Callback *f = &ode->f;
    const int64_t n = ode->n, state = call->own[OWN_STATE].start;
    f->in[call->own[OWN_TIME].start] = t;
    for (int64_t i = 0; i < n; i++) f->in[state + i] = z[i * DUAL];
    if (!callback_evaluate(f, slope)) return false;
    /* Last first, so that no value is overwritten before it is read. */
    for (int64_t i = n - 1; i >= 0; i--) {
        const double value = slope[i];
        if (directions->wants_derivatives && !callback_differentiate_one(f, i)) return false;
        for (int64_t g = 0; g < directions->n_groups; g++) {
            const double *theta = directions->arguments + g * directions->stride + first_dual(call);
            BmodLanes dual = {0};
            for (int64_t k = 0; k < n; k++) dual += f->in_adj[state + k] * LANES(z, (g * n + k) * DUAL);
            for (int64_t p = 0; p < call->n_varying; p++)
                dual += f->in_adj[f->varying[p]] * LANES(theta, p * DUAL);
            LANES(slope, (g * n + i) * DUAL) = directions->wants_derivatives ? dual : (BmodLanes){0};
            slope[(g * n + i) * DUAL] = value;
        }
    }
    return true;
}

bool ode_evaluate_values(Ode *ode, double t, const double *z, double *slope) {
    return ode_evaluate(ode, &(Directions){.arguments = ode->sensitivities.arguments, .n_groups = 1}, t, z,
                        slope);
}

bool ode_is_finite(const double *values, int64_t count) {
    bool is_finite = true;
    for (int64_t i = 0; i < count; i++) is_finite &= isfinite(values[i]) != 0;
    return is_finite;
}
