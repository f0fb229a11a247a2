/* analysis/study/lattice.h: an even lattice of nodes that closes in on a density of a few standard scores.
 * Its owner weighs every node, and then lets it adapt, until it has settled. */
#ifndef BMOD_ANALYSIS_STUDY_LATTICE_H
#define BMOD_ANALYSIS_STUDY_LATTICE_H

#include <stdbool.h>
#include <stdint.h>

enum { MOST_SCORES = 3 };

typedef struct {
    int rank, side; /* the scores, and the nodes along each */
} LatticeShape;

typedef struct {
    /* The node at the place u has the scores centre + factor (u + shift * step), with a lower triangular
     * factor. */
    double centre[MOST_SCORES], factor[MOST_SCORES][MOST_SCORES], shift[MOST_SCORES];
    /* Of the nodes so far, the log of the greatest weight, and the total in units of that; and the weighted
     * means of u, of u u', and of a sign that alternates along each axis. */
    double log_unit, total, first[MOST_SCORES], second[MOST_SCORES][MOST_SCORES], ripple[MOST_SCORES];
} Lattice;

typedef struct {
    double step, place[MOST_SCORES], sign[MOST_SCORES];
} LatticeNode;

/* The coarsest shape, and the next finer and wider one. */
LatticeShape lattice_shape(int rank);
LatticeShape lattice_refined(LatticeShape shape);
int64_t lattice_count(LatticeShape shape);
LatticeNode lattice_node(LatticeShape shape, int64_t number);

/* That of standard normal scores. */
Lattice lattice_new(void);
/* Forgets the weights. */
void lattice_clear(Lattice *lattice);
double lattice_score(const Lattice *lattice, const LatticeNode *node, int axis);
/* Returns the node's share of all the weight so far. */
double lattice_add(Lattice *lattice, LatticeShape shape, const LatticeNode *node, double log_density);
double lattice_log_integral(const Lattice *lattice, LatticeShape shape);

typedef enum {
    LATTICE_SETTLED,
    LATTICE_MOVED,  /* to the weights' mean and covariance */
    LATTICE_COARSE, /* it is in the right place, but the density has detail between its nodes */
    LATTICE_EMPTY,  /* no node has any weight */
} LatticeState;

LatticeState lattice_adapt(Lattice *lattice, LatticeShape shape);
/* Whether its integral is right to about 0.1%, although it may not have settled. */
bool lattice_is_adequate(const Lattice *lattice, LatticeShape shape);

/* Adds a weight to a total, both as logs, and returns its share of the new total. */
double log_total_add(double *log_total, double log_weight);

#endif
