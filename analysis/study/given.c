/* The outcomes that new rows give. Each outcome is predicted given the others, and never given itself, so its
 * prediction is the same whether or not the row has it. */
#include "analysis/study/cache.h"

#include "analysis/study/data_rows.h"
#include "analysis/study/new_data.h"
#include "sema/questions/hierarchy.h"

#include <math.h>

/* The share of its rows in which new data give the outcome. */
static double share_given(const BmodData *data, const char *outcome) {
    if (!new_data_gives(data, outcome)) return 0;
    const DataRows rows = data_rows_of(data, outcome);
    int64_t count = 0;
    for (int64_t i = 0; i < rows.count; i++) count += !data_row_is_missing(rows, i);
    return count ? (double)count / (double)rows.count : 0;
}

static bool is_told_of(const BmodData *data, const Varying *parameter) {
    for (int i = 0; parameter->is_by_row && i < parameter->outcomes.count; i++)
        if (share_given(data, parameter->outcomes.items[i]) > 0) return true;
    return false;
}

static void add_word(Arena *arena, BmodWords *words, const char *word) {
    if (!bmod_has_word(words, word)) LIST_PUSH(arena, *words, word);
}

void request_given(const Question *question, TypedModel *model, DeriveRequest *request) {
    Arena *arena = question->study->arena;
    const BmodWords outcomes = model_outcome_names(arena, model);
    for (int i = 0; i < outcomes.count; i++)
        if (share_given(question->data, outcomes.items[i]) == 1)
            LIST_PUSH(arena, request->given, outcomes.items[i]);
    const Hierarchy hierarchy = hierarchy_of(arena, model);
    const Varying *const first = hierarchy.parameters.items;
    for (int i = 0; i < hierarchy.parameters.count; i++)
        request->is_conditional |= first[i].is_shared && is_told_of(question->data, &first[i]);
    for (int i = 0; request->is_conditional && i < hierarchy.parameters.count; i++) {
        if (!is_told_of(question->data, &first[i])) continue;
        add_word(arena, &request->parameters, first[i].variable->name);
        add_word(arena, &request->summed, first[i].variable->name);
    }
}

typedef enum { OF_CAUSE, OF_EFFECT } Link;

/* An outcome at that end of a chain that the row lacks, or NULL. */
static const Subject *lacked_in_row(const Question *question, Link link, int row) {
    for (int s = 0; s < question->derived->subjects.count; s++) {
        const Subject *subject = &question->derived->subjects.items[s];
        const Elements *elements = &question->elements[s];
        if ((link == OF_CAUSE ? subject->is_cause : subject->has_cause) && row < elements->count &&
            isnan(elements->items[row].observed))
            return subject;
    }
    return NULL;
}

/* A fitted row keeps its mediator only to fill a gap. Otherwise it is replicated whole, as it is under
 * settings that may move the mediator. */
bool question_mark_given(Question *question, const NewData *new_data, BmodError *error) {
    const BmodDataRequest files = new_data->files ? bmod_data_request(new_data->files) : (BmodDataRequest){0};
    const bool fills_gaps = !bmod_data_request_has_files(&files) && !files.n_settings;
    for (int s = 0; s < question->derived->subjects.count; s++) {
        const Subject *subject = &question->derived->subjects.items[s];
        if (subject->variable->block != BLOCK_DATA) continue;
        const bool is_new = new_data_gives(question->data, subject->variable->name);
        for (int k = 0; k < question->elements[s].count; k++) {
            Element *element = &question->elements[s].items[k];
            element->is_given = element->weight > 0 && !isnan(element->observed) &&
                                (is_new || (fills_gaps && lacked_in_row(question, OF_EFFECT, k)));
            const Subject *cause = element->is_given && subject->is_evidence && subject->has_cause
                                       ? lacked_in_row(question, OF_CAUSE, k)
                                       : NULL;
            if (cause)
                return bmod_fail(
                    error,
                    "row %lld gives %s but not %s, which is needed to learn from it of the row's "
                    "other outcomes. Give both there, or neither",
                    (long long)element->row, subject->name, cause->name);
        }
    }
    return true;
}
