/* analysis/study/cache.h: what the files behind study.h and question.h share. */
#ifndef BMOD_ANALYSIS_STUDY_CACHE_H
#define BMOD_ANALYSIS_STUDY_CACHE_H

#include "analysis/study/question.h"
#include "sema/questions/derive.h"

/* One of the model's parameters, and its place among the values that questions take. */
typedef struct {
    const char *name;
    int rank;
    int64_t sizes[MAX_RANK];
    int64_t offset, count;
    int first_column; /* of the draws */
} Parameter;

struct StudyCache {
    TypedModel *models[SUM_ROWS + 1]; /* by Summing */
    BmodInstance *instance;
    LIST(Parameter) parameters;
    int64_t n_parameters; /* negative until they are listed */
    int64_t *states;      /* of each draw, once an exact fit is equalised */
};

void study_own_data(Study *study, BmodData *data);
/* These are NULL on failure. */
TypedModel *study_model(Study *study, Summing summing, BmodError *error);
BmodInstance *study_compile(Study *study, TypedModel *model, const BmodData *data, BmodError *error);
const Parameter *study_parameter(const Study *study, const char *name);
/* Whether a draw is a state of an exact fit that cannot occur. */
bool study_rules_out(const Study *study, int64_t draw);

/* What a derived program has said of one element of a subject. */
typedef struct {
    double observed;
    double weight; /* how many terms are about it */
    int64_t slot;  /* in the answer; negative if it has none */
    int64_t row;   /* what to call it */
    bool is_point;
    bool is_given;               /* the row's other outcomes are predicted given its observed value */
    const char *broken;          /* see Outcome */
    const Recorded *observation; /* or NULL */
} Element;

typedef LIST(Element) Elements; /* by key, less one */

/* Values that follow one another both in what a program saves and in its answer. */
typedef struct {
    int64_t source; /* negative where they are NaN */
    int64_t slot, count;
} SavedRun;

struct Question {
    Study *study;
    DeriveKind kind;
    Expectation expectation; /* see DeriveRequest for this and the next */
    const char *slope_along;
    bool completes;            /* likewise */
    bool is_whole;             /* likewise */
    LIST(SavedRun) saved_runs; /* then where its values are */
    double asked;              /* the category or time */
    const Derived *derived;
    const BmodData *data;
    const BmodInstance *instance;
    uint64_t seed;
    bool is_conditional;       /* see DeriveRequest */
    const char *summed_factor; /* the size of the one whose classes the points sum out, or NULL */
    bool narrows_fully;        /* the work that goes by row is done for the wanted rows only */
    int64_t *sources;   /* for each value of the program's point, its place among the parameters, or -1 */
    Elements *elements; /* of each subject */
    int64_t size;
    LIST(Outcome) outcomes;
};

typedef struct {
    int64_t first, last;
} KeyRange;

struct Asker {
    const Question *question;
    BmodEvaluator *evaluator;
    double *point, *values, *answer;
    bool is_laying_out;
    /* The slots [first_slot, end_slot) are wanted, and go to the start of `answer`. */
    int64_t first_slot, end_slot;
    const KeyRange *wanted;          /* the keys of those, for each subject; NULL for all */
    struct Conditioner *conditioner; /* made on first use */
};

/* asker.c */
/* Fills in the wanted part of the answer. */
bool asker_run(Asker *asker, const double *parameters, uint64_t stream, BmodError *error);
/* Runs the program once, at the asker's point. */
bool asker_generate(Asker *asker, uint64_t stream, BmodError *error);

/* conditioner.c */
/* In place of one run: many, at the nodes of the summed parameters. */
bool asker_condition(Asker *asker, uint64_t stream, BmodError *error);
void conditioner_free(struct Conditioner *conditioner);

/* held_out.c */
/* Has a request for points sum out the discrete parameters of one factor's levels, where it can. */
void request_held_out(Question *question, TypedModel *model, DeriveRequest *request);

/* given.c */
/* Adds to a request what new data give of the outcomes. */
void request_given(const Question *question, TypedModel *model, DeriveRequest *request);
/* Sets Element.is_given, once the slots are assigned. */
bool question_mark_given(Question *question, const NewData *new_data, BmodError *error);

/* question.c. `parameter` is for DERIVE_MARGINAL. */
Question *question_derive(Study *study, DeriveKind kind, const NewData *new_data, const char *parameter,
                          BmodError *error);

/* slots.c */
/* From the elements that the program listed: the answer's size, each element's slot, and the outcomes. */
bool question_assign_slots(Question *question, BmodError *error);

/* Always false. */
bool refuse_improper(const Subject *parameter, BmodError *error);

/* normaliser.c */
/* Fails unless draws from each prior in turn are draws from the model's joint prior. */
bool check_prior_draws(Question *draws, BmodError *error);

#endif
