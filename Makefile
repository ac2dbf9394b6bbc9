# A thin front for CMake. CONTRIBUTING.md describes each target.

PREFIX ?= /usr/local
BUILD ?= build
JOBS ?= $(shell nproc)

RELEASE := $(BUILD)/release
NEED := scripts/need-packages
BUILD_PACKAGES := gcc:cc libc6-dev cmake:cmake ninja-build:ninja pkg-config:pkg-config \
	python3:python3 libjansson-dev libsodium-dev libyajl-dev libb2-dev +libyaml-dev +libpcre2-dev \
	+libcurl4-openssl-dev +libmicrohttpd-dev +libsqlite3-dev +libnats-dev +libnghttp2-dev \
	+libnanopb-dev +libgnutls28-dev +libcsv-dev +opencl-c-headers
TEST_PACKAGES := $(BUILD_PACKAGES) libcmocka-dev libgmp-dev +nats-server:nats-server \
	pocl-opencl-icd ocl-icd-libopencl1 +oclgrind:oclgrind golang-go:go python3-h2
NODE_PACKAGES := nodejs:node npm:npm
ASAN_AND_UBSAN := address,undefined
# These tests start no parallel work that the others do not.
ADD_NO_THREADING := ^(circuit_|filecoin_po|cli_(filecoin|ptau|key_verification|solidity|bad_files|commands|outputs|streams|verify))
SANITIZED := -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=Debug -DPROOFHOUSE_TESTS=ON \
	-DPROOFHOUSE_CUDA=OFF

# $(call compile,FOLDER,CMAKE OPTIONS) and $(call run_tests,FOLDER)
compile = cmake -S . -B $(1) -G Ninja --log-level=WARNING $(2) $(CMAKE_FLAGS) && \
	cmake --build $(1) -j $(JOBS)
run_tests = cd $(1) && ctest -j $(JOBS) --output-on-failure --no-tests=error
unittest = PROOFHOUSE_BIN="$(abspath $(RELEASE))/bin" PYTHONPATH=peers python3 -B -m unittest discover -v -s $(1)

.PHONY: all with-tests demo test test-peers test-bindings test-sanitizers test-emulated test-long lint \
	bindings bench bench-assay bench-examples gpu-bundle install package clean
.NOTPARALLEL:

all:
	@$(NEED) $(BUILD_PACKAGES)
	@$(call compile,$(RELEASE))

with-tests:
	@$(NEED) $(TEST_PACKAGES) valgrind:valgrind g++:c++ dpkg-dev file:file git:git python3-scipy \
		lintian:lintian zsh:zsh
	@$(call compile,$(RELEASE),-DPROOFHOUSE_TESTS=ON)

demo: all
	@scripts/demo $(RELEASE)/bin $(BUILD)/demo

test: with-tests
	$(call run_tests,$(RELEASE))

test-peers: with-tests
	@$(NEED) $(NODE_PACKAGES) g++:c++ libgmp-dev nlohmann-json3-dev golang-go:go \
		libbenchmark-dev python3-venv
	$(call unittest,tests/peers)

test-bindings: with-tests bindings
	$(call unittest,tests/bindings)

test-sanitizers:
	@$(NEED) $(TEST_PACKAGES) clang:clang libclang-rt-dev
	@$(call compile,$(BUILD)/asan,$(SANITIZED) -DPROOFHOUSE_SANITIZE=$(ASAN_AND_UBSAN) \
		-DPROOFHOUSE_FUZZ=ON)
	$(call run_tests,$(BUILD)/asan)
	@$(call compile,$(BUILD)/tsan,$(SANITIZED) -DPROOFHOUSE_SANITIZE=thread \
		-DPROOFHOUSE_ASSAY=OFF)
	$(call run_tests,$(BUILD)/tsan) -E '$(ADD_NO_THREADING)'

test-emulated: all
	@$(NEED) qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
	@scripts/aarch64-libraries $(BUILD)/aarch64/libraries
	@$(call compile,$(BUILD)/aarch64,-DCMAKE_TOOLCHAIN_FILE=cmake/aarch64.cmake \
		-DPROOFHOUSE_TESTS=ON -DPROOFHOUSE_ASSAY=OFF -DPROOFHOUSE_SERVICE=OFF \
		-DPROOFHOUSE_OPENCL=OFF -DPROOFHOUSE_CUDA=OFF)
	$(call run_tests,$(BUILD)/aarch64)
	PROOFHOUSE_AARCH64_BUILD="$(abspath $(BUILD))/aarch64" $(call unittest,tests/emulated)

test-long: with-tests
	$(call unittest,tests/long)

lint:
	@$(NEED) $(TEST_PACKAGES) clang:clang clang-tidy-19 clang-format-19 shellcheck:shellcheck \
		python3-venv $(NODE_PACKAGES)
	@scripts/lint $(BUILD)/lint

bindings: all
	@$(NEED) $(NODE_PACKAGES) python3-venv
	@npm ci --prefix bindings/node --ignore-scripts --no-audit --no-fund --silent
	@cmake --build $(RELEASE) --target bindings
	@scripts/pack-bindings $(RELEASE)/lib $(BUILD)/bindings

bench: with-tests
	PROOFHOUSE_BIN="$(abspath $(RELEASE))/bin" python3 -B peers/bench.py $(BENCH_FLAGS)

bench-assay: all
	@$(NEED) hyperfine:hyperfine
	PROOFHOUSE_BIN="$(abspath $(RELEASE))/bin" python3 -B peers/hyperfine.py

bench-examples: with-tests
	@$(NEED) nginx-light:nginx linux-perf:perf
	scripts/worked-examples $(RELEASE)/bin $(BUILD)/examples

gpu-bundle: all
	cmake --build $(RELEASE) --target gpu-check
	strip -o $(BUILD)/gpu-check $(RELEASE)/bin/gpu-check
	@echo "Copy $(BUILD)/gpu-check to a machine with a GPU, and run it there."

install: all
	cmake --install $(RELEASE) --prefix "$(PREFIX)"

package: all
	@$(NEED) dpkg-dev file:file
	cd $(RELEASE) && cpack

clean:
	rm -rf $(BUILD)
