#!/bin/bash
# compute_sanitizer.sh COMMAND...
# Runs a test program under compute-sanitizer's checks of memory, races and barriers.
set -u
"$@" --gtest_list_tests >/dev/null || exit  # 77 without a GPU
command -v compute-sanitizer >/dev/null || { echo "Skipped: compute-sanitizer is not on the PATH"; exit 77; }
for tool in memcheck racecheck synccheck; do
  compute-sanitizer --tool $tool --error-exitcode 1 "$@" || exit
done
