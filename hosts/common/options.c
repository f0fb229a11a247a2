#include "hosts/common/options.h"

#include "support/number.h"
#include "support/terminal.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { OPERAND = 1, FIRST_LONG_CODE = 256, HELP_COLUMN = 26 };

typedef struct {
    const BmodOption *option;
    const BmodOptionGroup *group;
    int code;         /* what getopt_long returns for it */
    const char *word; /* the value that it was given, or NULL */
} Entry;

typedef struct {
    LIST(Entry) entries;
    LIST(struct option) long_options;
    const char *letters;
} Table;

int bmod_usage_error(const char *command, const char *format, ...) {
    Arena *arena = arena_new();
    va_list args;
    va_start(args, format);
    fprintf(stderr, "%s: ", command);
    bmod_print_lines(stderr, arena_vprintf(arena, format, args));
    fprintf(stderr, "\nTry '%s --help'.\n", command);
    va_end(args);
    arena_free(arena);
    return BMOD_EXIT_USAGE;
}

static void print_option(const BmodOption *option) {
    int width = printf("  ");
    if (option->letter) width += printf("-%c, ", option->letter);
    width += printf("--%s", option->name);
    if (option->value) width += printf(" %s", option->value);
    if (width + 2 > HELP_COLUMN) {
        putchar('\n');
        width = 0;
    }
    printf("%*s%s\n", HELP_COLUMN - width, "", option->help);
}

static void print_help(const BmodCommand *command) {
    printf("Usage: %s %s [OPTION...]\n\n%s\n", command->name, command->operands, command->description);
    for (int g = 0; g < command->n_groups; g++) {
        const BmodOptionGroup *group = &command->groups[g];
        printf("\n%s:\n", group->title);
        for (int i = 0; i < group->n_options; i++) print_option(&group->options[i]);
    }
    printf("\nExample:\n  %s %s\n", command->name, command->example);
}

static Table make_table(Arena *arena, const BmodCommand *command) {
    /* "-" keeps operands in place whatever POSIXLY_CORRECT says; ":" tells a missing argument apart. */
    Table table = {.letters = "-:h"};
    for (int g = 0; g < command->n_groups; g++) {
        const BmodOptionGroup *group = &command->groups[g];
        for (const BmodOption *option = group->options; option < group->options + group->n_options;
             option++) {
            bool is_flag = option->kind == BMOD_OPTION_FLAG;
            int code = option->letter ? option->letter : FIRST_LONG_CODE + table.entries.count;
            LIST_PUSH(arena, table.entries, ((Entry){option, group, code, NULL}));
            LIST_PUSH(arena, table.long_options,
                      ((struct option){option->name, is_flag ? no_argument : required_argument, NULL, code}));
            if (option->letter)
                table.letters = arena_printf(arena, "%s%c%s", table.letters, code, is_flag ? "" : ":");
        }
    }
    LIST_PUSH(arena, table.long_options, ((struct option){"help", no_argument, NULL, 'h'}));
    LIST_PUSH(arena, table.long_options, ((struct option){0}));
    return table;
}

static int choice_position(const char *choices, const char *word) {
    for (int position = 0;; position++) {
        size_t length = strcspn(choices, "|");
        if (length == strlen(word) && !strncmp(choices, word, length)) return position;
        if (!choices[length]) return -1;
        choices += length + 1;
    }
}

static void add_names(Arena *arena, BmodWords *names, const char *list) {
    for (const char *end = list; *list; list = end += *end == ',') {
        for (int depth = 0; *end && (*end != ',' || depth > 0); end++) depth += (*end == '[') - (*end == ']');
        list += strspn(list, " ");
        LIST_PUSH(arena, *names, arena_strndup(arena, list, (size_t)(end - list)));
    }
}

const BmodOption *bmod_find_option(const BmodOptionGroup *group, const char *name) {
    for (int i = 0; i < group->n_options; i++)
        if (!strcmp(group->options[i].name, name)) return &group->options[i];
    return NULL;
}

const char *bmod_set_option(Arena *arena, const BmodOptionGroup *group, const BmodOption *option,
                            const char *word) {
    void *field = (char *)group->values + option->offset;
    double number = NAN;
    if (!word) word = "";
    if (!number_parse(word, strlen(word), &number)) number = NAN;
    switch (option->kind) {
    case BMOD_OPTION_FLAG: *(bool *)field = true; break;
    case BMOD_OPTION_TEXT: *(const char **)field = word; break;
    case BMOD_OPTION_WORDS: LIST_PUSH(arena, *(BmodWords *)field, word); break;
    case BMOD_OPTION_NAMES: add_names(arena, field, word); break;
    case BMOD_OPTION_INTEGER:
        if (!(number >= option->low && number <= option->high && number == floor(number)))
            return arena_printf(arena, "a whole number from %.0f to %.0f", option->low, option->high);
        *(int64_t *)field = (int64_t)number;
        break;
    case BMOD_OPTION_REAL:
        if (!(number > option->low && number < option->high))
            return arena_printf(arena, "a number above %g and below %g", option->low, option->high);
        *(double *)field = number;
        break;
    case BMOD_OPTION_CHOICE:
        *(int *)field = choice_position(option->value, word);
        if (*(int *)field < 0) return arena_printf(arena, "one of %s", option->value);
        break;
    }
    return NULL;
}

static bool is_same_value(const BmodOption *option, const char *word, const char *other) {
    double x = NAN, y = NAN;
    if (option->kind != BMOD_OPTION_INTEGER && option->kind != BMOD_OPTION_REAL) return !strcmp(word, other);
    return number_parse(word, strlen(word), &x) && number_parse(other, strlen(other), &y) && x == y;
}

/* Whether the later word would undo the earlier, which is NULL if there was none. */
static bool values_conflict(const BmodOption *option, const char *earlier, const char *later) {
    const bool takes_one = option->kind != BMOD_OPTION_FLAG && option->kind != BMOD_OPTION_WORDS &&
                           option->kind != BMOD_OPTION_NAMES;
    return takes_one && earlier && !is_same_value(option, earlier, later);
}

static int apply(Arena *arena, const BmodCommand *command, const Table *table, int code, const char *word) {
    if (code == ':') return bmod_usage_error(command->name, "%s needs a value", word);
    for (int i = 0; i < table->entries.count; i++) {
        Entry *entry = &table->entries.items[i];
        if (code == '?' && entry->code == optopt)
            return bmod_usage_error(command->name, "--%s takes no value", entry->option->name);
        if (entry->code != code) continue;
        if (values_conflict(entry->option, entry->word, optarg))
            return bmod_usage_error(command->name, "--%s takes one value, but is given both '%s' and '%s'",
                                    entry->option->name, entry->word, optarg);
        entry->word = optarg;
        if (command->given) LIST_PUSH(arena, *command->given, entry->option->name);
        const char *wanted = bmod_set_option(arena, entry->group, entry->option, optarg);
        if (!wanted) return BMOD_EXIT_DONE;
        return bmod_usage_error(command->name, "--%s takes %s, not '%s'", entry->option->name, wanted,
                                optarg);
    }
    return bmod_usage_error(command->name, "unknown option '%s'", word);
}

static int check_operands(const BmodCommand *command, const BmodWords *operands) {
    if (operands->count < command->min_operands)
        return bmod_usage_error(command->name, "expected %s", command->operands);
    if (command->max_operands >= 0 && operands->count > command->max_operands)
        return bmod_usage_error(command->name, "unexpected '%s'", operands->items[command->max_operands]);
    return BMOD_EXIT_DONE;
}

bool bmod_parse_options(Arena *arena, const BmodCommand *command, int argc, char **argv, BmodWords *operands,
                        int *status) {
    Table table = make_table(arena, command);
    *operands = (BmodWords){0};
    *status = BMOD_EXIT_DONE;
    optind = 0; /* restarts getopt */
    for (int next = 1; *status == BMOD_EXIT_DONE; next = optind) {
        int code = getopt_long(argc, argv, table.letters, table.long_options.items, NULL);
        if (code == -1) break;
        if (code == 'h') {
            print_help(command);
            *status = bmod_finish_output(BMOD_EXIT_DONE);
            return false;
        }
        if (code == OPERAND)
            LIST_PUSH(arena, *operands, optarg);
        else
            *status = apply(arena, command, &table, code, argv[next]);
    }
    if (*status != BMOD_EXIT_DONE) return false;
    for (int i = optind; i < argc; i++) LIST_PUSH(arena, *operands, argv[i]);
    *status = check_operands(command, operands);
    return *status == BMOD_EXIT_DONE;
}
