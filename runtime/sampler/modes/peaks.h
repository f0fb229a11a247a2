/* runtime/sampler/modes/peaks.h: sorts climbs by the peak that they reached.
 *
 * Two tops belong to one peak unless the density dips between them, which holds however far each climb got.
 * Peaks that are copies of each other count as one. But climbs that stall on one curved ridge have dips
 * between them too, so before there is a second peak, both must stand firm when their climbs go on. */
#ifndef BMOD_RUNTIME_SAMPLER_MODES_PEAKS_H
#define BMOD_RUNTIME_SAMPLER_MODES_PEAKS_H

#include "runtime/sampler/modes/scouts.h"
#include "runtime/sampler/modes/symmetry.h"

typedef struct {
    BmodClimb *best; /* if it has not rested, the peak may be a funnel, and is kept only as the highest */
    LIST(BmodClimb *) climbs; /* all that reached it */
    bool is_firm;             /* its best has been tried further */
} BmodPeak;

typedef struct {
    /* Set by the caller. */
    Arena *arena;
    const BmodCamp *camp;
    BmodSymmetry *symmetry;

    LIST(BmodPeak) peaks;
    LIST(BmodClimb *) waiting; /* until some climb has rested */
    /* Others are judged against the highest foot, or top at which two climbs ended alike, as those in a
     * funnel never do. */
    const BmodFoothold *standard;
    int64_t n_wasted; /* gradients, on tops that did not stand firm */
    bool has_dropped; /* a firm peak, as too low */
    bool is_rugged;   /* a climb has come to rest on a second peak, however low */
} BmodPeaks;

/* Leaves the peaks that are high enough to matter, the highest first. There are none until a climb has
 * rested. */
void bmod_peaks_add(BmodPeaks *peaks, BmodClimb *climbs, int count);

/* Rewrites the climb's footholds. NULL changes nothing. */
void bmod_relabel_climb(const BmodPeaks *peaks, const BmodRelabelling *relabelling, BmodClimb *climb);
/* The same, to the labelling that brings its top nearest to another. */
void bmod_align_climb(const BmodPeaks *peaks, const BmodFoothold *top, BmodClimb *climb);

#endif
