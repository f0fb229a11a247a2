#include "runtime/fit/fit.h"

#include "runtime/fit/directory.h"

BmodFit *bmod_fit_new(const char *name, BmodDraws *draws) {
    Arena *arena = draws->arena;
    return arena_copy(arena, &(BmodFit){arena, arena_printf(arena, "%s", name), .draws = draws}, 1,
                      sizeof(BmodFit));
}

void bmod_fit_free(BmodFit *fit) {
    if (!fit) return;
    json_decref(fit->manifest);
    bmod_draws_free(fit->draws);
}

BmodDraws *bmod_fit_view(Arena *arena, const BmodFit *fit) {
    BmodDraws *view = arena_copy(arena, fit->draws, 1, sizeof *view);
    view->arena = arena;
    return view;
}

BmodDataOptions bmod_fit_data(Arena *arena, const BmodFit *fit) {
    BmodDataOptions data = {0};
    if (fit->home)
        LIST_PUSH(arena, data.paths, arena_printf(arena, "%s/" BMOD_FIT_DATA, fit->home));
    else
        LIST_PUSH(arena, data.sources, ((BmodSource){.name = BMOD_FIT_DATA, .json = fit->data_text}));
    return data;
}
