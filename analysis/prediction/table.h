/* analysis/prediction/table.h: a fit's predictions, a row for each value: for rows of data, along predictors,
 * or averaged. effects.h gives contrasts and slopes in the same form. Results belong to the study. */
#ifndef BMOD_ANALYSIS_PREDICTION_TABLE_H
#define BMOD_ANALYSIS_PREDICTION_TABLE_H

#include "analysis/prediction/categories.h"
#include "analysis/study/grid.h"

typedef struct {
    const BmodDataOptions *data;              /* new rows, or none for the fitted ones */
    bool mean, probabilities, link, survival; /* what to predict: at most one */
    const double *times;                      /* of survival, which they imply */
    int n_times;
    bool missing, new_levels, hdi;
    BmodWords along;  /* predictors, whose values then make the rows */
    BmodWords values; /* of the first of them, in place of the usual ones */
    bool average;
    BmodWords by;
    const char *weights;
    GroupChoice groups;
    double mass;
    int64_t seed; /* negative: the fit's */
} PredictRequest;

/* Something that tells rows apart, such as a row's number, a predictor or a category. */
typedef struct {
    const char *name;
    enum { KEY_ROW, KEY_CONTRAST, KEY_ALONG, KEY_BY, KEY_CATEGORY, KEY_TIME } kind;
    int digits; /* along a number, how many significant ones its points need */
} RowKey;

/* A key's value. It has neither where the key does not apply. */
typedef struct {
    const char *text; /* or NULL */
    double number;    /* or NaN */
} Place;

static inline bool has_place(Place place) { return place.text || !isnan(place.number); }

typedef enum {
    FIELD_OBSERVED,
    FIELD_MEAN,
    FIELD_SD,
    FIELD_LOWER,
    FIELD_MEDIAN,
    FIELD_UPPER,
    FIELD_LOG_SCORE,
    FIELD_POSITIVE, /* the probability that an effect raises the outcome */
    FIELD_BELOW_ROPE,
    FIELD_IN_ROPE,
    FIELD_ABOVE_ROPE,
    N_FIELDS
} Field;

/* One thing that is predicted of an outcome, such as the probability of its second category. */
typedef struct {
    int outcome; /* its number in the question */
    const Categories *categories;
    Expectation
        expectation; /* EXPECT_CHANCE only for that of a success, and EXPECT_MEAN for a simulation too */
    bool is_probability, is_binary; /* the second if the outcome is 0 or 1 */
    Place place;                    /* the category or time */
    int position;                   /* from 0, among those of its outcome */
} Strand;

typedef struct {
    const Strand *strand;
    const Place *places;     /* one for each key */
    double fields[N_FIELDS]; /* NaN where there is none */
    double *draws;           /* NULL for a row of data, whose draws are made when they are needed */
    int64_t slot;            /* then in the question's answer */
    CensoredSide censoring;  /* unless there is none, the observed value is only a limit */
    double observed_upper;   /* of a censored interval; else NaN */
    bool is_identified;
} PredictedRow;

typedef struct {
    Study *study;
    PredictRequest request;
    Question *question; /* for rows of data; else NULL */
    LIST(RowKey) keys;
    bool has_field[N_FIELDS], has_censoring;
    LIST(PredictedRow) rows;
    const char *quantity; /* of an effect, such as "Slope along age"; else NULL */
    double no_effect;     /* its value where there is none */
    const double *rope;   /* its two ends, or NULL */
    const char *setting;  /* where the other predictors are held, or what is averaged over; may be empty */
    const char *unidentified; /* a sentence on the averages that the data do not identify, or NULL */
    const char *caveat;       /* a warning that the fit is incomplete, or NULL */
    BmodWords notes, footnotes, warnings; /* the first are best read before the rows */
} Prediction;

/* What is wrong with a request whatever the fit, in the command's words; else NULL. */
const char *predict_request_fault(const PredictRequest *request);

/* Whether its values are outcomes, and not expectations of them. */
bool prediction_simulates(const Prediction *prediction);

/* Lists the rows. The prediction has its caveat and notes even if this fails. */
bool prediction_begin(Prediction *prediction, Study *study, const PredictRequest *request, BmodError *error);
/* Gives the rows their statistics. */
bool prediction_summarise(Prediction *prediction, BmodError *error);

/* `values` has one for each row. Draws count from 1 in each chain. Returning false ends the visits. */
typedef bool PredictionVisitor(void *context, int64_t chain, int64_t draw, const double *values);
/* In order. */
bool prediction_each_draw(const Prediction *prediction, PredictionVisitor *visit, void *context,
                          BmodError *error);

/* For the files that fill a prediction in. The first gives it its request and caveat, and nothing else. */
void prediction_open(Prediction *prediction, Study *study, const PredictRequest *request);
/* With no statistics yet. It is good until the next. */
PredictedRow *prediction_add_row(Prediction *prediction, const Strand *strand, const Place *places);
void prediction_note(const Prediction *prediction, BmodWords *notes, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
