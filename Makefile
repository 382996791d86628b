# `make` fetches what is missing and builds, `make run` runs an example, and `make test` runs the tests.
# The build itself is CMake's; see docs/installing.md.

BUILD ?= build
PREFIX ?= /usr/local/heddle
CMAKE_FLAGS ?=
JOBS ?= $(shell nproc)
export CMAKE_FLAGS JOBS
export NINJA_STATUS ?= [%p, %f of %t, %es] $(NOTHING)

# Runs a command with the tools that scripts/find-tools found or fetched.
WITH_TOOLS = . .deps/tools.sh &&

.PHONY: all run test stress bench install package wheel clean
.NOTPARALLEL:

# $(call build,PURPOSE,CMAKE_FLAG,TARGETS)
define build
	@echo "Step 1 of 3: tools"
	@scripts/find-tools $(1)
	@echo "Step 2 of 3: headers"
	@$(WITH_TOOLS) scripts/fetch-headers
	@echo "Step 3 of 3: Heddle"
	@$(WITH_TOOLS) scripts/configure "$(BUILD)" $(2) $(CMAKE_FLAGS)
	@$(WITH_TOOLS) cmake --build "$(BUILD)" --parallel $(JOBS) --target $(3)
endef

all:
	$(call build,build,,all)

run:
	$(call build,build,,heddle heddle-kernelc)
	@test -e "$(BUILD)/lib/libcublas.so" || echo "The commands are in $(BUILD)/bin. To add cuBLAS and the other libraries, run make."
	"$(BUILD)/bin/heddle" run examples/leibniz_pi.cu

test:
	$(call build,test,-DHEDDLE_TESTS=ON,all)
	@$(WITH_TOOLS) ctest --test-dir "$(BUILD)" --output-on-failure --parallel $(JOBS)

bench: all
	@scripts/fetch-opencl
	@$(WITH_TOOLS) python3 -B bench/run.py --nvcc "$(BUILD)/bin/heddle-nvcc" --cxx clang++ --output "$(BUILD)/bench"

stress: all
	@scripts/stress

install: all
	@$(WITH_TOOLS) cmake --install "$(BUILD)" --prefix "$(PREFIX)"

package:
	@scripts/package dist wheel tarball deb

wheel:
	@scripts/package dist wheel

clean:
	rm -rf "$(BUILD)" build-package dist
