#!/usr/bin/env bash
# usage: check-skips.sh PRESET...
# Fails if the last ctest run of a preset skipped a test that expected-skips.txt does not list.
set -euo pipefail
cd "$(dirname "$0")/.."

status=0
for preset in "$@"; do
  logs=build/$preset/Testing/Temporary
  [[ -f $logs/LastTestsDisabled.log ]] || continue
  while IFS=': ' read -r _ name _; do
    if ! grep -qFx -- "$name" <(cut -d ' ' -f 1 .ci/expected-skips.txt); then
      echo "$name was skipped unexpectedly; $logs/LastTest.log says why." >&2
      status=1
    fi
  done <"$logs/LastTestsDisabled.log"
done
exit $status
