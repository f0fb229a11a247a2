#include "glue.h"

#include <R_ext/Rdynload.h>
#include <R_ext/Visibility.h>

/* By way of void (*)(void), to which any function may be cast. */
#define CALL(name, n_arguments) \
    { #name, (DL_FUNC)(void (*)(void))name, n_arguments }

static const R_CallMethodDef calls[] = {CALL(c_formula, 1),
                                        CALL(c_compile, 1),
                                        CALL(c_sample, 2),
                                        CALL(c_open, 1),
                                        CALL(c_save, 2),
                                        CALL(c_seed, 1),
                                        CALL(c_draws, 1),
                                        CALL(c_manifest, 1),
                                        CALL(c_log_likelihood, 1),
                                        CALL(c_summary, 2),
                                        CALL(c_hypothesis, 2),
                                        CALL(c_predict, 2),
                                        CALL(c_effects, 2),
                                        CALL(c_compare, 2),
                                        CALL(c_evidence, 2),
                                        CALL(c_report, 2),
                                        {0}};

attribute_visible void R_init_bmod(DllInfo *package);

void R_init_bmod(DllInfo *package) {
    R_registerRoutines(package, NULL, calls, NULL, NULL);
    R_useDynamicSymbols(package, FALSE);
    bmod_on_print(keep_printed);
}
