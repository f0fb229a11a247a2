#include "runtime/data/cells.h"
#include "tests/data/loading.h"

static const char model[] = "data { int N; int J; vector[N] kid_score; array[N] int<lower=1, upper=J> g;"
                            "array[N] int<lower=0, upper=1> ok; }";
static const char one_column[] = "data { int N; vector[N] y; }";

TEST(data_csv_as_people_save_it_equals_the_clean_file) {
    static const char *const files[] = {
        "kid_score;g;ok\n1,5;città;1\n-2;b;0\n1000;b;1\n",
        "kid_score\tg\tok\r\n1,5\tcittà\t1\r\n−2\tb\t0\r\n1e3\tb\t1",
        "\xef\xbb\xbfkid_score,g,ok\r1.5,città,1.0\r-2,b,0\r+1000,b,1e0\r",
        "kid_score,\"g\",ok,note\n\"1,5\",città,1,\"a, \"\"b\"\"\nc\"\n-2,b,0,\n1000,\" b \",1,x\n",
        " kid_score , g , ok \n 1.5 , città , yes \n\xc2\xa0-2, b,No\n1000,b ,YES\n",
        "\n\nkid_score,g,ok,,\n1.5,città,TRUE,,\n,,,,\n\n-2,b,FALSE,,\n1000,b,TRUE\n\n \n",
        "Scores, by group\nExported 2020;;\n\nkid_score;g;ok\n1,5;città;1\n-2;b;0\n1000;b;1\n",
        "Kid score,,\nkid_score,g,ok\n1.5,città,1\n-2,b,0\n1000,b,1\n",
        "\"\",\"kid_score\",\"g\",\"ok\"\n\"1\",1.5,\"città\",1\n\"2\",-2,\"b\",0\n\"3\",1000,\"b\",1\n",
        "\"kid_score\"\t\"g\"\t\"ok\"\n\"a\"\t1.5\tcittà\t1\n\"b\"\t-2\tb\t0\n\"c\"\t1000\tb\t1\n",
        ",Kid Score,G,OK,n,x,x\n0,1.5,città,1,7,,\n1,-2,b,0,8,,\n2,1000,b,1,9,,\n",
    };
    const char *clean = LOAD(model, CSV("kid_score,g,ok\n1.5,città,1\n-2,b,0\n1000,b,1\n"));
    assert_string_equal(
        clean, "\nJ = 2\nkid_score[3] = 1.5 -2 1000\nN = 3\ng[3] = 2 1 1\nok[3] = 1 0 1\nJ: b città\n");
    for (int i = 0; i < COUNT_OF(files); i++) assert_contains(LOAD(model, CSV(files[i])), clean);
    assert_contains(LOAD(model, CSV(files[6])), "skipped 2 rows above the header");
}

TEST(data_csv_decimal_marks_are_never_guessed) {
    assert_contains(LOAD(one_column, CSV("y\n1,5\n2,25\n3\n")), "y[3] = 1.5 2.25 3\n");
    assert_contains(LOAD(one_column, CSV("y;z\n1,234;1\n")), "y[1] = 1.234\n");
    assert_contains(LOAD(one_column, CSV("y,z\n1.234,1\n")), "y[1] = 1.234\n");
    assert_contains(LOAD(one_column, CSV("y,z\n\"1,234\",1\n\"0,5\",1\n")), "y[2] = 1.234 0.5\n");
    assert_contains(LOAD(one_column, CSV("y,z\n7,1\n\"1,234\",1\n")),
                    "data.csv, row 3, column 'y': '1,234' is ambiguous");
    assert_contains(LOAD(one_column, CSV("y\n1,234\n2,345\n")), "row 2, column 'y': '1,234' is ambiguous");
    assert_contains(LOAD(one_column, CSV("y;z\n987;1\n1.234;1\n")),
                    "row 3, column 'y': '1.234' is ambiguous");
    assert_contains(LOAD(one_column, CSV("y;z\n1,5;1\n1.234;1\n")),
                    "'1,5' has a comma, but '1.234' in row 3");
    assert_contains(LOAD(one_column, CSV("y;z\n1.234,5;1\n")), "y[1] = 1234.5\n");
}

TEST(data_csv_faults_name_row_column_and_cause) {
    static const char *const cases[][2] = {
        {"y,z\r\n1,2\r\n\r\nten,3\r\n", "data.csv, row 4, column 'y': 'ten' is not a number"},
        {"y,z\n1,2\n3\n", "data.csv, row 3: the row has 1 field, but the header has 2"},
        {"y,z\n1,2\n3,5,4\n", "row 3: the row has 3 fields, but the header has 2"},
        {"z,y\n1,2,5\n2,3,5\n", "row 2: the row has 3 fields"},
        {"y,z,y\n1,2,3\n", "column 'y': the name is a duplicate of 'y'"},
        {"Y,z,y_\n1,2,3\n", "column 'y_': the name is a duplicate of 'Y'"},
        {"y,z\n1,2\nNA,3\n", "row 3, column 'y': the value is missing"},
        {"y,z\n1,\"a\n2,b\n", "row 2, column 2: a quote is out of place or never closed"},
        {"y,et\xe0\n1,2\n", "row 1, column 2: the text is not UTF-8"},
        {"y,z\n\x1b[2J,2\n", "'\\x1b[2J' is not a number"},
        {"z,y\na,1\nb,2\nTotal,3\n", "row 4, column 'y': this is the total"},
        {"z,y\na,1\nb,2\nGrand Total,3\n", "row 4, column 'y': this is the total"},
        {"z;y\na;1\nb;2\nMedia;1,5\n", "row 4, column 'y': this is the mean"},
        {"z,y\naverage,1\ngood,3\naverage,2\n", "y[3] = 1 3 2"},
        {"z,y\npoor,1\ngood,1\naverage,1\n", "y[3] = 1 1 1"},
        {"y,z\n", "there are no rows below the header"},
        {"", "the file is empty"},
        {"PK\3\4", "save the sheet as CSV"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_contains(LOAD(one_column, CSV(cases[i][0])), cases[i][1]);
    assert_contains(LOAD(model, CSV("kid_score,g,ok\n1,a,1\n\n2,a,2\n")),
                    "row 4, column 'ok': 2 is above the declared bound of 1");
    assert_contains(LOAD(one_column, test_path("absent.csv")), "absent.csv: No such file");
    assert_contains(LOAD(one_column, test_path("")), "Is a directory");
    assert_contains(LOAD(model, CSV("kid_score,g,ok\n1,Male,1\n2,male,0\n")),
                    "row 3, column 'g': the level 'male' differs only in case from 'Male' in row 2");
    assert_contains(LOAD(model, CSV("kidscores,g,ok\n1,a,1\n")),
                    "no column 'kid_score'. Did you mean 'kidscores'?");
}

TEST(data_csv_in_another_encoding_needs_its_name) {
    const char *path = CSV("kid_score,g,ok\n1,citt\xe0,1\n");
    assert_contains(LOAD(model, path), "row 2, column 'g': the text is not UTF-8");
    assert_contains(LOAD(model, path, "--encoding=windows-1252"), "J: città\n");
    assert_contains(LOAD(model, path, "--encoding=ascii"), "byte 22 is not valid in ascii");
    assert_contains(LOAD(model, path, "--encoding=klingon"), "'klingon' is unknown");
    assert_contains(LOAD(model, CSV("\ufeffkid_score,g,ok\n1,città,1\n"), "--encoding=latin1"), "J: città\n");
}

TEST(data_csv_without_a_header_reads_as_a_grid) {
    static const char *const files[] = {"0.5,-1\n2,3\n", "0,5;−1\r2;3", "0.5\t-1\n\n2\t3\n",
                                        "\"0.5\",\t\"-1\",\n2,3,\n,,\n"};
    for (int i = 0; i < COUNT_OF(files); i++) {
        Inputs inputs = {.arena = test_arena(), .grid_width = 2};
        BmodError error;
        assert_true(inputs_read(&inputs, CSV(files[i]), &error));
        assert_int_equal(inputs.tables.items[0]->n_rows, 2);
        assert_memory_equal(inputs.columns.items[0]->cells, ((double[]){0.5, 2}), 2 * sizeof(double));
        assert_memory_equal(inputs.columns.items[1]->cells, ((double[]){-1, 3}), 2 * sizeof(double));
        inputs_release(&inputs);
    }
}

TEST(data_csv_reader_serves_without_a_model_and_across_blocks) {
    enum { N = 150000 };
    const char *path = test_path("long.csv");
    FILE *out = fopen(path, "w");
    fputs("A title\nindex;half\r\n", out);
    for (int i = 0; i < N; i++) fprintf(out, "%d;%d,5\r\n", i, i);
    fclose(out);
    Inputs inputs = {.arena = test_arena()};
    BmodError error;
    assert_true(inputs_read(&inputs, path, &error));
    assert_int_equal(inputs.columns.count, 2);
    const Column *half = inputs.columns.items[1];
    assert_int_equal(half->count, N);
    for (int i = 0; i < N; i++) assert_true(half->cells[i] == i + 0.5);
    assert_int_equal(table_file_row(half->table, N - 1), N + 2);
    inputs_release(&inputs);
}
