#include "analysis/loo/shared.h"

#include "analysis/study/cache.h"
#include "analysis/study/data_rows.h"
#include "analysis/study/points.h"

bool loo_has_lags(const Loo *loo) {
    if (!loo->question) return false;
    LIST_EACH (entry, loo->question->data->schema->variables)
        if (entry->as == AS_HAS_EARLIER) return true;
    return false;
}

/* What the fits say of one row of the table. */
typedef struct {
    int n_points, n_without_lags;
    double observed;
    bool disagree;
} RowTally;

typedef LIST(RowTally) RowTallies;

static RowTally *tally_at(Arena *arena, RowTallies *tallies, int64_t row) {
    while (tallies->count <= row) LIST_PUSH(arena, *tallies, (RowTally){0});
    return &tallies->items[row];
}

static void tally_fit(const Loo *loo, RowTallies *tallies) {
    const Outcome *outcome = loo->question->outcomes.items;
    for (int64_t i = 0; i < outcome->count; i++) {
        RowTally *tally = tally_at(loo->arena, tallies, outcome->rows[i]);
        tally->disagree |= tally->n_points++ &&
                           !(fabs(tally->observed - outcome->observed[i]) <= 1e-14 * fabs(tally->observed));
        tally->observed = outcome->observed[i];
    }
    const BmodData *data = loo->question->data;
    const char *name = loo->question->derived->subjects.items[0].variable->name;
    const DataRows rows = data_rows_of(data, name);
    LIST_EACH (entry, data->schema->variables) {
        if (entry->as != AS_USABLE || !rows.table ||
            schema_frame_of(data->schema, entry) !=
                schema_frame_of(data->schema, schema_variable(data->schema, name)))
            continue;
        const DataVariable *has_lags = variable_named(data, entry->name);
        for (int64_t i = 0; i < rows.count; i++)
            if (data_element(has_lags, i) == 0)
                tally_at(loo->arena, tallies, data_row_ordinal(rows, i))->n_without_lags++;
    }
}

void loos_mark_shared(Loo *const *loos, int count) {
    RowTallies tallies = {0};
    for (int f = 0; f < count; f++) {
        const Question *points = loos[f]->question;
        if (!points || points->derived->subjects.count != 1) return;
        tally_fit(loos[f], &tallies);
    }
    bool has_shared = false, has_unshared = false;
    LIST_EACH (tally, tallies) {
        if (tally->disagree || (tally->n_points && tally->n_points + tally->n_without_lags < count)) return;
        has_shared |= tally->n_points == count;
        has_unshared |= tally->n_points && tally->n_points < count;
    }
    for (int f = 0; has_shared && has_unshared && f < count; f++) {
        Loo *loo = loos[f];
        loo->is_shared = ARENA_ARRAY(loo->arena, bool, loo->n_points);
        for (int64_t i = 0; i < loo->n_points; i++) {
            loo->is_shared[i] =
                tally_at(loo->arena, &tallies, loo->question->outcomes.items->rows[i])->n_points == count;
            loo->is_unreliable[i] &= loo->is_shared[i];
        }
    }
}
