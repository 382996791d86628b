# `make` fetches what is missing and builds, `make run` also runs an example, and `make test` also runs the tests.
# The build itself is CMake's; see docs/building.md.

BUILD ?= build
PREFIX ?= /usr/local/heddle
CMAKE_FLAGS ?=
JOBS ?= $(shell nproc)

# Runs a command with the tools that scripts/find-tools found or fetched.
WITH_TOOLS = . .deps/tools.sh &&

.PHONY: all run test stress bench install package clean
.NOTPARALLEL:

define build
	@scripts/find-tools $(1)
	@scripts/fetch-headers
	@$(WITH_TOOLS) scripts/configure "$(BUILD)" $(2) $(CMAKE_FLAGS)
	@$(WITH_TOOLS) cmake --build "$(BUILD)" --parallel $(JOBS)
endef

all:
	$(call build,build,)

run: all
	"$(BUILD)/bin/heddle" run examples/leibniz_pi.cu

test:
	$(call build,test,-DHEDDLE_TESTS=ON)
	@$(WITH_TOOLS) ctest --test-dir "$(BUILD)" --output-on-failure --parallel $(JOBS)

bench: all
	@scripts/fetch-opencl
	@$(WITH_TOOLS) python3 -B bench/run.py --nvcc "$(BUILD)/bin/heddle-nvcc" --cxx clang++ --output "$(BUILD)/bench"

stress: all
	@scripts/stress

install: all
	@$(WITH_TOOLS) cmake --install "$(BUILD)" --prefix "$(PREFIX)"

package: all
	@$(WITH_TOOLS) cmake --build "$(BUILD)" --target package

clean:
	rm -rf "$(BUILD)"
