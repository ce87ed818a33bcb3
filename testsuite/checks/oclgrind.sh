#!/bin/bash
# oclgrind.sh [--expect TEXT] COMMAND...
# Runs a command under Oclgrind's race and bounds checks, and fails if they find anything. With --expect it is the
# other way round: the check must fail, and say TEXT.
set -u
command -v oclgrind >/dev/null || { echo "Skipped: oclgrind is not installed"; exit 77; }
if [ "$1" = --expect ]; then
  output=$("$0" "${@:3}" 2>&1)
  status=$?
  echo "$output"
  [ $status -ne 0 ] && grep -qF "$2" <<<"$output"
  exit
fi

# Oclgrind's exit status ignores its findings, and each new context empties its --log. So they are taken from stderr,
# where the only other lines are the library's notices.
findings=$(mktemp)
trap 'rm -f "$findings"' EXIT
oclgrind --data-races --max-errors 10 --global-mem-size 2147483648 --local-mem-size 49152 "$@" 2>"$findings"
status=$?
if grep -v '^cuttle: ' "$findings"; then exit 1; fi
exit $status
