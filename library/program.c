#include "library/program.h"

#include "formula/formula.h"
#include "runtime/owned.h"

#include <string.h>

const Source *given_source(Arena *arena, const BmodProblem *problem, BmodError *error) {
    if (!problem->text) {
        bmod_fail(error, "the model has no text");
        return NULL;
    }
    const Source source = {arena_printf(arena, "%s", problem->name ? problem->name : "model"),
                           arena_printf(arena, "%s", problem->text), .length = strlen(problem->text)};
    return arena_copy(arena, &source, 1, sizeof source);
}

TypedModel *analyse_in(Arena *arena, Call *call, const Source *source) {
    Diags *diags = arena_copy(arena, &(Diags){.arena = arena}, 1, sizeof(Diags));
    TypedModel *model = sema_analyse(arena, source, diags);
    if (!model) diags_fail(diags, call->error);
    take_warnings(call, diags);
    return model;
}

BmodInstance *instance_for(const Call *call, const BmodModel *code, const BmodData *data, int64_t seed) {
    return bmod_own_instance(call->work, bmod_instance_new(code, data, bmod_choose_seed(seed), call->error));
}

static bool compile(Call *call, const BmodProblem *problem, BmodProgram *program) {
    Arena *arena = call->kept;
    BmodCompiled *it = program->compiled = ARENA_NEW(arena, BmodCompiled);
    it->source = given_source(arena, problem, call->error);
    TypedModel *model = it->source ? analyse_in(arena, call, it->source) : NULL;
    if (!model) return false;
    it->options = given_data(arena, &problem->data);
    it->options.omits_outcomes = problem->prior;
    const Compiler compiler = native_compiler();
    it->code = load_model(arena, &compiler, model, &it->options, &it->data, call->error);
    it->options.sources.count = 0;
    if (!it->code) return false;
    program->warnings = keep_texts(call, call->warnings);
    program->notes = keep_texts(call, bmod_data_notes(it->data));
    return true;
}

const BmodProgram *bmod_compile(const BmodProblem *problem, BmodError *error) {
    Call call = call_begin(sizeof(BmodProgram), error);
    return call_end(&call, compile(&call, problem, call.result));
}

static bool write_formula(Call *call, const char *formula, const BmodInput *data, BmodFormulaOptions options,
                          BmodFormulaAnswer *answer) {
    Arena *arena = call->work;
    ModelChoices choices = {.family = options.family ? family_named(options.family) : NULL,
                            .link = options.link ? link_named(options.link) : NULL,
                            .priors.arena = arena};
    const BmodWords families = family_names(arena), links = link_names(arena);
    if (options.family && !choices.family)
        return bmod_fail(call->error, "there is no family '%s'. The families are %s", options.family,
                         bmod_join(arena, &families, ", "));
    if (options.link && !choices.link)
        return bmod_fail(call->error, "there is no link '%s'. The links are %s", options.link,
                         bmod_join(arena, &links, ", "));
    const BmodDataOptions files = given_data(arena, data);
    Diags diags = {.arena = arena};
    WrittenModel model;
    if (!formula_read_choices(arena, given_words(arena, options.prior_for),
                              given_words(arena, options.reference), &choices, call->error) ||
        !formula_to_model(&diags, formula, &files, &choices, &model, call->error))
        return false;
    take_warnings(call, &diags);
    bmod_add_words(arena, &call->warnings, &model.warnings);
    *answer = (BmodFormulaAnswer){keep_text(call, model.text), keep_texts(call, call->warnings)};
    return true;
}

const BmodFormulaAnswer *bmod_formula(const char *formula, const BmodInput *data,
                                      const BmodFormulaOptions *options, BmodError *error) {
    Call call = call_begin(sizeof(BmodFormulaAnswer), error);
    return call_end(&call, write_formula(&call, formula, data, options ? *options : (BmodFormulaOptions){0},
                                         call.result));
}
