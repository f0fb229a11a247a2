/* ir/opt/passes.h: the passes, a file each. Any may leave dead code and unapplied replacements; the pipeline
 * clears those up. */
#ifndef BMOD_IR_OPT_PASSES_H
#define BMOD_IR_OPT_PASSES_H

#include "ir/access.h"
#include "ir/build.h"

/* On the whole module */
void opt_simplify(IrModule *module);
void opt_remove_dead_code(IrModule *module);
void opt_split_terms(IrModule *module);
void opt_trace(IrModule *module);
void opt_stage(IrModule *module);
void opt_rows(IrModule *module);
void opt_scale_recurrences(IrModule *module);
void opt_data_products(IrModule *module);
void opt_estimate_cost(IrModule *module);
void opt_find_blocks(IrModule *module);
void opt_vectorise(IrModule *module);
void opt_flatten(IrModule *module);
void opt_outline_blocks(IrModule *module);
void opt_place(IrModule *module);
void opt_cut(IrModule *module);

/* On one function */
void opt_unroll(IrModule *module, IrBlock *function);
void opt_split_small_arrays(IrModule *module, IrBlock *function);
void opt_hoist(IrModule *module, IrBlock *function);
/* Also hoists loads that are safe only if the loop runs, by putting the loop under that condition. */
void opt_hoist_guarded(IrModule *module, IrBlock *function);
void opt_hoist_regions(IrModule *module, IrBlock *function);
void opt_tabulate(IrModule *module, IrBlock *function);
void opt_share_copies(IrModule *module, IrBlock *function);
void opt_share_repeats(IrModule *module, IrBlock *function);
void opt_skip_roots(IrModule *module, IrBlock *function);
void opt_fuse(IrModule *module, IrBlock *function);
void opt_contract(IrModule *module, IrBlock *function);
void opt_recurrences(IrModule *module, IrBlock *function);
void opt_distribute(IrModule *module, IrBlock *function);
void opt_separate_shifts(IrModule *module, IrBlock *function);
void opt_reciprocals(IrModule *module, IrBlock *function);
void opt_strips(IrModule *module, IrBlock *function);
/* Inlines the primitives that have no version for vector code, or all of them. */
void opt_expand_scalar_primitives(IrModule *module, IrBlock *function);
void opt_expand_primitives(IrModule *module, IrBlock *function);

/* The loops inside another that are within those limits. Returns whether there were any. */
bool opt_unroll_within(IrModule *module, Ir *outer, int max_trips, int max_instructions);
/* Within a loop that will run in lanes: dot products and the like. Returns whether there were any. */
bool opt_unroll_light_loops(IrModule *module, Ir *outer);

/* For a loop that ir_clone has just made, and that writes to no buffer outside. */
void opt_remove_dead_code_in_clone(IrModule *module, Ir *loop);

/* Roughly how many cycles a loop or a branch takes, as a real that `prepare` computes. */
Ir *opt_cycles(IrBuilder *prepare, const Ir *region);
/* The iterations that a FOR must run: from `first` to just before `end`. */
void opt_loop_range(IrBuilder *b, const Ir *loop, Ir **first, Ir **end);

/* Replaces a primitive by the library's function of its name and `suffix`. Returns the first instruction
 * of what took its place, or else the next one. */
Ir *expand_primitive(IrModule *module, Ir *call, const char *suffix);

#endif
