#include "support/suggest.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

enum { LONGEST_NAME = 100 };

static bool same_letter(char a, char b) { return tolower((unsigned char)a) == tolower((unsigned char)b); }

static int least(int a, int b) { return a < b ? a : b; }

/* Insertions, deletions, substitutions and swaps of neighbours (optimal string alignment). */
static int edit_distance(const char *a, int n, const char *b, int m) {
    int rows[3][LONGEST_NAME + 1] = {{0}};
    for (int j = 0; j <= m; j++) rows[0][j] = j;
    for (int i = 1; i <= n; i++) {
        int *row = rows[i % 3];
        const int *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (int j = 1; j <= m; j++) {
            row[j] = least(least(above[j], row[j - 1]) + 1, above[j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                row[j] = least(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[n % 3][m];
}

void suggest_consider(Suggestion *suggestion, const char *candidate) {
    size_t n = strlen(suggestion->typed), m = strlen(candidate);
    if (n > LONGEST_NAME || m > LONGEST_NAME) return;
    int distance = edit_distance(suggestion->typed, (int)n, candidate, (int)m);
    if (3 * (size_t)distance > (n > m ? n : m)) return;
    if (suggestion->best && distance >= suggestion->distance) return;
    suggestion->best = candidate;
    suggestion->distance = distance;
}

const char *suggest_nearest(const char *typed, const char *const *candidates, int n_candidates) {
    Suggestion suggestion = {.typed = typed};
    for (int i = 0; i < n_candidates; i++) suggest_consider(&suggestion, candidates[i]);
    return suggestion.best;
}
