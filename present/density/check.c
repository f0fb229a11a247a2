#include "present/density/density.h"

#include <inttypes.h>

void gradient_check_print(const BmodInstance *instance, const GradientCheck *check, FILE *out) {
    fprintf(out, "With these data, there %s %" PRId64 " unconstrained parameter%s.\n",
            instance->dimension == 1 ? "is" : "are", instance->dimension,
            instance->dimension == 1 ? "" : "s");
    for (int v = 0; v < instance->variables.count; v++) {
        const BmodVariable *variable = &instance->variables.items[v];
        if (bmod_data_is_internal(instance->data, variable->name)) continue;
        int width = fprintf(out, "  %s", variable->name);
        for (int d = 0; d < variable->rank; d++)
            width += fprintf(out, "%s%" PRId64 "%s", d ? ", " : "[", variable->sizes[d],
                             d + 1 == variable->rank ? "]" : "");
        fprintf(out, "%*s  %s\n", width < 24 ? 24 - width : 0, "", bmod_role_name(variable->role));
    }
    if (check->agrees && check->n_checked)
        fprintf(out,
                "The gradient agrees with finite differences (%" PRId64 " of %" PRId64
                " components checked).\n",
                check->n_checked, instance->dimension);
    else if (check->agrees && instance->dimension)
        fputs("Finite differences are too uncertain at this point to check the gradient.\n", out);
}

json_t *gradient_check_json(const BmodInstance *instance, const GradientCheck *check) {
    json_t *all = json_object();
    for (int v = 0; v < instance->variables.count; v++) {
        const BmodVariable *variable = &instance->variables.items[v];
        if (bmod_data_is_internal(instance->data, variable->name)) continue;
        json_t *sizes = json_array();
        for (int d = 0; d < variable->rank; d++)
            json_array_append_new(sizes, json_integer(variable->sizes[d]));
        json_object_set_new(all, variable->name, sizes);
    }
    return json_pack("{sI so s{sb sI sf}}", "dimension", (json_int_t)instance->dimension, "sizes", all,
                     "gradient", "ok", check->agrees, "checked", (json_int_t)check->n_checked,
                     "largest_error", check->worst_error);
}
