/* Each file NAME.stan or NAME-*.stan here shows what the pass NAME does to the printed IR. Its comments are:
 *
 *   // has: REGEX, once: REGEX, lacks: REGEX   some line, just one or none matches
 *   // function: NAME                          where to look, pieces included; log_density by default
 *   // after: PASS                             when to look; by default after NAME's last run
 *   // data: JSON                              to compile for
 *   // fine-grained: yes                       see PipelineOptions
 *
 * The same must not hold without the pass, so no test here passes if its pass does nothing. */
#include "ir/build.h"
#include "ir/pipeline.h"
#include "tests/frontend/analyse.h"
#include "tests/support/cases.h"
#include "tests/support/model.h"

#include <limits.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LANES = 4 };

static char *printed_ir(const char *source, const char *after, const char *disabled) {
    TypedModel *model = analysed(source);
    const char *json = directive_or(source, "data", NULL);
    BmodError error;
    const PipelineOptions options = {.lanes = LANES,
                                     .data = json ? test_load_json(model->schema, json, &error) : NULL,
                                     .disabled = disabled,
                                     .stop_after = after,
                                     .is_fine_grained = directive_or(source, "fine-grained", NULL)};
    const IrModule *module = pipeline_run(test_arena(), model, &options, &error);
    if (!module) fail_msg("%s", error.text);
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    ir_print(module, out);
    fclose(out);
    test_defer(free, text);
    return text;
}

static int count_matches(const char *ir, const char *function, const char *pattern) {
    regex_t regex;
    assert_int_equal(regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB), 0);
    const char *heading = arena_printf(test_arena(), "function %s", function);
    bool is_inside = false;
    int count = 0;
    for (char *rest = arena_printf(test_arena(), "%s", ir); rest;) {
        const char *line = strsep(&rest, "\n");
        if (line[0] != ' ') is_inside = strncmp(line, heading, strlen(heading)) == 0;
        count += is_inside && regexec(&regex, line, 0, NULL, 0) == 0;
    }
    regfree(&regex);
    return count;
}

static bool meets_expectations(const char *source, const char *ir) {
    static const struct {
        const char *key;
        int least, most;
    } kinds[] = {{"has", 1, INT_MAX}, {"once", 1, 1}, {"lacks", 0, 0}};
    const char *function = directive_or(source, "function", "log_density");
    for (int k = 0; k < COUNT_OF(kinds); k++) {
        const Directives patterns = directives_in(source, kinds[k].key);
        for (int i = 0; i < patterns.count; i++) {
            const int count = count_matches(ir, function, patterns.items[i].text);
            if (count < kinds[k].least || count > kinds[k].most) return false;
        }
    }
    return true;
}

TEST_FILES(passes_do_their_job, "tests/passes/*.stan") {
    const char *source = test_read(path), *file = basename(path);
    const char *pass = arena_strndup(test_arena(), file, strcspn(file, "-."));
    const char *after = directive_or(source, "after", pass);
    const char *ir = printed_ir(source, after, NULL);
    if (!meets_expectations(source, ir)) fail_msg("not as expected:\n%s", ir);

    BmodError error;
    const bool is_optional = pipeline_knows(test_arena(), pass, &error);
    ir = is_optional ? printed_ir(source, after, pass) : printed_ir(source, "lower", NULL);
    if (meets_expectations(source, ir)) fail_msg("as expected even without the pass:\n%s", ir);
}

TEST(passes_each_have_a_file) {
    const PassNames lists[] = {pipeline_pass_names(test_arena(), true),
                               pipeline_pass_names(test_arena(), false)};
    for (int k = 0; k < COUNT_OF(lists); k++)
        for (int i = 0; i < lists[k].count; i++) {
            const char *path = arena_printf(test_arena(), "tests/passes/%s.stan", lists[k].items[i]);
            if (access(path, R_OK)) fail_msg("there is no %s", path);
        }
}

TEST(verifier_refuses_a_mark_on_another_operation) {
    IrModule *module = ir_module_new(test_arena());
    IrBuilder b = ir_at_end(module, ir_add_function(module, "marked"));
    Ir *loop = ir_open_for(&b, ir_int(module, 3));
    ir_mark(loop, MARK_REVERSED);
    assert_null(ir_verify(module));
    ir_mark(loop, MARK_RARE);
    assert_string_equal(ir_verify(module),
                        arena_printf(test_arena(), "for %%%d cannot be marked rare", loop->id));
}
