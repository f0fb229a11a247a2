#include "analysis/study/lattice.h"

#include <math.h>
#include <string.h>

/* How far the weights' mean and covariance, in the lattice's own units, may be from 0 and the identity. */
static const double MOST_MISFIT = 0.25;
/* The error of a lattice with every other node. That of the whole is far less, unless the density jumps. */
static const double MOST_RIPPLE = 0.02;
/* A node whose log weight is this far below the greatest adds nothing, even with a value of 1e30. */
static const double NEGLIGIBLE_GAP = -100;

LatticeShape lattice_shape(int rank) {
    /* These reach 6, 4 and 3 standard deviations. */
    static const int sides[MOST_SCORES + 1] = {1, 24, 12, 8};
    return (LatticeShape){rank, sides[rank]};
}

LatticeShape lattice_refined(LatticeShape shape) { return (LatticeShape){shape.rank, 2 * shape.side}; }

int64_t lattice_count(LatticeShape shape) { return (int64_t)pow(shape.side, shape.rank); }

/* For a normal density, this balances the error of the spacing with that of the missing tails. */
static double step_of(LatticeShape shape) { return sqrt(2 * M_PI / shape.side); }

LatticeNode lattice_node(LatticeShape shape, int64_t number) {
    LatticeNode node = {.step = step_of(shape)};
    for (int i = 0; i < shape.rank; i++, number /= shape.side) {
        node.place[i] = ((double)(number % shape.side) - 0.5 * (shape.side - 1)) * node.step;
        node.sign[i] = number % shape.side % 2 ? 1 : -1;
    }
    return node;
}

Lattice lattice_new(void) {
    Lattice lattice = {.log_unit = -INFINITY};
    for (int i = 0; i < MOST_SCORES; i++) lattice.factor[i][i] = 1;
    return lattice;
}

/* The first node with any weight has all of it, and so replaces the means. */
void lattice_clear(Lattice *lattice) { lattice->log_unit = -INFINITY; }

static double place_of(const Lattice *lattice, const LatticeNode *node, int axis) {
    return node->place[axis] + lattice->shift[axis] * node->step;
}

double lattice_score(const Lattice *lattice, const LatticeNode *node, int axis) {
    double score = lattice->centre[axis];
    for (int j = 0; j <= axis; j++) score += lattice->factor[axis][j] * place_of(lattice, node, j);
    return score;
}

double log_total_add(double *log_total, double log_weight) {
    if (!isfinite(log_weight)) return 0;
    const double ratio = exp(-fabs(log_weight - *log_total));
    const double share = (log_weight > *log_total ? 1 : ratio) / (1 + ratio);
    *log_total = fmax(*log_total, log_weight) + log1p(ratio);
    return share;
}

double lattice_add(Lattice *lattice, LatticeShape shape, const LatticeNode *node, double log_density) {
    const double gap = log_density - lattice->log_unit;
    if (!isfinite(log_density) || gap < NEGLIGIBLE_GAP) return 0;
    const double ratio = exp(-fabs(gap));
    lattice->total = gap > 0 ? 1 + lattice->total * ratio : lattice->total + ratio;
    if (gap > 0) lattice->log_unit = log_density;
    const double share = (gap > 0 ? 1 : ratio) / lattice->total;
    for (int i = 0; i < shape.rank; i++) {
        const double place = place_of(lattice, node, i);
        lattice->first[i] += share * (place - lattice->first[i]);
        lattice->ripple[i] += share * (node->sign[i] - lattice->ripple[i]);
        for (int j = 0; j <= i; j++)
            lattice->second[i][j] += share * (place * place_of(lattice, node, j) - lattice->second[i][j]);
    }
    return share;
}

double lattice_log_integral(const Lattice *lattice, LatticeShape shape) {
    double sum = lattice->log_unit + log(lattice->total);
    for (int i = 0; i < shape.rank; i++) sum += log(lattice->factor[i][i] * step_of(shape));
    return sum;
}

static double covariance(const Lattice *lattice, int i, int j) {
    return lattice->second[i][j] - lattice->first[i] * lattice->first[j];
}

/* By the Cholesky factor of the covariance. A peak that one node has caught may lie anywhere about it, so the
 * lattice shrinks only so far at a time; and it grows where the weight lies at its edge. */
static void move(Lattice *lattice, LatticeShape shape) {
    const double step = step_of(shape), edge = (0.5 * (shape.side - 1) - 1) * step;
    double root[MOST_SCORES][MOST_SCORES] = {0};
    for (int i = 0; i < shape.rank; i++) {
        const double least = fabs(lattice->first[i]) > edge ? 2 : step / 4;
        for (int j = 0; j <= i; j++) {
            double rest = covariance(lattice, i, j);
            for (int k = 0; k < j; k++) rest -= root[i][k] * root[j][k];
            root[i][j] = j < i ? rest / root[j][j] : sqrt(fmax(rest, least * least));
        }
    }
    for (int i = 0; i < shape.rank; i++) {
        double row[MOST_SCORES] = {0};
        for (int k = 0; k <= i; k++) {
            lattice->centre[i] += lattice->factor[i][k] * lattice->first[k];
            for (int j = 0; j <= k; j++) row[j] += lattice->factor[i][k] * root[k][j];
        }
        memcpy(lattice->factor[i], row, sizeof row);
    }
}

LatticeState lattice_adapt(Lattice *lattice, LatticeShape shape) {
    if (isinf(lattice->log_unit)) return LATTICE_EMPTY;
    double misfit = 0, ripple = 0;
    for (int i = 0; i < shape.rank; i++) {
        misfit = fmax(misfit, fabs(lattice->first[i]));
        ripple = fmax(ripple, fabs(lattice->ripple[i]));
        for (int j = 0; j <= i; j++) misfit = fmax(misfit, fabs(covariance(lattice, i, j) - (i == j)));
    }
    if (misfit <= MOST_MISFIT) return ripple <= MOST_RIPPLE ? LATTICE_SETTLED : LATTICE_COARSE;
    move(lattice, shape);
    return LATTICE_MOVED;
}

/* For a normal density the error is twice the fourth power of the ripple. A peak midway between two nodes has
 * no ripple, but a variance of a quarter of the step squared. */
bool lattice_is_adequate(const Lattice *lattice, LatticeShape shape) {
    const double most_ripple = 0.1, least_variance = 0.4, reach = 4.5, step = step_of(shape);
    const double variance = covariance(lattice, 0, 0);
    return shape.rank == 1 && isfinite(lattice->log_unit) && fabs(lattice->ripple[0]) <= most_ripple &&
           variance >= least_variance * step * step &&
           fabs(lattice->first[0]) + reach * sqrt(variance) <= 0.5 * shape.side * step;
}
