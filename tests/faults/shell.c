#include "tests/faults/shell.h"

TestRun shell(const char *format, ...) {
    static const char setting[] = "PATH=$(realpath \"${0%/*}\"):$PATH IN=$PWD/tests/faults/files "
                                  "STORED=$PWD/tests/runtime/stored; cd \"$1\" && eval \"$2\"";
    va_list args;
    va_start(args, format);
    const char *line = arena_vprintf(test_arena(), format, args);
    va_end(args);
    return TEST_RUN("bash", "-c", setting, test_bmod(), test_path(""), line);
}

const char *succeeded(TestRun run) {
    if (run.status) fail_msg("status %d: %s%s", run.status, run.out, run.err);
    return run.out;
}

void assert_refused(TestRun run, const char *part) {
    assert_contains(run.err, part);
    assert_int_equal(run.status, 1);
}
