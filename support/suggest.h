/* support/suggest.h: the known name that a mistyped one most likely stands for.
 *
 *     Suggestion suggestion = {.typed = name};
 *     for (...) suggest_consider(&suggestion, candidate);
 *     if (suggestion.best) ...
 */
#ifndef BMOD_SUPPORT_SUGGEST_H
#define BMOD_SUPPORT_SUGGEST_H

typedef struct {
    const char *typed;
    const char *best; /* NULL until a candidate is near enough */
    int distance;
} Suggestion;

/* Near enough is one edit per three characters, ignoring case. The first of equally near candidates wins. */
void suggest_consider(Suggestion *suggestion, const char *candidate);

/* The same over an array; NULL if none is near. */
const char *suggest_nearest(const char *typed, const char *const *candidates, int n_candidates);

#endif
