#include "support/file_view.h"
#include "tests/support/test.h"

/* Each CR is at an odd place, so one of them ends any part of even length. */
TEST(the_checksum_of_a_large_view_is_that_of_its_text) {
    enum { LENGTH = 9000001 };
    char *text = ARENA_ARRAY(test_arena(), char, LENGTH + 1);
    for (int i = 0; i < LENGTH; i++) text[i] = i % 2 ? '\r' : '\n';
    Bytes view;
    assert_true(file_view_open(test_file("large", text), &view));
    assert_int_equal(checksum_of_view(view), checksum_of_text((Bytes){text, LENGTH}));
    assert_int_equal(view.start[1], '\r');
    file_view_close(view);
}
