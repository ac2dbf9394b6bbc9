#!/bin/sh
# Fails a CI job unless HEAD is shown to be no slower than its merge base with BASE.
#
#   assay-gate.sh BASE BUILD COMMAND [OPTION...]
#   assay-gate.sh origin/main 'make bench' './bench' --tolerance 3%
#
# The options go to `assay compare`, and the exit status is assay's: 0 accept, 1 reject,
# 2 could not run, 3 unproven. The report and the record go to ASSAY_REPORTS.
set -eu

if [ "$#" -lt 3 ]; then
    echo "usage: $0 BASE BUILD COMMAND [OPTION...]" >&2
    exit 2
fi
base=$1 build=$2 command=$3
shift 3

reports=${ASSAY_REPORTS:-assay-reports}
mkdir -p "$reports"
# If the build fails there is no new report, and an old one must not pass for it.
rm -f "$reports/report.md" "$reports/record.json"

status=0
"${ASSAY:-assay}" compare --git "$base..HEAD" --build "$build" --claim no-regression \
    --export-markdown "$reports/report.md" --export-json "$reports/record.json" \
    "$@" -- "$command" || status=$?

if [ -n "${GITHUB_STEP_SUMMARY:-}" ] && [ -f "$reports/report.md" ]; then
    cat "$reports/report.md" >>"$GITHUB_STEP_SUMMARY"
fi
exit "$status"
