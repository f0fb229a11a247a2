# `make test-threads` runs the tests of threaded code under ThreadSanitizer. Reports go to files, so that
# those of child processes count too.
# Tests are chosen by parts of their names, so one with `threads` in its name is among them.
THREAD_TESTS ?= threads draws_depend_on interrupted_run endless_gradient resume_extends cmdstan_sample_gives \
    same_on_one_core hypothesis_computes compare_counts sensitivity_varies_a_constant a_block_at_a_time \
    course_contrasts report_finds_a_misfit
THREAD_BUILD := $(BUILD)/tsan

# The sanitizer's memory layout cannot always cope with randomised addresses.
.PHONY: test-threads
test-threads:
	@+$(MAKE) --no-print-directory BUILD=$(THREAD_BUILD) SANITIZE=thread CFLAGS='-O1 -g1' all $(THREAD_BUILD)/tests
	rm -f $(THREAD_BUILD)/race.*
	TSAN_OPTIONS="suppressions=$(CURDIR)/packaging/mk/threads.supp atexit_sleep_ms=0 log_path=$(abspath $(THREAD_BUILD))/race" \
	    setarch -R $(THREAD_BUILD)/tests $(THREAD_TESTS); status=$$?; \
	    ! cat $(THREAD_BUILD)/race.* 2>/dev/null && exit $$status
