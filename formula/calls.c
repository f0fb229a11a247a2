#include "formula/calls.h"

#include "runtime/data/column.h"

bool call_fail(const FormulaCall *call, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *message = arena_vprintf(call->arena, format, args);
    va_end(args);
    return bmod_fail(call->error, "in %s: %s", text_shown(call->arena, call->node->label), message);
}

const Node *call_argument(const FormulaCall *call, const char *name) {
    for (int i = 0; i < call->arguments.count; i++)
        if (!strcmp(call->arguments.items[i]->keyword, name)) return call->arguments.items[i];
    return NULL;
}

static void read_signature(Arena *arena, const char *signature, BmodWords *names, BmodWords *required) {
    for (const char *at = signature; *at; at += strspn(at, "?, ")) {
        const size_t length = strcspn(at, "?,");
        const char *name = arena_strndup(arena, at, length);
        at += length;
        LIST_PUSH(arena, *names, name);
        if (*at != '?' && strcmp(name, "...")) LIST_PUSH(arena, *required, name);
    }
}

/* Gives it to the first parameter that has no argument yet. */
static bool match_by_position(FormulaCall *call, BmodWords names, const Node *argument) {
    for (int i = 0; i < names.count; i++) {
        if (call_argument(call, names.items[i])) continue;
        Node *named = arena_copy(call->arena, argument, 1, sizeof *argument);
        named->keyword = names.items[i];
        Nodes *list = strcmp(names.items[i], "...") ? &call->arguments : &call->rest;
        LIST_PUSH(call->arena, *list, named);
        return true;
    }
    return false;
}

bool call_match(Arena *arena, BmodError *error, const Node *node, const char *signature, FormulaCall *call) {
    *call = (FormulaCall){arena, error, .node = node};
    BmodWords names = {0}, required = {0};
    read_signature(arena, signature, &names, &required);
    const char *usage = arena_printf(arena, "%s(%s)", node->text, bmod_join(arena, &names, ", "));
    for (int i = 0; i < node->args.count; i++) {
        const Node *argument = node->args.items[i];
        if (!argument->keyword) continue;
        if (!bmod_has_word(&names, argument->keyword))
            return call_fail(call, "the argument %s is not supported. The form is %s",
                             text_shown(arena, argument->keyword), usage);
        if (call_argument(call, argument->keyword))
            return call_fail(call, "%s is given twice", argument->keyword);
        LIST_PUSH(arena, call->arguments, argument);
    }
    for (int i = 0; i < node->args.count; i++)
        if (!node->args.items[i]->keyword && !match_by_position(call, names, node->args.items[i]))
            return call_fail(call, "there are too many arguments. The form is %s", usage);
    for (int i = 0; i < required.count; i++)
        if (!call_argument(call, required.items[i]))
            return call_fail(call, "%s is missing. The form is %s", required.items[i], usage);
    return true;
}

bool call_whole(const FormulaCall *call, const char *name, int least, int most, int *result) {
    const Node *argument = call_argument(call, name);
    if (!argument) return true;
    const double number = node_number(argument);
    if (!(number >= least && number <= most && number == floor(number)))
        return call_fail(call, "%s must be a whole number from %d to %d", name, least, most);
    *result = (int)number;
    return true;
}

bool call_positive(const FormulaCall *call, const char *name, double *result) {
    const Node *argument = call_argument(call, name);
    if (!argument) return true;
    *result = node_number(argument);
    return (*result > 0 && isfinite(*result)) || call_fail(call, "%s must be a number above 0", name);
}

bool call_flag(const FormulaCall *call, const char *name, bool *result) {
    const Node *argument = call_argument(call, name);
    return !argument || node_truth(argument, result) || call_fail(call, "%s must be TRUE or FALSE", name);
}

bool call_choice(const FormulaCall *call, const char *name, const char *const *choices, int *result) {
    const Node *argument = call_argument(call, name);
    if (!argument) return true;
    BmodWords shown = {0};
    for (*result = 0; choices[*result]; ++*result) {
        if (!argument->args.count && !strcmp(argument->text, choices[*result])) return true;
        LIST_PUSH(call->arena, shown, arena_printf(call->arena, "\"%s\"", choices[*result]));
    }
    return call_fail(call, "%s must be %s", name, bmod_join(call->arena, &shown, " or "));
}

bool call_name(const FormulaCall *call, const char *name, const Node **result) {
    *result = call_argument(call, name);
    return !*result || node_is_column(*result) ||
           call_fail(call, "%s must be a name from the data, and no expression", name);
}
