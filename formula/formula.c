#include "formula/formula.h"

#include "support/unicode.h"

#include <string.h>

bool formula_read_choices(Arena *arena, BmodWords priors, BmodWords references, ModelChoices *choices,
                          BmodError *error) {
    for (int i = 0; i < priors.count; i++)
        if (!priors_add(&choices->priors, text_composed(arena, priors.items[i]), error)) return false;
    for (int i = 0; i < references.count; i++) {
        const char *option = text_composed(arena, references.items[i]), *equals = strchr(option, '=');
        if (!equals)
            return bmod_fail(error, "--reference takes COLUMN=LEVEL, not %s", text_shown(arena, option));
        LIST_PUSH(
            arena, choices->references,
            ((Reference){arena_strndup(arena, option, (size_t)(equals - option)), .level = equals + 1}));
    }
    return !choices->family || likelihood_of(arena, choices->family, choices->link, error);
}

/* Unless it holds data, standard input is the caller's: a shell's `while read` goes on from its position. */
static void rewind_data(const BmodWords *paths) {
    if (bmod_has_word(paths, "-")) rewind(stdin);
}

/* The model's values are as large as the data, so they have an arena that ends before any fit begins. */
static bool write_model(Arena *arena, const Formula *formula, const BmodDataOptions *data,
                        ModelChoices *choices, WrittenModel *model, BmodError *error) {
    Sample sample = {.arena = arena_new(), .error = error, .formula = formula};
    WrittenModel written = {0};
    const bool ok = sample_read(&sample, data) && formula_write_model(&sample, choices, &written);
    for (int i = 0; i < written.warnings.count; i++)
        LIST_PUSH(arena, model->warnings, arena_printf(arena, "%s", written.warnings.items[i]));
    LIST_EACH (note, written.notes) LIST_PUSH(arena, model->notes, arena_printf(arena, "%s", *note));
    if (ok) {
        model->text = arena_printf(arena, "%s", written.text);
        model->stem = arena_printf(arena, "%s", written.stem);
    }
    sample_release(&sample);
    arena_free(sample.arena);
    rewind_data(&data->paths);
    return ok;
}

bool formula_to_model(Diags *diags, const char *text, const BmodDataOptions *data, ModelChoices *choices,
                      WrittenModel *model, BmodError *error) {
    Arena *arena = diags->arena;
    *model = (WrittenModel){0};
    BmodWords headings = {0};
    const Node *tree = formula_syntax(arena, text_composed(arena, text), diags);
    if (tree && node_uses(tree, ".") && !sample_headings(arena, tree, data, &headings, error)) return false;
    rewind_data(&data->paths);
    const Formula *formula = tree ? formula_terms(arena, tree, headings, diags) : NULL;
    return formula ? write_model(arena, formula, data, choices, model, error) : diags_fail(diags, error);
}
