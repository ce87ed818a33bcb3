#!/bin/bash
# failures.sh FAILING_JOB MPIRUN...: whichever ranks fail, the job ends with their status and one message.
job=$1
shift
mpirun=("$@")

# expect STATUS MESSAGE COMMAND...
expect() {
  local status=$1 message=$2 output found
  shift 2
  output=$(timeout 60 "$@" 2>&1)
  found=$?
  if [[ $found != "$status" || $(grep -c '^Error' <<<"$output") != 1 || $(grep -c '^Reporter' <<<"$output") != 1 ]] ||
    ! grep -Eq "$message" <<<"$output"; then
    printf '%s\nwanted status %s and one "%s", but got status %s and:\n%s\n' "$*" "$status" "$message" "$found" "$output"
    exit 1
  fi
}

"${mpirun[@]}" 3 "$job" || exit
expect 4 '^Error: trouble at 0$' "$job" 0
expect 4 '^Error on rank 2 .*: trouble at 2$' "${mpirun[@]}" 3 "$job" 2
expect 4 '^Error on rank ([12]) .*: trouble at \1$' "${mpirun[@]}" 3 "$job" 1 2
expect 4 '^Error on rank ([012]) .*: trouble at \1$' "${mpirun[@]}" 3 "$job" 0 1 2
expect 4 '^Error on rank ([02]) .*: trouble at \1$' "${mpirun[@]}" 3 "$job" 0+700 2
expect 3 'started 2 processes, but MPI sees each alone' env PMI_SIZE=2 "$job"
