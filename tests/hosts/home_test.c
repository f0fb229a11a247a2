/* The folder that stands in for CmdStan, called as its clients call it. tests/clients has the real ones. */
#include "runtime/fit/comments.h"
#include "tests/faults/shell.h"
#include "tests/runtime/fits.h"

#define MAKE "env -u MAKEFLAGS -u MAKELEVEL make -s -C \"$(bmod home)\" "
#define TOOL "\"$(bmod home)\"/bin/"

static void write_model(void) {
    succeeded(shell("mkdir \"it's parts\""));
    test_file("it's parts/twice.stan", "real twice(real x) { return 2 * x; }\n");
    test_file("copy.stan", "functions {\n#include twice.stan\n}\n"
                           "data { int<lower=0> n; array[n] vector[2] y; }\n"
                           "parameters { matrix[2, 2] b; }\n"
                           "transformed parameters { real t = twice(b[1, 2]); }\n"
                           "model { to_vector(b') ~ normal([11, 12, 21, 22], 0.01); }\n"
                           "generated quantities { array[1] int k = {n}; }\n");
    test_file("d.json", "{\"n\": 1, \"y\": [[1, 2]]}");
}

static void make_launcher(const char *more) {
    write_model();
    succeeded(shell("ln -s \"it's parts\" parts && " MAKE "\"$PWD/copy\" %s "
                    "\"STANCFLAGS += --include-paths=/none,$PWD/parts --name='mine_model'\"",
                    more));
}

TEST(home_has_the_version_and_flags_that_clients_ask_for) {
    assert_contains(succeeded(shell("cat \"$(bmod home)/makefile\"")),
                    "\nCMDSTAN_VERSION := " BMOD_STAN_MAJOR "." BMOD_STAN_MINOR ".0\n");
    assert_string_equal(succeeded(shell(MAKE "print-STANCFLAGS")), "STANCFLAGS = \n");
    assert_contains(succeeded(shell("ln -s \"$(bmod home)\" link && link/examples/bernoulli/bernoulli info")),
                    "STAN_THREADS=false");
}

TEST(home_launcher_needs_neither_its_source_nor_a_compiler) {
    make_launcher("STAN_THREADS=TRUE");
    assert_contains(succeeded(shell("mv copy 'a b' && rm -r copy.stan \"it's parts\" && './a b' info")),
                    "STAN_THREADS=true");
#ifdef BMOD_WITH_LLVM
    succeeded(shell("CC=/bin/false './a b' optimize data file=d.json"));
#else
    succeeded(shell("'./a b' optimize data file=d.json"));
#endif
    assert_close(cell_of("output.csv", 0, "t"), 24, 1e-6);
    assert_contains(test_read(test_path("output.csv")), "# model = mine_model\n");
    test_file("d.json", "{\"n\": -1}");
    assert_refused(shell("'./a b' sample data file=d.json"), "Error: ");
}

TEST(home_make_replaces_only_what_was_made_from_a_model) {
    test_file("m", "my notes");
    test_file("m.stan", "parameters { real x; } model { x ~ normal(0, 1); }");
    assert_contains(shell(MAKE "-B \"$PWD/m\"").err, "never replaced");
    assert_string_equal(test_read(test_path("m")), "my notes");
    succeeded(shell("rm m; " MAKE "\"$PWD/m\" && " MAKE "-B \"$PWD/m\""));
    assert_contains(shell(MAKE "-B \"$PWD/m\" USER_HEADER=mine.hpp").err, "cannot call the C++");
    test_file("bad.stan", "model { x ~ normal(0, 1); }");
    assert_contains(shell(MAKE "\"$PWD/bad\" STANCFLAGS+=--filename-in-msg=shown.stan").err,
                    "shown.stan:1:9: error");
    assert_false(exists("bad"));
}

TEST(home_stanc_describes_a_program) {
    write_model();
    assert_string_equal(
        succeeded(shell(
            TOOL "stanc copy.stan --info --include-paths \"it's parts\" --O1 --o=copy.hpp | tr -d ' \\n'")),
        "{\"inputs\":{\"n\":{\"type\":\"int\",\"dimensions\":0},\"y\":{\"type\":\"real\",\"dimensions\":2}},"
        "\"parameters\":{\"b\":{\"type\":\"real\",\"dimensions\":2}},"
        "\"transformedparameters\":{\"t\":{\"type\":\"real\",\"dimensions\":0}},"
        "\"generatedquantities\":{\"k\":{\"type\":\"int\",\"dimensions\":1}},"
        "\"included_files\":[\"it'sparts/twice.stan\"]}");
    assert_true(exists("copy.hpp"));
    assert_refused(shell(TOOL "stanc copy.stan"), "cannot include 'twice.stan'");
    assert_int_equal(shell(TOOL "stanc --auto-format copy.stan").status, 2);
}

TEST(home_knows_tuples_and_complex_numbers) {
    test_file("m.stan", "parameters { tuple(real, complex) t; } model { t.1 ~ std_normal(); }");
    assert_contains(succeeded(shell(TOOL "stanc --info m.stan | tr -d ' \\n'")),
                    "\"t\":{\"type\":[{\"type\":\"real\",\"dimensions\":0},"
                    "{\"type\":\"complex\",\"dimensions\":0}],\"dimensions\":0}");
}

TEST(home_summarises_and_diagnoses) {
    make_launcher("");
    succeeded(shell("./copy sample num_chains=2 data file=d.json random seed=1"));
    succeeded(
        shell(TOOL "stansummary '--percentiles= 10,90' --sig_figs=3 --csv_filename=s.csv output_?.csv"));
    const char *table = test_read(test_path("s.csv"));
    assert_contains(table, "name,Mean,MCSE,StdDev,MAD,10%,90%,ESS_bulk,ESS_tail,ESS_bulk/s,R_hat\nlp__,");
    assert_string_equal(succeeded(shell("grep '^\"b' s.csv | cut -d, -f3 | xargs")), "11 12 21 22\n");
    assert_refused(shell(TOOL "stansummary -c d.json output_1.csv"), "never replaced");
    assert_contains(succeeded(shell(TOOL "diagnose output_?.csv")), "no problems detected");
    assert_contains(succeeded(shell("head -n 40 output_1.csv >cut.csv; " TOOL "diagnose cut.csv")),
                    "incomplete");
    assert_contains(succeeded(shell("./copy pathfinder data file=d.json && " TOOL "stansummary output.csv")),
                    "their ESS and R_hat do not show");
}
