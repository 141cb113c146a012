# shellcheck shell=bash
# Sourced, from the repository's root, by the scripts that run sanitized builds.
export LSAN_OPTIONS="suppressions='$PWD/tests/support/leaks.txt':print_suppressions=0"
# Clang 14 guesses where the thread-local storage of a loaded library, such as TBB's allocator, lies.
# In about one run of 256 it guesses wrong, and the leak check crashes at exit.
export ASAN_OPTIONS=intercept_tls_get_addr=0
