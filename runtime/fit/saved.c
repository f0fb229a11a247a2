#include "runtime/fit/saved.h"

bool bmod_is_saved(const BmodVariable *variable, const BmodWords *names) {
    return bmod_has_word(names, variable->name) || variable->role == BMOD_PARAMETER ||
           variable->is_discrete || (!names->count && variable->role != BMOD_UNSAVED);
}

bool bmod_check_saved(const BmodInstance *instance, const BmodWords *names, BmodError *error) {
    for (int i = 0; i < names->count; i++)
        if (!bmod_instance_find(instance, names->items[i]))
            return bmod_fail(error, "--save: the model has no derived value '%s'", names->items[i]);
    return true;
}

bool bmod_saves_optional(const BmodInstance *instance, const BmodWords *names) {
    for (int v = 0; v < instance->variables.count; v++)
        if (instance->variables.items[v].role == BMOD_UNSAVED &&
            bmod_is_saved(&instance->variables.items[v], names))
            return true;
    return false;
}
