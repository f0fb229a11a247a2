/* A model's log density: optimize, logp and check. */
#include "analysis/density/gradient_check.h"
#include "analysis/density/points.h"
#include "analysis/mode/optimum.h"
#include "library/program.h"
#include "runtime/owned.h"

#include <inttypes.h>
#include <string.h>

/* That of the commands, for starting values and random transformed data. */
enum { USUAL_SEED = 1 };

static const BmodModel *code_without_jacobian(Call *call, const BmodCompiled *compiled) {
    Compiler compiler = native_compiler();
    compiler.omits_jacobian = compiler.wants_hessian = true;
    const BmodData *data = compiled->data;
    TypedModel *model = analyse_in(call->work, call, compiled->source);
    return model ? load_model(call->work, &compiler, model, &compiled->options, &data, call->error) : NULL;
}

static bool optimize(Call *call, const BmodCompiled *compiled, BmodOptimizeOptions options,
                     BmodOptimizeAnswer *answer) {
    if (options.starts < 0) return bmod_fail(call->error, "the number of starts is negative");
    const OptimumRequest request = {.n_starts = options.starts,
                                    .init = options.init,
                                    .save = given_words(call->work, options.save),
                                    .jacobian = options.jacobian};
    const BmodModel *code = options.jacobian ? compiled->code : code_without_jacobian(call, compiled);
    const BmodInstance *instance =
        code ? instance_for(call, code, compiled->data, options.seed ? *options.seed : USUAL_SEED) : NULL;
    const Optimum *optimum = instance ? find_optimum(call->work, instance, &request, call->error) : NULL;
    if (!optimum || !optimum_is_maximum(optimum, call->error)) return false;
    BmodOptimizeRow *rows = ARENA_ARRAY(call->kept, BmodOptimizeRow, optimum->estimates.count);
    for (int e = 0; e < optimum->estimates.count; e++) {
        const PointEstimate *estimate = &optimum->estimates.items[e];
        rows[e] = (BmodOptimizeRow){keep_text(call, estimate->name), estimate->value, estimate->error};
    }
    *answer = (BmodOptimizeAnswer){rows, optimum->estimates.count, optimum->mode.log_density,
                                   keep_texts(call, optimum->warnings)};
    return true;
}

const BmodOptimizeAnswer *bmod_optimize(const BmodProgram *program, const BmodOptimizeOptions *options,
                                        BmodError *error) {
    Call call = call_begin(sizeof(BmodOptimizeAnswer), error);
    return call_end(&call, optimize(&call, program->compiled, options ? *options : (BmodOptimizeOptions){0},
                                    call.result));
}

static bool evaluate(const Call *call, const BmodCompiled *compiled, const double *positions,
                     int64_t dimension, int n_points, BmodLogpAnswer *answer) {
    if (n_points < 1) return bmod_fail(call->error, "there is no point");
    const BmodInstance *instance = instance_for(call, compiled->code, compiled->data, USUAL_SEED);
    if (!instance) return false;
    if (dimension != instance->dimension)
        return bmod_fail(call->error,
                         "a point has the model's %" PRId64 " unconstrained parameters, not %" PRId64,
                         instance->dimension, dimension);
    DensityPoints points = {0};
    for (int p = 0; p < n_points; p++) {
        LIST_PUSH(call->work, points, density_point_new(call->work, dimension));
        for (int64_t i = 0; i < dimension; i++) points.items[p].position[i] = positions[p * dimension + i];
    }
    if (!points_evaluate(bmod_own_evaluator(call->work, bmod_evaluator_new(instance, 1)), &points,
                         call->error))
        return false;
    double *log_densities = ARENA_ARRAY(call->kept, double, n_points);
    double *gradients = ARENA_ARRAY(call->kept, double, n_points *dimension);
    for (int p = 0; p < n_points; p++) {
        log_densities[p] = *points.items[p].log_density;
        memcpy(gradients + p * dimension, points.items[p].gradient, (size_t)dimension * sizeof *gradients);
    }
    *answer = (BmodLogpAnswer){log_densities, gradients};
    return true;
}

const BmodLogpAnswer *bmod_logp(const BmodProgram *program, const double *points, int64_t dimension,
                                int n_points, BmodError *error) {
    const Call call = call_begin(sizeof(BmodLogpAnswer), error);
    return call_end(&call, evaluate(&call, program->compiled, points, dimension, n_points, call.result));
}

static bool check_with_data(const Call *call, const BmodProblem *problem, TypedModel *model,
                            BmodCheckAnswer *answer) {
    const Compiler compiler = native_compiler();
    BmodDataOptions options = given_data(call->work, &problem->data);
    options.omits_outcomes = problem->prior;
    const BmodData *data = NULL;
    const BmodModel *code = load_model(call->work, &compiler, model, &options, &data, call->error);
    const BmodInstance *instance = code ? instance_for(call, code, data, USUAL_SEED) : NULL;
    GradientCheck check;
    if (!instance || !check_gradient(call->work, instance, &check, call->error)) return false;
    answer->dimension = instance->dimension;
    answer->n_checked = check.n_checked;
    answer->notes = keep_texts(call, bmod_data_notes(data));
    return true;
}

static bool check_problem(Call *call, const BmodProblem *problem, BmodCheckAnswer *answer) {
    const Source *source = given_source(call->work, problem, call->error);
    TypedModel *model = source ? analyse_in(call->work, call, source) : NULL;
    if (!model) return false;
    BmodNameRow *rows = ARENA_ARRAY(call->kept, BmodNameRow, model->names.count);
    for (int n = 0; n < model->names.count; n++) {
        const NameInfo *info = &model->names.items[n];
        rows[n] = (BmodNameRow){keep_text(call, info->name), keep_text(call, info->role),
                                keep_text(call, info->shape), keep_text(call, info->support)};
    }
    *answer = (BmodCheckAnswer){
        rows, model->names.count, -1, -1, keep_texts(call, call->warnings), keep_texts(call, call->notes)};
    const bool lacks_data = model->blocks[BLOCK_DATA].count && !gives_data(&problem->data);
    return lacks_data || check_with_data(call, problem, model, answer);
}

const BmodCheckAnswer *bmod_check(const BmodProblem *problem, BmodError *error) {
    Call call = call_begin(sizeof(BmodCheckAnswer), error);
    return call_end(&call, check_problem(&call, problem, call.result));
}
