#!/bin/sh
# Compiles the modules in circuits/ again. `make test-peers` installs the compilers.
set -eu

cd "$(dirname "$0")/circuits"
packages=../../../peers/js/node_modules

# Usage: compile PACKAGE SOURCE MODULE [OPTION...]
compile() {
    package=$1 source=$2 module=$3
    shift 3
    node --liftoff-only "$packages/$package/cli.js" "$source.circom" --O0 --wasm "$@"
    mv "${source}_js/$source.wasm" "$module.wasm"
    rm -r "${source}_js"
}

compile circom2 branches branches --sym
compile circom2-2.1 branches branches-old --prime bls12381
compile circom2 limits limits
compile circom2 dynamic dynamic
compile circom2-2.0 chain chain --prime bls12381
compile circom2-2.0 stale_call stale_call
compile circom2-2.0 stale_branch stale_branch
