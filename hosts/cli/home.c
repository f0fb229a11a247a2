/* `bmod home`: the folder that stands in for CmdStan. */
#include "hosts/home/home.h"

#include "hosts/common/options.h"
#include "support/path.h"

#include <unistd.h>

int command_home(Arena *arena, int argc, char **argv) {
    static const struct {
        const char *name;
        Command *run;
    } programs[] = {{"stanc", home_stanc},
                    {"stansummary", home_stansummary},
                    {"diagnose", home_diagnose},
                    {"launch", home_launch}};
    for (int i = 0; argc > 1 && i < COUNT_OF(programs); i++)
        if (!strcmp(argv[1], programs[i].name)) return programs[i].run(arena, argc - 1, argv + 1);
    const BmodCommand command = {
        .name = "bmod home",
        .operands = "",
        .description =
            "Prints the path of a folder that stands in for CmdStan. With CMDSTAN set to it, scripts for\n"
            "cmdstanr, cmdstanpy and brms run on bmod.",
        .example = ""};
    BmodWords operands = {0};
    int status = BMOD_EXIT_DONE;
    if (!bmod_parse_options(arena, &command, argc, argv, &operands, &status)) return status;
    BmodError error;
    const char *program = own_path(arena, &error);
    if (!program) return bmod_print_error(&error);
    const char *folder = arena_printf(arena, "%scmdstan", folder_of(arena, program));
    if (access(arena_printf(arena, "%s/makefile", folder), R_OK)) {
        bmod_fail(&error, "cannot find %s, which belongs beside bmod; `make` and `make install` put it there",
                  folder);
        return bmod_print_error(&error);
    }
    puts(folder);
    return BMOD_EXIT_DONE;
}
