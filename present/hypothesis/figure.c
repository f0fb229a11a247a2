/* A panel for each finding, or for each of its elements. */
#include "analysis/draws/arrays.h"
#include "analysis/draws/density.h"
#include "analysis/draws/derived.h"
#include "analysis/snippet.h"
#include "ast/build.h"
#include "present/hypothesis/findings.h"
#include "runtime/diagnostics/estimates.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <string.h>

enum { MOST_PANELS = 12, PRIOR_POINTS = 301 };

/* One quantity's distribution: a curve or, if it is discrete, a table. */
typedef struct {
    Panel *panel;
    Curve curve;
    BmodSorted table;
} Picture;

static BmodSorted table_of(Arena *arena, const BmodDraws *draws, const double *values) {
    const int64_t count = count_draws(draws);
    double *shares = bmod_array_in(arena, count);
    for (int64_t i = 0; i < count; i++) shares[i] = draws->is_exact ? draws->weights[i] : 1 / (double)count;
    BmodSorter sorter = bmod_sorter_new(arena, count);
    return bmod_weighted_table(&sorter, values, shares, bmod_array_in(arena, count));
}

static Picture picture_new(Figure *figure, const char *title, const char *name, const BmodDraws *draws,
                           const double *values) {
    Picture picture = {0};
    BmodSorted sorted = sorted_draws(figure->arena, values, count_draws(draws));
    bool is_discrete = draws->is_exact || bmod_looks_discrete(sorted);
    if (is_discrete)
        picture.table = table_of(figure->arena, draws, values);
    else
        picture.curve = density_curve(figure->arena, sorted, -INFINITY, INFINITY);
    const bool is_whole = is_discrete && are_whole(picture.table.values, picture.table.count);
    picture.panel =
        figure_add_panel(figure, title, (Axis){.label = name, .is_whole = is_whole},
                         (Axis){.label = is_discrete ? "Probability" : "Density", .includes_zero = true});
    PLOT(picture.panel, MARK_STEMS, picture.table.count, .x = picture.table.values, .y = picture.table.masses,
         .colour = COLOUR_GREY);
    return picture;
}

static void outline(const Picture *picture) {
    PLOT(picture->panel, MARK_LINE, picture->curve.count, .x = picture->curve.x, .y = picture->curve.y,
         .colour = COLOUR_INK, .size = 1.2);
}

static Curve masses_between(Arena *arena, BmodSorted table, double low, double high) {
    Curve masses = {0, bmod_array_in(arena, table.count), bmod_array_in(arena, table.count)};
    for (int64_t i = 0; i < table.count; i++)
        if (table.values[i] >= low && table.values[i] <= high)
            masses.x[masses.count] = table.values[i], masses.y[masses.count++] = table.masses[i];
    return masses;
}

/* Colours the part from low to high, ends included. */
static void shade(const Picture *picture, double low, double high, Colour colour, const char *label) {
    Panel *panel = picture->panel;
    const Curve curve = picture->curve;
    if (!curve.count) {
        const Curve masses = masses_between(panel->arena, picture->table, low, high);
        PLOT(panel, MARK_STEMS, masses.count, .x = masses.x, .y = masses.y, .colour = colour, .label = label);
        return;
    }
    /* An empty band still has its place in the legend. */
    Curve part = {0, curve.x, curve.y};
    if (low < curve.x[curve.count - 1] && high > curve.x[0])
        part = curve_part(panel->arena, curve, low, high);
    PLOT(panel, MARK_BAND, part.count, .x = part.x, .high = part.y, .colour = colour, .label = label,
         .opacity = 0.45);
}

static void draw_quantity(const Inquiry *inquiry, Figure *figure, const Finding *finding, int element) {
    Arena *arena = figure->arena;
    const BmodEstimate *estimate = &finding->summary->estimates.items[element];
    const Chance *parts = finding->chances ? &finding->chances[element * N_ROPE_PARTS] : NULL;
    const double *rope = inquiry->rope.items, *hdi = estimate->hdi;
    const char *interval = arena_printf(arena, "%g%% HDI", 100 * finding->summary->mass);
    const char *title =
        parts ? arena_printf(arena, "%.1f%% below, %.1f%% inside, %.1f%% above",
                             100 * parts[ROPE_BELOW].probability, 100 * parts[ROPE_INSIDE].probability,
                             100 * parts[ROPE_ABOVE].probability)
              : arena_printf(arena, "Median %.3g, %s %.3g to %.3g", estimate->of[BMOD_MEDIAN], interval,
                             hdi[0], hdi[1]);
    Picture picture = picture_new(figure, title, estimate->column->shown, finding->values,
                                  column_values(arena, finding->values, element));
    if (parts) {
        shade(&picture, -INFINITY, nextafter(rope[0], -INFINITY), COLOUR_BLUE, "Below");
        shade(&picture, rope[0], rope[1], COLOUR_GREY,
              arena_printf(arena, "Inside the ROPE, %g to %g", rope[0], rope[1]));
        shade(&picture, nextafter(rope[1], INFINITY), INFINITY, COLOUR_ORANGE, "Above");
        PLOT(picture.panel, MARK_X_RULES, 2, .x = rope, .colour = COLOUR_INK, .is_dashed = true);
        PLOT(picture.panel, MARK_X_INTERVALS, 1, .low = &hdi[0], .high = &hdi[1], .colour = COLOUR_INK,
             .size = 3, .label = interval);
    } else {
        shade(&picture, hdi[0], hdi[1], COLOUR_BLUE, interval);
    }
    outline(&picture);
}

/* What a condition is about: one quantity, and the constants that it is compared with. */
typedef struct {
    const Expr *quantity;
    const char *name;
    ExprList cuts;
    bool is_mixed;
} Subject;

static void find_subject(Arena *arena, const Expr *expr, Subject *subject) {
    if (!is_comparison(expr)) {
        subject->is_mixed = subject->is_mixed || !is_condition(expr);
        for (int i = 0; is_condition(expr) && i < expr->args.count; i++)
            find_subject(arena, expr->args.items[i], subject);
        return;
    }
    bool is_reversed = is_constant(expr->args.items[0]);
    Expr *quantity = expr->args.items[is_reversed], *cut = expr->args.items[!is_reversed];
    const char *name = span_text(arena, quantity->span);
    if (!is_constant(cut)) {
        bool is_sum = cut->op == OPERATOR_ADD || cut->op == OPERATOR_SUB;
        name = arena_printf(arena, is_sum ? "%s - (%s)" : "%s - %s", name, span_text(arena, cut->span));
        quantity = ast_binary(arena, expr->span, OPERATOR_SUB, quantity, cut);
        cut = ast_int(arena, expr->span, 0);
    }
    subject->is_mixed = subject->is_mixed || (subject->name && strcmp(subject->name, name));
    subject->quantity = quantity, subject->name = name;
    LIST_PUSH(arena, subject->cuts, cut);
}

/* The cuts divide the line into stretches and points, in each of which the condition holds throughout or not
 * at all. */
static void shade_where_true(const Picture *picture, BmodNumbers cuts, const BmodDraws *draws,
                             const double *values, const double *holds) {
    const int64_t n_draws = count_draws(draws);
    for (int piece = 0; piece <= 2 * cuts.count; piece++) {
        double low = piece ? cuts.items[(piece - 1) / 2] : -INFINITY,
               high = piece / 2 < cuts.count ? cuts.items[piece / 2] : INFINITY;
        if (piece % 2 == 0) low = nextafter(low, INFINITY), high = nextafter(high, -INFINITY);
        int64_t i = 0;
        while (i < n_draws &&
               !(values[i] >= low && values[i] <= high && (!draws->is_exact || draws->weights[i] > 0)))
            i++;
        if (i < n_draws && holds[i]) shade(picture, low, high, COLOUR_GREEN, "Where the hypothesis holds");
    }
}

static bool draw_event(const Inquiry *inquiry, Figure *figure, const Finding *finding) {
    Arena *arena = figure->arena;
    const Expression *expression = &finding->expression;
    Subject subject = {0};
    find_subject(arena, expression->tree, &subject);
    BmodDraws *cuts =
        subject.is_mixed
            ? NULL
            : expression_evaluate(&inquiry->saved, inquiry->diags, expression,
                                  ast_expr(arena, EXPR_ARRAY, expression->tree->span, subject.cuts), "");
    BmodDraws *quantity = cuts ? expression_evaluate(&inquiry->saved, inquiry->diags, expression,
                                                     subject.quantity, subject.name)
                               : NULL;
    bool is_drawable = quantity && cuts->columns.count == subject.cuts.count;
    BmodNumbers places = {0};
    for (int i = 0; is_drawable && i < subject.cuts.count; i++)
        LIST_PUSH(arena, places, column_values(arena, cuts, i)[count_draws(cuts) - 1]);
    if (is_drawable) gsl_sort(places.items, 1, (size_t)places.count);
    for (int e = 0; is_drawable && e < quantity->columns.count; e++) {
        const double *values = column_values(arena, quantity, e);
        const char *title = arena_printf(arena, "%s: probability %s", finding->values->columns.items[e].shown,
                                         probability_text(arena, &finding->chances[e]));
        Picture picture = picture_new(
            figure, title, arena_printf(arena, "%s", quantity->columns.items[e].shown), quantity, values);
        shade_where_true(&picture, places, quantity, values, column_values(arena, finding->values, e));
        PLOT(picture.panel, MARK_X_RULES, places.count, .x = places.items, .colour = COLOUR_INK,
             .is_dashed = true);
        outline(&picture);
    }
    bmod_draws_free(quantity);
    bmod_draws_free(cuts);
    if (!is_drawable && !inquiry->diags->n_errors)
        diag_add(inquiry->diags, DIAG_ERROR, expression->tree->span,
                 "--plot draws a condition only if it is about one quantity; ask for each part by itself");
    return is_drawable;
}

static void draw_point(const Inquiry *inquiry, Figure *figure, const Finding *finding) {
    Arena *arena = figure->arena;
    const BmodDraws *draws = inquiry->saved.draws;
    const DensityRatio *ratio = &finding->ratio;
    BmodSorted sorted = sorted_draws(arena, column_values(arena, draws, finding->column), count_draws(draws));
    Curve curve = density_curve(arena, sorted, ratio->lower, ratio->upper);
    Panel *panel = figure_add_panel(
        figure, arena_printf(arena, "%s: Bayes factor %.3g", finding->text, finding_bayes_factor(finding)),
        (Axis){.label = draws->columns.items[finding->column].shown}, (Axis){.label = "Density"});
    double margin = (sorted.values[sorted.count - 1] - sorted.values[0]) / 4, x[PRIOR_POINTS],
           y[PRIOR_POINTS];
    double low = fmax(ratio->lower, fmin(finding->point, bmod_quantile(sorted, 0.002)) - margin);
    double high = fmin(ratio->upper, fmax(finding->point, bmod_quantile(sorted, 0.998)) + margin);
    for (int i = 0; i < PRIOR_POINTS; i++) {
        x[i] = low + (high - low) * i / (PRIOR_POINTS - 1);
        y[i] = exp(marginal_prior_log_density(ratio->prior, x[i]));
    }
    PLOT(panel, MARK_AREA, curve.count, .x = curve.x, .y = curve.y, .label = "Posterior");
    PLOT(panel, MARK_LINE, PRIOR_POINTS, .x = x, .y = y, .colour = COLOUR_ORANGE, .is_dashed = true,
         .label = "Prior");
    PLOT(panel, MARK_X_RULES, 1, .x = &finding->point, .colour = COLOUR_GREY);
    PLOT(panel, MARK_POINTS, 1, .x = &finding->point, .y = &ratio->prior_density, .colour = COLOUR_ORANGE,
         .size = 13, .opacity = 1);
    PLOT(panel, MARK_POINTS, 1, .x = &finding->point, .y = &ratio->posterior_density, .size = 9,
         .opacity = 1);
}

Figure *inquiry_figure(const Inquiry *inquiry) {
    Figure *figure = figure_new(inquiry->saved.arena, NULL);
    int n_panels = 0;
    for (int f = 0; f < inquiry->findings.count; f++) {
        const Finding *finding = &inquiry->findings.items[f];
        n_panels += finding->kind == FINDING_POINT ? 1 : finding->values->columns.count;
        if (n_panels > MOST_PANELS) {
            diag_add(inquiry->diags, DIAG_ERROR, finding->expression.tree->span,
                     "--plot draws at most %d quantities", MOST_PANELS);
            return NULL;
        }
        if (finding->kind == FINDING_EVENT && !draw_event(inquiry, figure, finding)) return NULL;
        if (finding->kind == FINDING_POINT) draw_point(inquiry, figure, finding);
        for (int e = 0; finding->kind == FINDING_QUANTITY && e < finding->values->columns.count; e++)
            draw_quantity(inquiry, figure, finding, e);
    }
    if (n_panels > 1) figure->n_columns = 2, figure->panel_width = 400, figure->panel_height = 250;
    return figure;
}
