/* Predictive checks: which figures and statistics suit an outcome, and what they find. */
#include "present/report/departure.h"
#include "present/report/replicas.h"
#include "sema/questions/derive.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { MOST_OUTCOMES = 4, LEAST_FOR_SHAPE = 12, MOST_BY_ROW = 60, HISTOGRAM_BINS = 28 };

typedef enum { MEAN, SD, LEAST, GREATEST, SKEWNESS, ZEROS, N_STATISTICS } Statistic;

static const char *const statistic_names[N_STATISTICS] = {
    "mean", "standard deviation", "least value", "greatest value", "skewness", "number of zeros"};

static void describe(const double *values, int64_t count, double of[N_STATISTICS]) {
    double sum = 0, squares = 0, cubes = 0, least = INFINITY, greatest = -INFINITY, zeros = 0;
    for (int64_t i = 0; i < count; i++) {
        sum += values[i];
        least = values[i] < least ? values[i] : least;
        greatest = values[i] > greatest ? values[i] : greatest;
        zeros += values[i] == 0;
    }
    of[MEAN] = sum / (double)count;
    for (int64_t i = 0; i < count; i++) {
        const double deviation = values[i] - of[MEAN];
        squares += deviation * deviation;
        cubes += deviation * deviation * deviation;
    }
    of[SKEWNESS] = squares > 0 ? cubes * sqrt((double)count) / pow(squares, 1.5) : 0;
    of[SD] = sqrt(squares / (double)(count - 1)), of[LEAST] = least, of[GREATEST] = greatest,
    of[ZEROS] = zeros;
}

/* Of the central 99%, with bins that hold equally many of the values that whole numbers can take. On a log
 * axis, `sorted` holds logarithms. */
static void plot_histogram(Panel *panel, BmodSorted sorted, double grain) {
    double low = bmod_quantile(sorted, 0.005), high = bmod_quantile(sorted, 0.995),
           width = (high - low) / fmin(HISTOGRAM_BINS, 1.3 * sqrt((double)sorted.count));
    if (grain > 0) low = (floor(low / grain) - 0.5) * grain, width = grain * fmax(1, ceil(width / grain));
    if (!(width > 0)) width = low != 0 ? fabs(low) / 100 : 1;
    double left[HISTOGRAM_BINS + 2], right[HISTOGRAM_BINS + 2], counts[HISTOGRAM_BINS + 2] = {0};
    int n_bins = (int)fmin(HISTOGRAM_BINS + 2, floor((high - low) / width) + 1);
    for (int64_t i = 0; i < sorted.count; i++) {
        double bin = (sorted.values[i] - low) / width;
        if (bin >= 0 && bin < n_bins) counts[(int)bin]++;
    }
    for (int b = 0; b < n_bins; b++) left[b] = low + (b + 0.05) * width, right[b] = low + (b + 0.95) * width;
    for (int b = 0; b < n_bins && panel->x.is_log; b++) left[b] = exp(left[b]), right[b] = exp(right[b]);
    PLOT(panel, MARK_BARS, n_bins, .y = counts, .low = left, .high = right, .label = "Simulated");
}

/* Under wide priors a few sets are so far out that one bar would hold all the others. */
static bool wants_log_axis(BmodSorted sorted, double observed) {
    const double median = bmod_quantile(sorted, 0.5),
                 typical = median > 0 ? median : bmod_quantile(sorted, 0.75);
    return sorted.values[0] >= 0 && !(observed <= 0) && typical > 0 &&
           bmod_quantile(sorted, 0.995) > HISTOGRAM_BINS * typical;
}

static void plot_log_histogram(Figure *figure, Panel *panel, BmodSorted sorted) {
    Arena *arena = figure->arena;
    double *logs = bmod_array_in(arena, sorted.count);
    for (int64_t i = 0; i < sorted.count; i++) logs[i] = log(sorted.values[i]);
    const BmodSorted positive = sorted_draws(arena, logs, sorted.count);
    if (positive.count < sorted.count)
        figure->subtitle = arena_printf(arena, "Without %s where it is 0",
                                        counted(arena, sorted.count - positive.count, "data set"));
    panel->x = (Axis){arena_printf(arena, "%s (log scale)", panel->x.label), .is_log = true};
    plot_histogram(panel, positive, 0);
}

typedef struct {
    const char *name;
    double observed, grain;
    const double *simulated;
} Check;

static void judge_statistic(const Replicas *replicas, Figure *figure, const char *quantity, BmodSorted sorted,
                            double observed) {
    const UsualRange usual = usual_range(sorted);
    const double beyond = fmax(usual.low - observed, observed - usual.high);
    if (!(beyond > usual.margin + 1e-12 * fabs(observed))) return;
    const int digits = (int)fmin(15, 4 + fmax(0, log10(fabs(observed) / beyond) - 1));
    name_misfit(replicas, figure,
                "The %s is %.*g, but %s of the data sets simulated from the %s have %.*g to %.*g.", quantity,
                digits, observed, usual.is_trimmed ? "99%" : "all",
                fit_is_prior(replicas->fit) ? "prior" : "fit", digits, usual.low, digits, usual.high);
}

static void add_check(Section *section, const Replicas *replicas, Check check) {
    Arena *arena = section->page->arena;
    BmodSorted sorted = sorted_draws(arena, check.simulated, replicas->n_sets);
    if (!sorted.count) return;
    const char *outcome = replicas->categories.name;
    const char *quantity = arena_printf(arena, "%s of %s", check.name, scale_name(replicas));
    Figure *figure = section_figure(section, "check", arena_printf(arena, "%s of %s", check.name, outcome),
                                    arena_printf(arena, "%s: %s", outcome, check.name));
    figure->subtitle = scale_key(replicas);
    Panel *panel = figure_add_panel(figure, NULL, (Axis){quantity, .is_whole = check.grain == 1},
                                    (Axis){"Data sets", .is_whole = true});
    if (wants_log_axis(sorted, replicas->observed ? check.observed : NAN))
        plot_log_histogram(figure, panel, sorted);
    else
        plot_histogram(panel, sorted, check.grain);
    if (!replicas->observed) return;
    PLOT(panel, MARK_X_RULES, 1, &check.observed, .colour = COLOUR_INK, .size = 2.2, .label = "Observed");
    judge_statistic(replicas, figure, quantity, sorted, check.observed);
}

/* Of censored data, the median over their completions, so that no one of these decides a verdict. */
static void describe_observed(const Replicas *replicas, double of[N_STATISTICS]) {
    Arena *scratch = arena_new();
    const int count = replicas->completed ? replicas->n_sets : 1;
    double *each = bmod_array_in(scratch, (int64_t)count * N_STATISTICS);
    for (int set = 0; set < count; set++)
        describe(observed_in(replicas, set), replicas->n_rows, each + set * N_STATISTICS);
    memcpy(of, count > 1 ? spread_of(scratch, each, count, N_STATISTICS).middle : each,
           N_STATISTICS * sizeof *of);
    arena_free(scratch);
}

static void add_statistics(Section *section, Reported *fit, const Replicas *replicas, const Statistic *which,
                           int count) {
    double of[N_STATISTICS], *simulated[N_STATISTICS];
    for (int s = 0; s < N_STATISTICS; s++) simulated[s] = bmod_array_in(fit->arena, replicas->n_sets);
    for (int set = 0; set < replicas->n_sets; set++) {
        describe(replica(replicas, set), replicas->n_rows, of);
        for (int s = 0; s < N_STATISTICS; s++) simulated[s][set] = of[s];
    }
    if (replicas->observed) describe_observed(replicas, of);
    for (const Statistic *s = which; s < which + count; s++) {
        double grain = !replicas->outcome->is_int || *s == SD ? 0
                       : *s == MEAN                           ? 1 / (double)replicas->n_rows
                                                              : 1;
        add_check(section, replicas, (Check){statistic_names[*s], of[*s], grain, simulated[*s]});
    }
}

static bool is_within(const double *values, int64_t count, double low, double high) {
    for (int64_t i = 0; i < count; i++)
        if (!(values[i] >= low && values[i] <= high)) return false;
    return true;
}

static void add_binomial_calibration(Section *section, const Replicas *counts) {
    Arena *scratch = arena_new();
    const Replicas shares = as_shares(scratch, counts);
    add_calibration(section, &shares);
    arena_free(scratch);
}

static void add_whole_outcome(Section *section, Reported *fit, const Replicas *replicas) {
    const Distribution *distribution = replicas->outcome->distribution;
    int64_t total = replicas->n_sets * replicas->n_rows;
    if (is_within(replicas->sets, total, 0, 1)) {
        add_calibration(section, replicas);
        add_statistics(section, fit, replicas, (Statistic[]){MEAN}, 1);
    } else if (distribution && distribution->is[TRAIT_ORDINAL]) {
        add_statistics(section, fit, replicas, (Statistic[]){MEAN, SD}, 2);
    } else if (!distribution || !distribution->is[TRAIT_NOMINAL]) {
        if (distribution && distribution->is[TRAIT_BINOMIAL]) add_binomial_calibration(section, replicas);
        if (replicas->n_rows >= LEAST_FOR_SHAPE) add_residuals(section, replicas);
        bool has_zeros =
            !is_within(replicas->sets, total, 1, INFINITY) ||
            (replicas->observed && !is_within(replicas->observed, replicas->n_rows, 1, INFINITY));
        add_statistics(section, fit, replicas, (Statistic[]){MEAN, SD, GREATEST, has_zeros ? ZEROS : LEAST},
                       4);
    }
}

/* Figures and statistics pass over such values, so they would flatter the fit. */
static void note_overflow(Reported *fit, const Replicas *replicas) {
    int n_spoilt = 0;
    for (int set = 0; set < replicas->n_sets; set++)
        n_spoilt += !is_within(replica(replicas, set), replicas->n_rows, -DBL_MAX, DBL_MAX);
    if (!n_spoilt) return;
    LIST_PUSH(
        fit->arena, fit->gaps,
        arena_printf(
            fit->arena,
            "In %s of the %s simulated data sets, some values of %s are too large to compute, or "
            "undefined. The figures leave those out.%s",
            grouped(fit->arena, n_spoilt), grouped(fit->arena, replicas->n_sets), replicas->categories.name,
            fit_is_prior(fit) ? " The priors allow far more than is plausible: try narrower ones." : ""));
}

static void add_outcome(Section *section, Reported *fit, const Replicas *replicas) {
    bool is_int = replicas->outcome->is_int;
    note_overflow(fit, replicas);
    fit->n_outcomes_judged += is_judged(replicas);
    if (replicas->n_rows == 1) {
        add_check(section, replicas,
                  (Check){"value", replicas->observed ? *replicas->observed : NAN, is_int, replicas->sets});
        return;
    }
    if (replicas->completed) add_kaplan_meier(section, replicas);
    if (replicas->n_rows >= LEAST_FOR_SHAPE) (is_int ? add_frequencies : add_overlay)(section, replicas);
    if (replicas->n_rows < LEAST_FOR_SHAPE ||
        (replicas->n_rows <= MOST_BY_ROW && !replicas->is_weighted &&
         !is_within(replicas->sets, replicas->n_sets * replicas->n_rows, 0, 1)))
        add_rows(section, replicas);
    if (is_int) {
        add_whole_outcome(section, fit, replicas);
        return;
    }
    if (replicas->n_rows >= LEAST_FOR_SHAPE) add_residuals(section, replicas);
    add_statistics(section, fit, replicas, (Statistic[]){MEAN, SD, LEAST, GREATEST, SKEWNESS},
                   replicas->n_rows < LEAST_FOR_SHAPE ? 2 : 5);
}

static void say_how_recorded(Section *section, const Replicas *replicas) {
    const char *name = replicas->categories.name;
    if (replicas->completed)
        section_say(section, ITEM_TEXT,
                    "Some values of %s are censored. Apart from a Kaplan-Meier curve, the figures and "
                    "statistics complete each by a "
                    "draw from the fit within its limits, so they can show a misfit only where the data have "
                    "something to say.",
                    name);
    if (replicas->is_weighted)
        section_say(section, ITEM_TEXT, "Each row of %s is counted in proportion to its weight.", name);
}

static void add_outcomes(Section *section, Reported *fit, const Replicas *replicas, int count) {
    section_say(section, ITEM_TEXT, "%s were simulated, each from one draw of the %s. %s",
                counted(fit->arena, replicas->n_sets, "data set"), fit_is_prior(fit) ? "prior" : "posterior",
                fit_is_prior(fit)
                    ? "They should cover all that could plausibly be seen, and little that could not."
                    : "If the model suits the data, the observed ones look like one more of them.");
    for (int i = 0; i < count && i < MOST_OUTCOMES; i++) say_how_recorded(section, &replicas[i]);
    for (int i = 0; i < count && i < MOST_OUTCOMES; i++)
        if (replicas[i].n_rows) add_outcome(section, fit, &replicas[i]);
    if (count <= MOST_OUTCOMES) return;
    const char *gap =
        arena_printf(fit->arena, "Only the first %d of %d outcomes are checked.", MOST_OUTCOMES, count);
    section_say(section, ITEM_OMISSION, "%s", gap);
    LIST_PUSH(fit->arena, fit->gaps, gap);
}

/* Every term is known to be a prior. */
static bool lacks_outcomes(Study *study) {
    BmodError unused;
    return !model_outcome_names(study->arena, study->model).count &&
           question_new(study, ASK_TOTALS, NULL, &unused);
}

void add_checks(Section *section, Reported *fit) {
    if (!fit->study) {
        section_say(section, ITEM_OMISSION, "Not shown: %s.", fit->why_no_study);
        return;
    }
    Arena *scratch = arena_new();
    BmodError error;
    int count = 0;
    const Replicas *replicas = replicate(fit, scratch, MOST_OUTCOMES, &count, &error);
    if (replicas && count) {
        add_outcomes(section, fit, replicas, count);
    } else if (replicas || lacks_outcomes(fit->study)) {
        section_say(section, ITEM_OMISSION, "Not shown: the model has no outcome.");
    } else {
        section_say(section, ITEM_OMISSION, "Not shown: %s.", error.text);
        LIST_PUSH(fit->arena, fit->gaps,
                  arena_printf(fit->arena, "No data could be simulated: %s.", error.text));
    }
    arena_free(scratch);
}
