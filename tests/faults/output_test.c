/* What bmod writes is whole, replaces only its own work, and is safe in a spreadsheet. */
#include "support/spreadsheet.h"
#include "tests/faults/shell.h"

#include <string.h>

#define FIT_LINE "bmod run $IN/line.bmod $IN/line.csv --seed 1 --draws 100 -o fit"
#define SAMPLE "./sampler sample num_samples=100 data file=$IN/line.csv random seed=1"

static void assert_no_hidden_file(void) { assert_string_equal(shell("find . -name '.bmod*'").out, ""); }

TEST(output_of_build_never_replaces_a_users_file) {
    const char *const options[] = {"", "--shared", "--emit blocks", "--emit c", "--emit ast"};
    const char *const targets[] = {"data.csv", "link.csv", "mine.stan", "program", "compiler"};
    succeeded(
        shell("mkdir before folder; cp $IN/line.csv data.csv; ln -s data.csv link.csv; cp /bin/true program;"
              "echo 'model {}' >mine.stan; cp $(command -v bmod) compiler; cp *.* program compiler before"));
    for (int o = 0; o < COUNT_OF(options); o++) {
        for (int t = 0; t < COUNT_OF(targets); t++)
            assert_refused(shell("bmod build $IN/line.bmod %s -o %s", options[o], targets[t]),
                           arena_printf(test_arena(), "%s is not a", targets[t]));
        assert_refused(shell("bmod build $IN/line.bmod %s -o folder", options[o]), "Is a directory");
    }
    for (int t = 0; t < COUNT_OF(targets); t++) succeeded(shell("cmp %s before/%s", targets[t], targets[t]));
}

TEST(output_of_build_replaces_its_own_and_keeps_links) {
    succeeded(shell("ln -s sampler link; bmod build $IN/line.bmod --shared -o link && test -f sampler &&"
                    "bmod build $IN/levels.bmod -o link && test -L link"));
    assert_contains(succeeded(shell("./sampler --help")), "levels.bmod");
    assert_no_hidden_file();
}

TEST(output_that_was_emitted_is_replaced_only_until_it_is_edited) {
    const char *const edits[] = {"echo '// mine' >>out.stan", "sed -i 's/normal/cauchy/' out.stan",
                                 "sed -i '1i // mine' out.stan", "sed -i 1d out.stan"};
    for (int i = 0; i < COUNT_OF(edits); i++) {
        succeeded(shell("rm -f out.stan; bmod build $IN/levels.bmod --emit blocks -o out.stan &&"
                        "bmod build $IN/line.bmod --emit blocks -o out.stan && bmod check out.stan && %s",
                        edits[i]));
        const char *edited = test_read(test_path("out.stan"));
        assert_contains(edited, "sigma");
        assert_refused(shell("bmod build $IN/levels.bmod --emit blocks -o out.stan"), "never replaced");
        assert_string_equal(test_read(test_path("out.stan")), edited);
    }
}

TEST(output_of_report_is_replaced_only_until_it_is_edited) {
    succeeded(shell(FIT_LINE " && bmod report fit --figures figures && bmod report fit --figures figures"));
    assert_refused(shell("sed -i 's/Verdict/Mine/' fit.html; bmod report fit"), "fit.html has been edited");
    assert_refused(shell("sed -i 's/sigma/noise/' figures/*; bmod report fit -o new.html --figures figures"),
                   ".svg has been edited");
    assert_contains(test_read(test_path("fit.html")), "Mine");
}

TEST(output_of_run_spares_a_users_table_in_a_fit) {
    succeeded(shell(FIT_LINE " && bmod summary fit --csv >fit/table.csv"));
    assert_refused(shell(FIT_LINE " --force"), "holds 'table.csv', which is not part of a fit");
}

TEST(output_may_go_to_devices_pipes_and_descriptors) {
    const char *emit = "bmod build $IN/line.bmod --emit blocks", *text = succeeded(shell("%s", emit));
    assert_string_equal(succeeded(shell("%s -o /dev/stdout | cat", emit)), text);
    assert_string_equal(succeeded(shell("mkfifo pipe; %s -o pipe & cat pipe", emit)), text);
    assert_string_equal(succeeded(shell("echo first >log; %s -o /dev/stdout >>log; cat log", emit)),
                        arena_printf(test_arena(), "first\n%s", text));
    succeeded(shell("%s -o /dev/null && bmod build $IN/line.bmod -o /dev/null && test -c /dev/null", emit));
    assert_refused(shell("%s -o /dev/full", emit), "No space left");
}

TEST(output_under_a_size_limit_leaves_the_earlier_file) {
    const struct {
        const char *line, *file;
    } cases[] = {{"bmod report fit -o page.html", "page.html"},
                 {"bmod hypothesis fit 'b > 0' --plot plot.svg", "plot.svg"},
                 {"bmod dist 'normal(0, 1)' --plot law.svg", "law.svg"},
                 {"bmod build $IN/line.bmod --emit c -o line.c", "line.c"},
                 {"bmod build $IN/line.bmod -o sampler", "sampler"},
                 {SAMPLE " refresh=0 output file=draws.csv", "draws.csv"}};
    succeeded(shell(FIT_LINE));
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const char *line = cases[i].line, *file = cases[i].file;
        assert_refused(shell("ulimit -f 1; %s >/dev/null", line), "File too large");
        succeeded(shell("test ! -e %s && %s && cp %s earlier", file, line, file));
        assert_refused(shell("ulimit -f 1; %s >/dev/null", line), "File too large");
        succeeded(shell("cmp %s earlier", file));
    }
    assert_no_hidden_file();
}

TEST(output_that_cannot_be_printed_is_an_error_said_once) {
    const char *const lines[] = {"summary fit --csv",
                                 "predict fit",
                                 "hypothesis fit 'b > 0'",
                                 "evidence fit",
                                 "check $IN/line.bmod",
                                 "dist 'normal(0, 1)'",
                                 "compare fit",
                                 "--version"};
    succeeded(shell(FIT_LINE));
    for (int i = 0; i < COUNT_OF(lines); i++) {
        const TestRun run = shell("bmod %s >/dev/full", lines[i]);
        assert_refused(run, "cannot write to standard output");
        assert_null(strstr(strstr(run.err, "cannot write") + 1, "cannot write"));
    }
    assert_refused(shell("bmod summary fit >&-"), "cannot write to standard output");
    assert_refused(shell("ulimit -f 1; bmod predict fit --json >rows"), "cannot write to standard output");
}

TEST(output_of_a_sampler_replaces_only_an_earlier_output) {
    succeeded(shell("bmod build $IN/line.bmod -o sampler; " FIT_LINE "; cp $IN/levels.csv mine.csv;"
                    "cp mine.csv out_2.csv; cp fit/chain-1.csv chain; touch empty.csv"));
    assert_refused(shell(SAMPLE " output file=mine.csv"), "mine.csv is not a Stan CSV file made by bmod");
    assert_refused(shell("./sampler optimize data file=$IN/line.csv output file=mine.csv"), "never replaced");
    assert_refused(shell(SAMPLE " num_chains=2 output file=out.csv"), "out_2.csv is not a");
    assert_refused(shell(SAMPLE " output file=fit/chain-1.csv"), "a chain of a fit");
    succeeded(shell("cmp mine.csv $IN/levels.csv && cmp mine.csv out_2.csv && cmp chain fit/chain-1.csv"));
    succeeded(shell(SAMPLE " output file=empty.csv && " SAMPLE " id=7 output file=empty.csv"));
    assert_contains(test_read(test_path("empty.csv")), "# id = 7\n");
    assert_contains(succeeded(shell(SAMPLE " refresh=0 output file=/dev/stdout")), "\nlp__,");
    assert_no_hidden_file();
}

TEST(output_and_inputs_of_several_chains_may_be_lists) {
    test_file("one.json", "{\"a\": 1, \"b\": 1, \"sigma\": 1}");
    test_file("two.json", "{\"a\": 2, \"b\": 2, \"sigma\": 2}");
    test_file("narrow.json", "{\"inv_metric\": [0.25, 0.25, 0.25]}");
    test_file("wide.json", "{\"inv_metric\": [4, 4, 4]}");
    succeeded(
        shell("bmod build $IN/line.bmod -o sampler && " SAMPLE
              " num_chains=2 id=3 algorithm=fixed_param init=one.json,two.json output file=a.csv,b.csv"));
    assert_contains(test_read(test_path("a.csv")), ",1,1,1,2\n");
    assert_contains(test_read(test_path("b.csv")), ",2,2,2,4\n");
    assert_contains(test_read(test_path("b.csv")), "# id = 4\n");
    succeeded(shell(
        SAMPLE " num_chains=2 adapt engaged=0 metric_file=narrow.json,wide.json output file=a.csv,b.csv"));
    assert_contains(test_read(test_path("a.csv")), "# 0.25, 0.25, 0.25\n");
    assert_contains(test_read(test_path("b.csv")), "# 4, 4, 4\n");
    assert_contains(shell(SAMPLE " num_chains=3 output file=a.csv,b.csv").err, "lists 2 files");
    assert_contains(shell(SAMPLE " init=one.json,two.json").err, "lists 2 files");
    assert_contains(shell(SAMPLE " num_chains=2 output file=c.csv,./c.csv").err, "cannot both write");
    succeeded(shell("mkdir x,y; " SAMPLE " num_chains=2 output file=x,y/out.csv && test -s x,y/out_2.csv"));
}

TEST(output_in_csv_keeps_text_from_becoming_a_formula) {
    const char *const dangerous[] = {"=1+1", "@SUM(A1)", "+x",  "-x",  "\tx",
                                     "\rx",  "-1+2",     "'=1", " =1", "-Inf"};
    const char *const harmless[] = {"", "x=1", "-1.5", "-2e-3", "'tis", "'", "'-3"};
    for (int i = 0; i < COUNT_OF(dangerous); i++) {
        const char *guarded = arena_printf(test_arena(), "'%s", dangerous[i]);
        assert_true(spreadsheet_is_guarded(guarded, strlen(guarded)));
    }
    for (int i = 0; i < COUNT_OF(harmless); i++) {
        assert_false(spreadsheet_needs_guard(harmless[i], strlen(harmless[i])));
        assert_false(spreadsheet_is_guarded(harmless[i], strlen(harmless[i])));
    }
    const char *csv = succeeded(shell("bmod run $IN/levels.bmod $IN/levels.csv --seed 1 -o fit >log &&"
                                      "bmod predict fit --along g --csv"));
    const char *const cells[] = {",'=1+1,", ",'@SUM(A1),", ",'+x,-2.", ",'-x,", ",plain,"};
    for (int i = 0; i < COUNT_OF(cells); i++) assert_contains(csv, cells[i]);
    test_file("draws.csv", "chain,draw,=A1\n1,1,-2\n1,2,-4\n");
    assert_contains(shell("bmod summary draws.csv --csv").out, "\n'=A1,1,2,-3,");
}

TEST(output_in_csv_reads_back_as_the_same_text) {
    const char *csv = succeeded(shell("bmod run $IN/levels.bmod $IN/levels.csv --seed 1 -o fit >log &&"
                                      "bmod predict fit --along g --csv | tee rows.csv"));
    assert_null(strstr(csv, ",="));
    const char *fitted = succeeded(shell("bmod summary fit --csv | cut -d, -f1"));
    assert_contains(fitted, "a[=1+1]");
    assert_string_equal(succeeded(shell("sed '1s/mean/y/' rows.csv >again.csv;"
                                        "bmod run $IN/levels.bmod again.csv --seed 1 -o again >log &&"
                                        "bmod summary again --csv | cut -d, -f1")),
                        fitted);
    test_file("draws.csv", "chain,draw,'=A1\n1,1,-2\n1,2,-4\n");
    assert_contains(shell("bmod summary draws.csv --json").out, "\"=A1\"");
}

TEST(an_option_with_one_value_may_not_be_given_two) {
    const char *const lines[] = {"predict fit --weights x --weights y", "run m --seed 1 --seed=2",
                                 "run m -o a --output b", "summary fit --interval 0.5 --interval 0.9",
                                 "build m --emit c --emit ir"};
    for (int i = 0; i < COUNT_OF(lines); i++) {
        const TestRun run = shell("bmod %s", lines[i]);
        assert_int_equal(run.status, 2);
        assert_contains(run.err, "takes one value, but is given both");
    }
    succeeded(shell(FIT_LINE " --draws 1e2 -o fit --quiet --quiet --save twice --save a"));
}
