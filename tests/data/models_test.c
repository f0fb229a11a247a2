#include "tests/data/loading.h"

#include <glob.h>
#include <string.h>
#include <unistd.h>

TEST(data_of_every_example_model_load) {
    glob_t models;
    assert_int_equal(glob("models/*.bmod", 0, NULL, &models), 0);
    for (size_t i = 0; i < models.gl_pathc; i++) {
        const char *path = models.gl_pathv[i];
        const int stem = (int)(strrchr(path, '.') - path);
        const char *data = arena_printf(test_arena(), "%.*s.csv", stem, path);
        if (access(data, R_OK)) data = arena_printf(test_arena(), "%.*s.json", stem, path);
        const char *loaded = LOAD(test_read(path), data);
        if (!strncmp(loaded, "error:", 6)) fail_msg("%s: %s", path, loaded);
    }
    globfree(&models);
}
