#!/bin/sh
# Stands in for perf. It runs the command once, without the words that would repeat it, and its
# "recording" is the file UNWINDING.stacks beside this script, or else what the command names in
# the file `chosen` there.
here=$(dirname "$0")
printf '%s\n' "$PERF_CONFIG [${DEBUGINFOD_URLS-}] $*" >>"$here/calls"
if [ -e "$here/refusal" ]; then
    cat "$here/refusal" >&2
    exit 255
fi
if [ "$3" = script ]; then
    exec cat "$5"
fi
while [ "$1" != -- ]; do
    case $1 in
    --call-graph) stacks=${2%,*} ;;
    --output) recording=$2 ;;
    esac
    shift
done
shift
case ${3-} in *assay-repeat*) shift 5 ;; esac
UNDER_PERF=1 "$@" || exit
if [ -e "$here/chosen" ]; then
    stacks=$(cat "$here/chosen")
fi
cp "$here/$stacks.stacks" "$recording"
