/* hosts/common/options.h: command lines, parsed and explained from tables. */
#ifndef BMOD_HOSTS_COMMON_OPTIONS_H
#define BMOD_HOSTS_COMMON_OPTIONS_H

#include "support/terminal.h"
#include "support/words.h"

#include <stdbool.h>
#include <stdint.h>

/* Each kind, and the type of the field that it fills. */
typedef enum {
    BMOD_OPTION_FLAG,    /* bool */
    BMOD_OPTION_INTEGER, /* int64_t, from `low` to `high` */
    BMOD_OPTION_REAL,    /* double, strictly between `low` and `high` */
    BMOD_OPTION_TEXT,    /* const char * */
    BMOD_OPTION_WORDS,   /* BmodWords: the option may be repeated */
    BMOD_OPTION_NAMES,   /* the same, and each word is a list such as a,b[1,2] */
    BMOD_OPTION_CHOICE,  /* int or enum: the position of the word in `value`, which reads "a|b|c" */
} BmodOptionKind;

typedef struct {
    const char *name; /* without dashes */
    BmodOptionKind kind;
    size_t offset;     /* of the field in the group's values */
    const char *value; /* what --help calls the argument */
    const char *help;
    double low, high;
    char letter; /* the short form, or 0 */
} BmodOption;

typedef struct {
    const char *title;
    const BmodOption *options;
    int n_options;
    void *values; /* holds the defaults beforehand */
} BmodOptionGroup;

typedef struct {
    const char *name;               /* "bmod run" */
    const char *operands;           /* "MODEL [DATA...]" */
    int min_operands, max_operands; /* a maximum of -1 is no limit */
    const char *description;
    const char *example; /* the words after the name */
    const BmodOptionGroup *groups;
    int n_groups;
    BmodWords *given; /* if not NULL, gets the names of the options on the command line */
} BmodCommand;

/* Parses argv[1...] into the groups' values and `operands`, whose lists live in `arena`. True if the command
 * should go on. Otherwise --help or a usage error was printed, and `status` is the exit status. */
bool bmod_parse_options(Arena *arena, const BmodCommand *command, int argc, char **argv, BmodWords *operands,
                        int *status);

/* NULL if the group has none of that name. */
const BmodOption *bmod_find_option(const BmodOptionGroup *group, const char *name);
/* NULL once the field is set; otherwise what the word should have been. A text is kept, not copied. */
const char *bmod_set_option(Arena *arena, const BmodOptionGroup *group, const BmodOption *option,
                            const char *word);

/* Prints a usage error and returns BMOD_EXIT_USAGE. */
int bmod_usage_error(const char *command, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
