/* analysis/loo/walls.h: points that bound the parameters, as the largest y does in y ~ uniform(0, theta). No
 * draw lies where such a point alone rules it out, so no weights can leave it out, however even they are. */
#ifndef BMOD_ANALYSIS_LOO_WALLS_H
#define BMOD_ANALYSIS_LOO_WALLS_H

#include "analysis/loo/loo.h"

/* Gives them an infinite Pareto k, and sets `has_walls`. */
void loo_find_walls(Loo *loo);

#endif
