/* A fit's files are read as the run wrote them, or else named. */
#include "tests/faults/shell.h"

#include <stdlib.h>
#include <string.h>

#define RUN_LINE "bmod run $IN/line.bmod $IN/line.csv --draws 100 --quiet"
#define FIT_LINE RUN_LINE " --seed 1 --chains 2 -o whole"
#define COPY "rm -rf fit; cp -r whole fit; "
/* Leaves what a fit of version 2 recorded. */
#define AGE "sed -i '/\"release\"/d; /\"checksums\"/,/}/d; s/\"format_version\": 3/\"format_version\": 2/' "

static const char *const model_edits[] = {"sed -i 's/normal(0, 5)/normal(0, 1)/' fit/model.bmod",
                                          "sed -i 's/2 \\* b/3 * b/' fit/model.bmod",
                                          "sed -i 's/^a ~ normal(0, 5)/a ~ uniform(20, 30)/' fit/model.bmod"};
static const char data_edit[] = "sed -i 's/6.25/6.5/' fit/data.json";

static const char *const readers[] = {"predict fit",
                                      "compare fit whole",
                                      "evidence fit",
                                      "sensitivity fit",
                                      "hypothesis fit 'b > 0'",
                                      "summary fit --r-squared",
                                      "run --resume fit --draws 200"};

static void assert_all_refuse(const char *part) {
    for (int i = 0; i < COUNT_OF(readers); i++) assert_refused(shell("bmod %s", readers[i]), part);
}

TEST(fit_records_what_it_was_made_from) {
    succeeded(shell(
        "sed 1s/x/dose/ $IN/line.csv >doses.csv; bmod run $IN/line.bmod doses.csv --bind x=dose -o fit"));
    const char *manifest = test_read(test_path("fit/fit.json"));
    const char *version = succeeded(shell("bmod --version | cut -c6- | tr -d '\\n'"));
    assert_contains(manifest, arena_printf(test_arena(), "\"release\": \"%s\"", version));
    /* gzip ends with the CRC-32 of its input. */
    const char *crc = succeeded(shell("gzip <fit/data.json | tail -c8 | od -An -N4 -tx4 | tr -d ' \\n'"));
    assert_contains(manifest, arena_printf(test_arena(), "\"data.json\": \"crc32:%s\"", crc));
    assert_contains(manifest, "\"doses.csv\"");
    assert_contains(manifest, "\"x=dose\"");
}

TEST(fit_with_an_edited_model_or_data_is_refused_by_name) {
    const char *summary = succeeded(shell(FIT_LINE));
    for (int i = 0; i < COUNT_OF(model_edits); i++) {
        succeeded(shell(COPY "%s", model_edits[i]));
        assert_all_refuse("fit/model.bmod has been changed");
    }
    succeeded(shell(COPY "%s", data_edit));
    assert_all_refuse("fit/data.json has been changed");
    assert_refused(shell("bmod report fit"), "fit/data.json has been changed");
    assert_refused(shell("bmod calibrate fit"), "fit/data.json has been changed");
    assert_string_equal(succeeded(shell("rm fit/data.json; bmod summary fit")), summary);
}

TEST(fit_without_checksums_is_checked_against_its_draws) {
    succeeded(shell(FIT_LINE " && " AGE "whole/fit.json && bmod predict whole"));
    for (int i = 0; i < COUNT_OF(model_edits); i++) {
        succeeded(shell(COPY "%s", model_edits[i]));
        assert_refused(shell("bmod predict fit"), "fit/model.bmod and fit/data.json do not give");
        assert_refused(shell("bmod run --resume fit --draws 200"), "do not give");
    }
    succeeded(shell(COPY "%s", data_edit));
    assert_all_refuse("do not give the lp__ that chain 1 saved");
    succeeded(shell(
        "cp -r $STORED/version-2-exact exact; bmod evidence exact; sed -i 's/[0-9]/1/g' exact/data.json"));
    assert_refused(shell("bmod evidence exact"), "do not give the table");
}

TEST(fit_without_checksums_opens_though_its_draws_are_hard_to_repeat) {
    succeeded(shell("bmod run $IN/awkward.stan --seed 1 --draws 100 -o fit && " AGE "fit/fit.json"));
    succeeded(shell("bmod hypothesis fit 'fixed > 0'"));
    assert_refused(shell("sed -i 's/2 \\* dir/3 * dir/' fit/model.bmod; bmod hypothesis fit 'fixed > 0'"),
                   "do not give the fixed");
}

TEST(fit_of_another_release_opens_though_its_table_has_a_jacobian) {
    const char *evidence = succeeded(shell("cp -r $STORED/version-3-exact fit; bmod evidence fit"));
    assert_string_equal(succeeded(shell("sed -i '/\"release\"/s/[0-9]/9/' fit/fit.json; bmod evidence fit")),
                        evidence);
}

TEST(fit_of_each_stored_version_opens_in_every_command) {
    const char *const commands[] = {"predict", "compare", "summary --r-squared", "report"};
    for (int version = 1; version <= 3; version++)
        for (int i = 0; i < COUNT_OF(commands); i++)
            assert_null(
                strstr(succeeded(shell("bmod %s $STORED/version-%d", commands[i], version)), "not give"));
}

TEST(fit_survives_a_change_of_line_endings) {
    succeeded(shell(FIT_LINE "; " COPY "sed -i 's/$/\\r/' fit/*.csv fit/*.json fit/*.bmod"));
    assert_string_equal(succeeded(shell("bmod predict fit")), succeeded(shell("bmod predict whole")));
    assert_string_equal(succeeded(shell("bmod run --resume fit --draws 150")),
                        succeeded(shell("bmod run --resume whole --draws 150")));
}

TEST(fit_with_a_changed_or_foreign_chain_is_refused_by_name) {
    const char *const changes[] = {"sed -i '30s/$/1/; 30s/,0,/,1,/' fit/chain-2.csv",
                                   "cp other/chain-2.csv fit", "cp short/chain-2.csv fit",
                                   "sed -i 30p fit/chain-2.csv", "sed -i 's/,a,b,/,b,a,/' fit/chain-2.csv"};
    succeeded(shell(FIT_LINE "; " RUN_LINE " --seed 2 -o other; cp -r other short; sed -i "
                             "'s/num_samples = 100/num_samples = 60/; 60,$d' short/chain-2.csv"));
    for (int i = 0; i < COUNT_OF(changes); i++) {
        assert_refused(shell(COPY "%s; bmod summary fit", changes[i]), "fit/chain-2.csv has been changed");
        assert_refused(shell("bmod run --resume fit --draws 200"), "fit/chain-2.csv");
    }
    assert_refused(shell(COPY "cp other/chain-3.csv fit; bmod summary fit"), "chain-3.csv is not one of");
}

TEST(fit_that_lost_draws_names_the_file_and_resumes) {
    const struct {
        const char *loss, *warning;
    } cases[] = {{"rm fit/chain-2.csv", "fit/chain-2.csv is missing"},
                 {": >fit/chain-2.csv", "fit/chain-2.csv is empty"},
                 {"sed -i '/^-/d; /^[0-9]/d' fit/chain-2.csv", "fit/chain-2.csv holds no draws"},
                 {"truncate -s 6000 fit/chain-2.csv", "fit/chain-2.csv has only"}};
    const char *const commands[] = {
        "summary fit",     "predict fit", "compare fit", "evidence fit", "hypothesis fit 'b > 0'",
        "sensitivity fit", "report fit"};
    const char *summary =
        succeeded(shell("bmod run $IN/line.bmod $IN/line.csv --seed 1 --draws 400 -o whole"));
    for (int i = 0; i < COUNT_OF(cases); i++) {
        succeeded(shell(COPY "%s", cases[i].loss));
        for (int c = 0; c < COUNT_OF(commands); c++)
            assert_contains(succeeded(shell("bmod %s 2>&1", commands[c])), cases[i].warning);
        const TestRun resumed = shell("bmod run --resume fit");
        assert_contains(resumed.err, cases[i].warning);
        assert_string_equal(resumed.out, summary);
        succeeded(shell("cmp fit/fit.json whole/fit.json"));
    }
    assert_refused(shell("rm fit/*.csv; bmod summary fit"), "fit/chain-1.csv is missing");
}

TEST(fit_in_pieces_names_a_piece_that_is_not_whole) {
    succeeded(shell("for i in 1 2; do " RUN_LINE " --seed 1 --chains 1 --first-chain $i -o whole/$i; done;"
                    "mkdir whole/figures; bmod predict whole"));
    assert_refused(shell(COPY "rm fit/2/fit.json; bmod summary fit"), "fit/2/fit.json");
    assert_refused(shell(COPY ": >fit/2/fit.json; bmod summary fit"),
                   "fit/2 is not a fit: its fit.json is damaged");
    assert_refused(shell(COPY "echo >>fit/2/model.bmod; bmod predict fit"),
                   "fit/2/model.bmod has been changed");
}

TEST(fit_pools_with_one_whose_data_were_read_another_way) {
    succeeded(shell(FIT_LINE "; sed 1s/x/dose/ $IN/line.csv >doses.csv;"
                             "bmod run $IN/line.bmod doses.csv --bind x=dose --seed 2 --draws 100 -o bound"));
    assert_contains(succeeded(shell("bmod summary whole bound")), "600 draws from 6 chains");
}

TEST(fit_with_a_damaged_checkpoint_names_it_and_loses_nothing) {
    const char *longer = succeeded(shell(FIT_LINE " >log; " COPY "bmod run --resume fit --draws 150"));
    const long size = strtol(succeeded(shell("stat -c %%s whole/chain-2.state")), NULL, 10);
    for (long at = 3; at < size; at += size / 9) {
        const TestRun run =
            shell(COPY "printf xy | dd of=fit/chain-2.state bs=1 seek=%ld conv=notrunc status=none;"
                       "bmod run --resume fit --draws 150",
                  at);
        assert_contains(run.err, "fit/chain-2.state is damaged");
        assert_string_equal(run.out, longer);
    }
    assert_contains(shell(COPY "rm fit/chain-1.state; bmod run --resume fit --draws 150").err,
                    "fit/chain-1.state is missing");
}

TEST(draws_are_read_from_pipes_as_from_files) {
    succeeded(shell(FIT_LINE "; cp whole/*.csv ."));
    const char *one = succeeded(shell("bmod summary chain-1.csv")),
               *both = succeeded(shell("bmod summary chain-*"));
    assert_string_equal(succeeded(shell("cat chain-1.csv | bmod summary -")), one);
    assert_string_equal(succeeded(shell("bmod summary - <chain-1.csv")), one);
    assert_string_equal(succeeded(shell("cat chain-1.csv | bmod summary /dev/stdin")), one);
    assert_string_equal(succeeded(shell("bmod summary <(cat chain-1.csv) <(cat chain-2.csv)")), both);
    assert_string_equal(succeeded(shell("cat chain-* | bmod summary -")), both);
    assert_string_equal(succeeded(shell("cat chain-1.csv | bmod hypothesis - 'b > 1'")),
                        succeeded(shell("bmod hypothesis chain-1.csv 'b > 1'")));
    assert_contains(succeeded(shell("cat chain-* | bmod report - -o page.html")), "Wrote page.html");
    assert_contains(succeeded(shell("printf 'chain,draw,a\\n1,1,2\\n1,2,4\\n' | bmod summary - --csv")),
                    "a,1,2,3,");
    assert_refused(shell("sed '30s/$/x/' chain-1.csv | bmod summary -"), "standard input:30:");
    assert_refused(shell("cat chain-1.csv chain-1.csv | bmod summary -"), "hold the same draws");
}
