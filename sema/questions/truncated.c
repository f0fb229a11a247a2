/* The mean and variance of a truncated outcome: by a formula where the library has one, and otherwise from
 * its density at many nodes. stdlib/truncated.bmod has the formulas and the rules. */
#include "sema/questions/deriver.h"

/* Each side of the middle is a piece of its own, so a kink there costs no accuracy. */
static const char integral[] =
    "real middle__ = middle_within($3, low__, high__); vector[3] tally__ = empty_tally();"
    "for (side__ in 0:1) {"
    "  for (step__ in -count_piece_steps():count_piece_steps()) {"
    "    vector[2] node__ = piece_node(step__, middle__, side__ ? high__ : low__, $4);"
    "    real at__ = node__[1];"
    "    if (node__[2] > 0) tally__ = tally_with(tally__, log(node__[2]) + $5, at__);"
    "  }"
    "}"
    "moments__ = moments_if_finite(tally__, is_finite(high__ - low__), $1, $2);";

/* A tail may be too long to sum, so the first round takes the counts that are cut off from the whole. That
 * would lose digits where they are nearly all, and the second then sums those that are kept. */
static const char sum[] =
    "for (round__ in (is_inf(high__) ? 1 : 2):2) {"
    "  real first__ = round__ == 1 ? $6 : ceil(low__); real last__ = round__ == 1 ? ceil(low__) - 1 : "
    "floor(high__);"
    "  real middle__ = floor(middle_within($3, first__, last__)); vector[3] tally__ = empty_tally();"
    "  for (side__ in 0:1) {"
    "    real count__ = middle__ + side__;"
    "    while (count__ >= first__ && count__ <= last__) {"
    "      int at__ = truncate_to_int(count__); real mass__ = $5;"
    "      tally__ = fabs(count__ - middle__) < most_counts_summed() ? tally_with(tally__, mass__, count__)"
    "                                                                : rep_vector(not_a_number(), 3);"
    "      count__ = adds_to(tally__, mass__) ? count__ + 2 * side__ - 1 : not_a_number();"
    "    }"
    "  }"
    "  moments__ = round__ == 1 ? moments_without(tally__, $1, $2)"
    "                           : moments_if_finite(tally__, is_finite(high__), $1, $2);"
    "  if (leaves_enough(tally__)) break;"
    "}";

static Stmt *find_moments(Deriver *d, const Item *item) {
    const Term *term = item->term;
    if (item_has(d, term, "_moments_within"))
        return STMTS_AT(d, term, "moments__ = $1;",
                        item_call(d, item, "_moments_within", EXPR_AT(d, term, "[low__, high__]", NULL)));
    Item at_node = *item;
    at_node.written = ast_name(d->arena, term->stmt->span, "at__");
    return STMTS_AT(d, term, term->density->distribution->variate->type.base == BASE_INT ? sum : integral,
                    call_or_nan(d, item, "_mean"), call_or_nan(d, item, "_variance"), item_centre(d, item),
                    item_spread(d, item), item_log_density(d, &at_node, NULL, NULL),
                    end_of_range(d, item, NULL, false));
}

Stmt *with_truncated_moments(Deriver *d, const Item *item, Stmt *then) {
    const Density *density = item->term->density;
    return pattern_stmts(d->arena, then->span, "real low__ = $1; real high__ = $2; vector[2] moments__; @",
                         EXPRS(d->arena, end_of_range(d, item, density->lower, false),
                               end_of_range(d, item, density->upper, true)),
                         ast_block(d->arena, then->span, STMTS(d->arena, find_moments(d, item), then)));
}
