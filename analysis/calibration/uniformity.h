/* analysis/calibration/uniformity.h: whether ranks are uniform, by their distribution function at all points
 * at once (Saeilynoja, Buerkner and Vehtari 2022). */
#ifndef BMOD_ANALYSIS_CALIBRATION_UNIFORMITY_H
#define BMOD_ANALYSIS_CALIBRATION_UNIFORMITY_H

#include <stdint.h>

/* Ranks are from 0 to one less than this. */
enum { N_RANKS = 100 };

/* For each rank, the least and the greatest count of ranks up to it. */
typedef struct {
    int64_t least[N_RANKS], most[N_RANKS];
} RankBand;

/* The chance that uniform ranks stray as far, at any point, as those that have these counts. */
double uniformity_p_value(const int64_t counts[N_RANKS]);

/* The narrowest band that n uniform ranks leave with no more than that chance. */
RankBand uniformity_band(int64_t n, double chance);

#endif
