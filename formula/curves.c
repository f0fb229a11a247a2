/* nl = TRUE: the right side is arithmetic, and each parameter in it has a linear predictor. */
#include "formula/curve_fit.h"
#include "formula/regression.h"

enum { MOST_CURVE_PARAMETERS = 12 };

/* Chains start within twice this part of a parameter's reach from the rough fit. */
static const double start_width = 0.1;

typedef LIST(const ParameterFormula *) ParameterFormulas;

/* Those with a formula come back in `formulas`, in the order of the fit's parameters. */
static void name_parameters(Regression *it, CurveFit *fit, ParameterFormulas *formulas, BmodWords *names) {
    Sample *sample = &it->sample;
    Arena *arena = sample->arena;
    const Equation *equation = sample->equation;
    fit->parameters = ARENA_ARRAY(arena, double, equation->parameters.count);
    for (int i = 0; i < equation->parameters.count; i++) {
        const ParameterFormula *formula = &equation->parameters.items[i];
        if (!node_uses(equation->curve, formula->name)) continue;
        Value value = *value_constant(sample, formula->constant ? node_number(formula->constant) : 1);
        if (!formula->constant) {
            value.text =
                draft_hide(it->draft, DRAFT_WRITTEN(it->draft, "%s", regression_stem(it, formula->name)));
            value.is_latent = true;
            value.parameter = &fit->parameters[fit->n_parameters++];
            LIST_PUSH(arena, *formulas, formula);
            LIST_PUSH(arena, *names, value.text);
        }
        LIST_PUSH(arena, sample->stand_ins,
                  ((StandIn){formula->name, arena_copy(arena, &value, 1, sizeof value)}));
    }
}

/* The largest parts of the curve that have no parameter. */
static void list_columns(const Sample *sample, const Value *value, CurveFit *fit) {
    if (!value->is_latent && !value_is_constant(sample, value)) LIST_PUSH(sample->arena, fit->columns, value);
    for (int i = 0; value->is_latent && i < COUNT_OF(value->operands) && value->operands[i]; i++)
        list_columns(sample, value->operands[i], fit);
}

/* Its reach takes the place that the outcome's sd has in a linear model. Its prior must be wider than the
 * likelihood too, since both are centred on the same fit. */
static bool write_parameter(Regression *it, const ParameterFormula *formula, const char *name,
                            double estimate, double reach, double error) {
    Arena *arena = it->draft->arena;
    Linear *linear = ARENA_NEW(arena, Linear);
    const char *own = stem_of(arena, formula->name);
    *linear = (Linear){it->draft, &it->sample, &formula->side,
                       *it->stem ? arena_printf(arena, "%s_%s", it->stem, own) : own, .is_of_curve = true};
    if (!linear_read(linear)) return false;
    if (linear->offset) estimate -= value_summary(&it->sample, "mean", linear->offset);
    linear->scales.centre = value_constant(&it->sample, rounded_to_digits(estimate, 4));
    linear->scales.spread = written_roughly(arena, fmax(reach, error));
    linear->start = arena_printf(arena, "<offset=%s, multiplier=%s>", linear->scales.centre->text,
                                 written_roughly(arena, start_width * reach));
    return linear_write(linear, name);
}

bool regression_write_curve(Regression *it, const char *name) {
    Draft *draft = it->draft;
    Sample *sample = &it->sample;
    const Family *family = it->response.family;
    if (family->set_scales || family->cutpoints)
        return bmod_fail(sample->error, "the family %s does not take nl = TRUE", family->name);
    CurveFit fit = {sample, .response = &it->response};
    ParameterFormulas formulas = {0};
    BmodWords names = {0};
    name_parameters(it, &fit, &formulas, &names);
    if (!formulas.count || formulas.count > MOST_CURVE_PARAMETERS)
        return bmod_fail(sample->error,
                         "a curve has from 1 to %d parameters, each with a formula such as a + b ~ 1",
                         MOST_CURVE_PARAMETERS);
    fit.curve = value_with_gaps(sample, sample->equation->curve);
    sample->stand_ins.count = 0;
    if (!fit.curve || !scales_of(sample, &it->response, NULL, &(Design){.has_constant = true}, &it->scales))
        return false;
    list_columns(sample, fit.curve, &fit);
    for (int c = 0; c < fit.columns.count; c++)
        if (!value_check_finite(sample, fit.columns.items[c], fit.columns.items[c]->text)) return false;
    if (!curve_fit(&fit))
        return bmod_fail(sample->error, "no values were found for which %s has a number in every row",
                         text_shown(sample->arena, sample->equation->curve->label));
    draft_line(draft, PART_PREDICTORS, "%s = %s;", name, fit.curve->text);
    draft_comment(draft, PART_PRIORS,
                  "The defaults for the curve are wide, about a rough fit by least squares.");
    for (int p = 0; p < formulas.count; p++)
        if (!write_parameter(it, formulas.items[p], names.items[p], fit.parameters[p], fit.reaches[p],
                             fit.errors[p]))
            return false;
    return true;
}
