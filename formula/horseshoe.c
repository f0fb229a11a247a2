/* The regularised horseshoe of Piironen and Vehtari (2017), with the arguments and defaults of brms. */
#include "formula/linear.h"

typedef struct {
    double df, scale_global, df_global, scale_slab, df_slab;
    bool scales_by_sigma;
} Horseshoe;

static bool read_horseshoe(const Linear *it, Horseshoe *shoe) {
    *shoe = (Horseshoe){
        .df = 1, .scale_global = 1, .df_global = 1, .scale_slab = 2, .df_slab = 4, .scales_by_sigma = true};
    FormulaCall call;
    double ratio = 0;
    if (!call_match(it->draft->arena, it->sample->error, it->horseshoe->call,
                    "df?, scale_global?, df_global?, scale_slab?, df_slab?, par_ratio?, autoscale?", &call) ||
        !call_positive(&call, "df", &shoe->df) ||
        !call_positive(&call, "scale_global", &shoe->scale_global) ||
        !call_positive(&call, "df_global", &shoe->df_global) ||
        !call_positive(&call, "scale_slab", &shoe->scale_slab) ||
        !call_positive(&call, "df_slab", &shoe->df_slab) || !call_positive(&call, "par_ratio", &ratio) ||
        !call_flag(&call, "autoscale", &shoe->scales_by_sigma))
        return false;
    if (ratio > 0) shoe->scale_global = ratio / sqrt((double)it->sample->rows.count);
    return true;
}

static const char *write_scale(Draft *draft, const char *name, const char *prior) {
    draft_tilde(draft, PART_SPECIALS, name, "", prior);
    return written_name(draft->arena, name);
}

static const char *half_student(Arena *arena, double df, const char *scale) {
    return arena_printf(arena, "student_t(%s, 0, %s) T[0, ]", written_number(arena, df), scale);
}

bool linear_write_horseshoe(Linear *it) {
    Draft *draft = it->draft;
    Arena *arena = draft->arena;
    Horseshoe shoe;
    if (!read_horseshoe(it, &shoe)) return false;
    draft_paragraph(draft, PART_SPECIALS);
    draft_comment(draft, PART_SPECIALS,
                  "%s: each coefficient's scale is the global one times its own, capped by the slab.",
                  it->horseshoe->call->label);
    const char *scale = written_number(arena, shoe.scale_global),
               *half_df = written_number(arena, shoe.df_slab / 2);
    if (shoe.scales_by_sigma && it->sigma) scale = arena_printf(arena, "%s * %s", scale, it->sigma);
    const char *global = write_scale(draft, draft_name(draft, "%shs_global", it->prefix),
                                     half_student(arena, shoe.df_global, scale));
    const char *slab = write_scale(draft, draft_name(draft, "%shs_slab", it->prefix),
                                   arena_printf(arena, "inv_gamma(%s, %s)", half_df, half_df));
    for (int i = 0; i < it->shrunk.count; i++) {
        const char *name = it->shrunk.items[i];
        const char *local = draft_hide(draft, write_scale(draft, draft_name(draft, "hs_local_%s", name),
                                                          half_student(arena, shoe.df, "1")));
        draft_tilde(draft, PART_PRIORS, name, "",
                    arena_printf(arena, "normal(0, inv_sqrt(1 / (%s * %s)^2 + 1 / (%s^2 * %s)))", global,
                                 local, written_number(arena, shoe.scale_slab), slab));
    }
    return true;
}
