#!/usr/bin/env bash
# expect_failure.sh TEXT PROGRAM [ARGS]: passes if run_checked.sh fails the program, and prints the text.
output=$("$(dirname "$0")/run_checked.sh" "${@:2}" 2>&1)
status=$?
echo "$output"
((status != 0)) && [[ $output == *"$1"* ]]
