#include "runtime/sampler/whitening/circuit.h"

#include "runtime/memory.h"
#include "runtime/sampler/whitening/functions.h"
#include "runtime/simd.h"

#include <string.h>

typedef int64_t Bits __attribute__((vector_size(sizeof(BmodLanes)), aligned(8), may_alias));

/* Eight from BMOD_LANES - n on keep n lanes. */
static const int64_t masks[2 * BMOD_LANES] = {-1, -1, -1, -1, -1, -1, -1, -1};

/* Keeps an inverse root within what bmod_graph_log_product allows. */
static const double least_square = 1e-50;

BmodRun bmod_run_in(Arena *arena, const BmodCircuit *circuit) {
    const int below = circuit->n_knob_slots, count = below + circuit->n_slots;
    return (BmodRun){circuit, bmod_array_in(arena, count) + below, bmod_array_in(arena, count) + below};
}

void bmod_set_knobs(BmodRun *run, const double *knobs) {
    const BmodCircuit *circuit = run->circuit;
    for (int k = 0; k < circuit->n_knob_slots; k++) run->values[-1 - k] = knobs[circuit->knob_at.items[k]];
}

/* Spare lanes have read whatever lay beside their operands, which need not be finite. */
BMOD_INLINE void keep_lanes(const BmodPack *pack, BmodLanes *lanes) {
    *lanes = (BmodLanes)((Bits)*lanes & *(const Bits *)(masks + BMOD_LANES - pack->n_lanes));
}

BMOD_INLINE void sum_products(const BmodPack *pack, const int *operand, const double *values,
                              BmodLanes *sum) {
    BmodLanes added = {0}, subtracted = {0};
    const int *middle = operand + 2 * (ptrdiff_t)pack->n_added, *end = operand + 2 * (ptrdiff_t)pack->n_terms;
    for (; operand < middle; operand += 2) added += LANES(values, operand[0]) * LANES(values, operand[1]);
    for (; operand < end; operand += 2) subtracted += LANES(values, operand[0]) * LANES(values, operand[1]);
    *sum = added - subtracted;
}

BMOD_INLINE void call_function(const BmodPack *pack, const double *in, double *out) {
    for (int lane = 0; lane < pack->n_lanes; lane++) {
        const BmodTangent y = bmod_apply_function(pack->function, in[lane]);
        out[lane] = y.value;
        out[BMOD_LANES + lane] = y.slope;
    }
}

BMOD_INLINE void run_pack(const BmodPack *pack, const int *operand, double *values) {
    BmodLanes result = {0};
    switch (pack->op) {
    case BMOD_PACK_SUM: sum_products(pack, operand, values, &result); break;
    case BMOD_PACK_DOT:
        sum_products(pack, operand, values, &result);
        values[pack->result] = bmod_lanes_sum(&result);
        return;
    case BMOD_PACK_SPLAT: result += values[*operand]; break;
    case BMOD_PACK_GATHER:
        result = (BmodLanes){values[operand[0]], values[operand[1]], values[operand[2]], values[operand[3]],
                             values[operand[4]], values[operand[5]], values[operand[6]], values[operand[7]]};
        break;
    case BMOD_PACK_INVERSE: result = 1 / LANES(values, *operand); break;
    case BMOD_PACK_INVERSE_ROOT:
        result = (BmodLanes)((Bits)LANES(values, *operand) & INT64_MAX) + least_square;
        for (int lane = 0; lane < BMOD_LANES; lane++) result[lane] = sqrt(result[lane]);
        result = 1 / result;
        break;
    default: call_function(pack, values + *operand, values + pack->result); return;
    }
    keep_lanes(pack, &result);
    LANES(values, pack->result) = result;
}

BMOD_VECTORISED double bmod_run_forward(BmodRun *run, const double *in, double *out) {
    const BmodCircuit *circuit = run->circuit;
    const int *operands = circuit->operands.items, *outputs = circuit->outputs, n = circuit->n_inputs;
    double *values = memcpy(run->values, in, (size_t)n * sizeof *in);
    for (const BmodPack *pack = circuit->packs.items, *end = pack + circuit->packs.count; pack < end; pack++)
        run_pack(pack, operands + pack->first, values);
    for (int i = 0; out && i < n; i++) out[i] = values[outputs[i]];
    return values[outputs[n]];
}

/* A product's knob, if it has one, is its second operand. */
BMOD_INLINE void reverse_products(const int *operand, int count, const BmodLanes *adjoint,
                                  const double *values, double *adjoints) {
    for (const int *end = operand + 2 * (ptrdiff_t)count; operand < end; operand += 2) {
        const int a = operand[0], b = operand[1];
        if (a >= 0) LANES(adjoints, a) += *adjoint * LANES(values, b);
        if (b >= 0) LANES(adjoints, b) += *adjoint * LANES(values, a);
    }
}

BMOD_INLINE void reverse_pack(const BmodPack *pack, const int *operand, const double *values,
                              double *adjoints) {
    BmodLanes adjoint = LANES(adjoints, pack->result), y = LANES(values, pack->result);
    switch (pack->op) {
    case BMOD_PACK_DOT: adjoint = (BmodLanes){0} + adjoints[pack->result]; /* fall through */
    case BMOD_PACK_SUM:
        reverse_products(operand, pack->n_added, &adjoint, values, adjoints);
        adjoint = -adjoint;
        reverse_products(operand + 2 * (ptrdiff_t)pack->n_added, pack->n_terms - pack->n_added, &adjoint,
                         values, adjoints);
        return;
    case BMOD_PACK_SPLAT: adjoints[*operand] += bmod_lanes_sum(&adjoint); return;
    case BMOD_PACK_GATHER:
        for (int lane = 0; lane < pack->n_lanes; lane++)
            adjoints[operand[lane]] += adjoints[pack->result + lane];
        return;
    case BMOD_PACK_INVERSE: LANES(adjoints, *operand) -= adjoint * y * y; return;
    case BMOD_PACK_INVERSE_ROOT:
        LANES(adjoints, *operand) -=
            (BmodLanes)((Bits)(0.5 * adjoint * y * y * y) ^ ((Bits)LANES(values, *operand) & INT64_MIN));
        return;
    default: LANES(adjoints, *operand) += adjoint * LANES(values, pack->result + BMOD_LANES);
    }
}

BMOD_VECTORISED void bmod_run_backward(BmodRun *run, double *gradient) {
    const BmodCircuit *circuit = run->circuit;
    const int *operands = circuit->operands.items, *outputs = circuit->outputs, n = circuit->n_inputs;
    const double *values = run->values;
    double *adjoints = memset(run->adjoints, 0, (size_t)circuit->n_slots * sizeof *gradient);
    for (int i = 0; i < n; i++) adjoints[outputs[i]] += gradient[i];
    adjoints[outputs[n]] += 1;
    const BmodPack *packs = circuit->packs.items;
    for (int k = circuit->packs.count - 1; k >= 0; k--)
        reverse_pack(&packs[k], operands + packs[k].first, values, adjoints);
    memcpy(gradient, adjoints, (size_t)n * sizeof *gradient);
}
