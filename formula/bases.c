/* Terms with several columns. */
#include "formula/design.h"

bool node_is_basis(const Node *node) { return node_is_call(node, "poly"); }

bool basis_columns(const Sample *sample, const Node *node, Predictors *columns) {
    (void)columns;
    return bmod_fail(sample->error, "%s is not supported; write x + I(x^2)",
                     text_shown(sample->arena, node->label));
}
