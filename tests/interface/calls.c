#include "tests/interface/calls.h"

BmodError last_error;

static void release_result(void *result) { bmod_free(result); }
static void release_fit(void *fit) { bmod_close(fit); }

const void *answered(const void *result) {
    if (!result) fail_msg("%s", last_error.text);
    test_defer(release_result, (void *)result);
    return result;
}

const BmodFit *kept_fit(const BmodFit *fit) {
    if (!fit) fail_msg("%s", last_error.text);
    test_defer(release_fit, (void *)fit);
    return fit;
}
