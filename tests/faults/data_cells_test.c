/* What the cells of a user's file mean: formatted numbers, missing values and rows of summaries. */
#include "runtime/data/cells.h"
#include "tests/data/loading.h"

#define INPUT(name) ("tests/faults/data/" name)

static const char numbers[] = "data { int N; vector[N] x; }";
static const char two_columns[] = "data { int N; vector[N] y; vector[N] x; }";
static const char levels[] = "y ~ normal(a[x], 1); a[x] ~ normal(0, 1);";

/* A table with the column x, whose cells `list` separates with bars, and the column y. */
static const char *table_of(const char *list) {
    const char *text = "x,y\n";
    for (const char *at = list; *at;) {
        const int length = (int)strcspn(at, "|");
        text = arena_printf(test_arena(), "%s\"%.*s\",1\n", text, length, at);
        at += length + (at[length] == '|');
    }
    return CSV(text);
}

TEST(data_formatted_numbers_are_read) {
    static const char *const cases[][2] = {
        {"25,000.00|950.50", "= 25000 950.5\n"},
        {"25,000|1,250,000|950", "= 25000 1250000 950\n"},
        {"1,25,000|2,000", "= 125000 2000\n"},
        {"$25000|$30|-$5|$-6", "= 25000 30 -5 -6\n"},
        {"$25,000|$1,200", "= 25000 1200\n"},
        {"£3.459|£2.100", "= 3.459 2.1\n"},
        {"€ 1.234,50|€ 2.000", "= 1234.5 2000\n"},
        {"12,5 €|3 €", "= 12.5 3\n"},
        {" $ -   | $ (2.50)| $ 3.00 ", "= 0 -2.5 3\n"},
        {"12,5 €| -   € ", "= 12.5 0\n"},
        {"USD 5|USD 7", "= 5 7\n"},
        {"25%|7.5%|0|−2 %", "= 0.25 0.075 0 -0.02\n"},
        {"(1,200.00)|300.00|$ (5.00)", "= -1200 300 -5\n"},
        {"1 234|12\u202f345,5|7", "= 1234 12345.5 7\n"},
        {"1'234|1’234.50", "= 1234 1234.5\n"},
        {"12 kg|13.5kg", "= 12 13.5\n"},
        {"1 year|2 years", "= 1 2\n"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_contains(LOAD(numbers, table_of(cases[i][0])), cases[i][1]);
    assert_contains(LOAD(numbers, table_of("25%|5%")), "'x' is read as numbers, so that '25%' is 0.25.");
    assert_contains(LOAD(numbers, table_of("25,000|1,200"), "--decimal=."), "= 25000 1200\n");
    assert_contains(LOAD(numbers, table_of("25,000|1,200"), "--decimal=,"), "= 25 1.2\n");
    assert_contains(LOAD(numbers, table_of("25.000|1.200"), "--decimal=,"), "= 25000 1200\n");
    assert_contains(
        LOAD("y ~ normal(a[x] + x, 1); a[x] ~ normal(0, 1);", CSV("x;y\n1,250 kg;1\n2,500 kg;2\n")),
        "= 1.25 2.5\n");
}

TEST(data_numbers_in_doubt_are_refused_with_their_cause) {
    static const char *const cases[][2] = {
        {"25,000|1,200", "'25,000' is ambiguous"},
        {"€1,234|€2,000", "'€1,234' is ambiguous"},
        {"1.5|1,234", "'1,234' has a comma, but '1.5' in row 2 has a point"},
        {"25%|30", "'25%' is not a number in the same unit as 30 in row 3"},
        {"12 kg|13 kg|14 kg|30 lb", "in the same unit as '30 lb'"},
        {"$5|€6", "in the same unit as '€6'"},
        {"1.2|<0.5", "row 3, column 'x': '<0.5' is a bound"},
        {"3|(4)", "If the brackets mean a minus"},
        {"12,34,5|1", "'12,34,5' is not a number"},
        {"2024-03-06", "is a date"},
        {"03/06/2024", "is a date"},
        {"6.3.24", "is a date"},
        {"06-Mar-24", "is a date"},
        {"06mar2024", "is a date"},
        {"March 6, 2024", "is a date"},
        {"2024-03-06T10:15:00Z", "is a date"},
        {"2024-03", "is a date"},
        {"12:30", "is a time"},
        {"1:05:59 PM", "is a time"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_contains(LOAD(numbers, table_of(cases[i][0])), cases[i][1]);
}

static const char *judged(const char *list) {
    Inputs inputs = {.arena = test_arena()};
    BmodError error;
    assert_true(inputs_read(&inputs, table_of(list), &error));
    const Column *column = inputs.columns.items[0];
    const char *kind = !column_is_labels(column)                   ? "quantities"
                       : column_labels_doubt(test_arena(), column) ? "doubtful"
                                                                   : "labels";
    inputs_release(&inputs);
    return kind;
}

TEST(data_labels_that_hold_digits_stay_labels) {
    static const char *const cases[][2] = {
        {"18-25|26-35|65+", "labels"},
        {"<18|18-25|26-35|>35", "labels"},
        {"1st|2nd|3rd|4th|5th|6th|7th", "labels"},
        {"1A|1B|2A|2B|3A|3B|4A", "labels"},
        {"1950s|1960s|1970s|1980s|1990s|2000s", "labels"},
        {"2009-10|2010-11|2011-12|2012-13", "labels"},
        {"1 Never|2 Seldom|3 Often", "labels"},
        {"(1)|(2)|(3)", "labels"},
        {"Jan|Feb|Mar", "labels"},
        {"10mg|20mg|10mg|20mg", "doubtful"},
        {"placebo|10mg|20mg|placebo|10mg|20mg", "doubtful"},
        {"08:00|12:00|08:00|12:00", "doubtful"},
        {"1 kg|2 kg|3 kg|4 kg|5 kg|6 kg|1 kg|2 kg|3 kg|4 kg|5 kg|6 kg", "quantities"},
        {"$1|$2|$3|$4|$5|$6|unknown", "quantities"},
        {"25%|50%|25%|50%", "quantities"},
        {"2024-03-06|2024-03-07|2024-03-06|2024-03-07", "quantities"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) assert_string_equal(judged(cases[i][0]), cases[i][1]);
    assert_contains(LOAD(levels, table_of("25%|50%")), ": 25% 50%\n");
    assert_contains(LOAD(levels, table_of("2024-03-07|2024-03-06")), ": 2024-03-06 2024-03-07\n");
    assert_contains(LOAD("data { int N; int J; array[N] int<lower=1, upper=J> x; }", table_of("25%|50%")),
                    "J: 25% 50%\n");
}

TEST(data_marks_of_other_programs_are_missing) {
    static const char *const marks[] = {".",       ".a",      ".Z",      "..",     "#NULL!",
                                        "<NA>",    "#DIV/0!", "#VALUE!", "#NAME?", "#VALORE!",
                                        "Err:502", "NaT",     "\\N"};
    for (int i = 0; i < COUNT_OF(marks); i++) {
        assert_contains(
            LOAD(numbers, table_of(arena_printf(test_arena(), "1|%s|3", marks[i])), "--drop-missing"),
            "x[2] = 1 3\n");
        assert_contains(LOAD(levels, table_of(arena_printf(test_arena(), "a|%s|b", marks[i]))),
                        "row 3, column 'x': the value is missing");
    }
    assert_contains(LOAD(levels, JSON("{\"x\": [\"a\", \"<NA>\"], \"y\": [1, 2]}")), "the value is missing");
    assert_contains(LOAD(levels, table_of("#1|None|Na|.NET")), ": #1 .NET Na None\n");
}

TEST(data_codes_can_be_declared_missing) {
    const char *path = CSV("y,X\n1,-99.0\n-99,2\n3,refused\n4,9\n5,6\n");
    assert_contains(LOAD(two_columns, path, "--na=-99,refused", "--drop-missing"), "y[2] = 4 5\n");
    assert_contains(LOAD(two_columns, path, "--na=x=-99, refused", "--na=x=9", "--drop-missing"),
                    "y[2] = -99 5\n");
    assert_contains(LOAD(numbers, path, "--bind=x=y", "--na=x=-99"),
                    "row 3, column 'y': the value is missing");
    assert_contains(LOAD(numbers, path, "--na=age=9"), "--na: the data have no column 'age'");
    assert_contains(LOAD(levels, table_of("a|999|b"), "--na=999", "--drop-missing"), ": a b\n");
    assert_contains(LOAD(levels, JSON("{\"x\": [1, 9, 2], \"y\": [1, 2, 3]}"), "--na=9", "--drop-missing"),
                    "dropped 1 of 3");
}

TEST(data_likely_codes_are_noted_and_ordinary_values_are_not) {
    static const char *const coded[] = {"33|56|-99|48|21", "33|56|999|48|21",    "2e4|6e4|-9|3e4|5e4",
                                        "1|7|3|4|98|99",   "1.5|2.5|3|4|-999.9", "1|2|3|4|5|5|5|9",
                                        "0|1|0|1|1|9",     "33|56|-1|48|21",     "-3|2|0|1|9999"};
    static const char *const plain[] = {"18|40|65|30|99", "60|75|88|93|99",      "0|0|0|1|1|2|3|4|9",
                                        "-1|1|-1|1|1",    "-1|0|1|0|1",          "1|3|9|1|3|9|3",
                                        "-9|-4|0|3|12",   "100|400|700|850|999", "1|2|3|4|5|6|7|8|9"};
    for (int i = 0; i < COUNT_OF(coded); i++) assert_contains(LOAD(numbers, table_of(coded[i])), "--na x=");
    for (int i = 0; i < COUNT_OF(plain); i++) assert_null(strstr(LOAD(numbers, table_of(plain[i])), "note"));
    assert_contains(LOAD("data { int N; vector[N] age; }", INPUT("m99.csv")), "row 5: 'age' is -99, unlike");
    assert_contains(LOAD(levels, table_of("a|?|b")), "--na x='?'");
    assert_contains(LOAD(levels, table_of("a|-99|b")), "--na x='-99'");
    assert_null(strstr(LOAD(levels, table_of("+|-|+")), "note"));
}

static const char *with_foot(const char *foot) {
    return LOAD(two_columns, CSV(arena_printf(test_arena(), "id,y,x\na,1,1\nb,2,2\nc,4,3\nd,5,6\n%s", foot)));
}

TEST(data_means_with_no_label_are_refused) {
    static const char rows[] = "y,x\n1.2,10\n3.1,30\n2.7,20\n5.9,10\n4.4,30\n0.3,21\n";
    static const char *const means[] = {"2.93,20.17\n", "2.933333333,20.16666667\n",
                                        "2.933,20.167\n2.04,8.95\n6,6\n"};
    for (int i = 0; i < COUNT_OF(means); i++)
        assert_contains(LOAD(two_columns, CSV(arena_printf(test_arena(), "%s%s", rows, means[i]))),
                        "row 8, column 'x': this is the mean");
    /* A typical row, and gaps that were filled with the mean. */
    static const char *const observations[] = {"2.9,20\n", "3.5,20.16666667\n", "2.933333333,20\n"};
    for (int i = 0; i < COUNT_OF(observations); i++)
        assert_contains(LOAD(two_columns, CSV(arena_printf(test_arena(), "%s%s", rows, observations[i]))),
                        "= 7\n");
}

TEST(data_rows_of_summaries_are_refused) {
    assert_contains(LOAD(two_columns, INPUT("mean-sd.csv")), "row 6, column 'y': this is the mean");
    assert_contains(LOAD(two_columns, INPUT("total-mean.csv")), "Delete the rows of summaries, 6 to 7");
    static const char *const feet[][2] = {
        {"\nN,4,4\n\nMin,1,1\nMax,5,6\n", "this is the count"},
        {"Std. dev.,1.8,2.2\n", "this is the standard deviation"},
        {"S.E.M.,0.91,1.08\n", "this is the standard error"},
        {"Median,3,2.5\nIQR,2.5,2\n", "this is the median"},
        {"count,4,4\nmean,3,3\nstd,1.83,2.16\nmin,1,1\n25%,1.75,1.75\n50%,3,2.5\n75%,4.25,3.75\nmax,5,6\n",
         "row 6, column 'y': this is the count"},
        {"Mean A,1.5,1.5\nMean B,4.5,4.5\nSD A,0.7,0.7\nSD B,0.7,2.1\n", "row 6: from here on"},
        {"\nTotal,10,11\n", "row 7: from here on"},
        {"North total,12,12\ne,1,1\nf,2,2\nSouth total,3,3\ng,7,7\n", "row 6, column 'y': this is the total"},
        {",12,12\n", "this is the total"},
    };
    for (int i = 0; i < COUNT_OF(feet); i++) assert_contains(with_foot(feet[i][0]), feet[i][1]);
    assert_contains(LOAD(two_columns, CSV("id,y,x\nTotal,7,6\na,1,1\nb,2,2\nc,4,3\n")),
                    "total of the rows below");
    assert_contains(LOAD(numbers, CSV("id,x\na,$1\nb,$2\nTotal,$3\n")), "this is the total");
    static const char *const observations[] = {"Max,5,2\n", "Min,3,3\nMax,2,2\n", "N,4,4\nY,1,1\nN,2,2\n",
                                               "Total,3,7\n", "Tottenham,12,3\n"};
    for (int i = 0; i < COUNT_OF(observations); i++) assert_null(strstr(with_foot(observations[i]), "error"));
}

TEST(data_files_of_other_programs_are_named) {
    assert_contains(LOAD(numbers, CSV("x\n1 123\n2 456\n")), "R's write.table");
    assert_contains(LOAD(levels, CSV("x,y\nGroup?,\n\"{\"\"ImportId\"\":\"\"QID1\"\"}\",\na,1\n")),
                    "row 3: this row and the one above are Qualtrics'");
    assert_contains(LOAD(numbers, test_file("d.csv.gz", "\x1f\x8b\x08")), "compressed with gzip");
    assert_contains(LOAD(numbers, test_file("d.sav", "$FL2")), "statistics package's own format");
}

TEST(data_text_that_was_guarded_for_a_spreadsheet_reads_back) {
    assert_contains(LOAD(levels, table_of("'=1+1|'tis")), ": 'tis =1+1\n");
}
