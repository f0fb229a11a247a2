#include "present/density/density.h"

#include <inttypes.h>

void points_print_csv(const BmodInstance *instance, const DensityPoints *points, FILE *out) {
    fputs("lp__", out);
    for (int v = 0; v < instance->variables.count; v++) {
        const BmodVariable *variable = &instance->variables.items[v];
        for (int64_t i = 1; i <= variable->n_free; i++) {
            fprintf(out, ",g_%s", variable->name);
            if (variable->rank) fprintf(out, ".%" PRId64, i);
        }
    }
    for (int p = 0; p < points->count; p++) {
        fprintf(out, "\n%.17g", *points->items[p].log_density);
        for (int64_t i = 0; i < instance->dimension; i++)
            fprintf(out, ",%.17g", points->items[p].gradient[i]);
    }
    fputc('\n', out);
}

json_t *points_json(const BmodInstance *instance, const DensityPoints *points) {
    json_t *results = json_array();
    for (int p = 0; p < points->count; p++) {
        json_t *gradient = json_array();
        for (int64_t i = 0; i < instance->dimension; i++)
            json_array_append_new(gradient, json_real(points->items[p].gradient[i]));
        json_array_append_new(results, json_pack("{sf so}", "log_density", *points->items[p].log_density,
                                                 "gradient", gradient));
    }
    return results;
}
