# Short names for the usual jobs. CMake does the building, and everything made goes under build/.
PYTHON ?= python3
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
NEED := scripts/packages.sh
VENV := build/venv
PIP := $(VENV)/bin/pip --quiet --disable-pip-version-check
CTEST := ctest --output-on-failure --no-tests=error -j $(JOBS) --test-dir

.PHONY: all configure demo test sanitize asan tsan lint docs install package wheel module interop \
	spark check-install ports abi check-abi bench fuzz coverage clean

all: configure
	ninja -C build nock_cli nock_shared nock_static example_demo

configure:
	@$(NEED) build
	@test -f build/build.ninja || cmake --preset release

demo: all
	build/examples/example_demo build/trips.arrow
	build/nock head --to table build/trips.arrow

test: configure
	ninja -C build
	$(CTEST) build

sanitize: asan tsan

asan:
	@$(NEED) build clang
	cmake --preset asan
	ninja -C build/asan
	$(CTEST) build/asan

tsan:
	@$(NEED) build clang
	cmake --preset tsan
	ninja -C build/tsan threaded_tests
	$(CTEST) build/tsan -L threads

lint: all $(VENV)/tests.stamp
	@$(NEED) build lint
	git ls-files '*.c' '*.h' '*.cc' '*.cpp' | xargs clang-format --dry-run -Werror
	$(PYTHON) scripts/check_layers.py build
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy
	scripts/tidy.sh

docs:
	@$(NEED) docs
	mkdir -p build && doxygen docs/Doxyfile
	@echo "The reference starts at build/docs/html/files.html"

install: all
	cmake --install build $(if $(PREFIX),--prefix $(PREFIX))

package: all
	@$(NEED) install
	cpack --config build/CPackConfig.cmake -B build/dist

wheel: $(VENV)/tests.stamp
	@$(NEED) build
	rm -f build/dist/*.whl
	$(PIP) wheel . --no-deps --no-build-isolation -w build/dist --config-settings build-dir=build/wheel

module: wheel
	$(PIP) install --force-reinstall --no-deps build/dist/*.whl

interop: all module build/node/npm.stamp
	$(VENV)/bin/pytest -m 'not spark' tests/python tests/interop tests/docs

check-abi: all module
	@$(NEED) clang go released
	$(VENV)/bin/pytest -m 'not spark' tests/abi tests/released

abi: all
	@$(NEED) clang
	$(PYTHON) scripts/abi.py build >tests/abi/abi.txt

spark: all module $(VENV)/spark.stamp
	@$(NEED) java
	$(VENV)/bin/pytest -m spark tests/spark tests/docs tests/released

check-install: package module docs
	@$(NEED) clang aarch64
	$(VENV)/bin/pytest tests/install

ports: all build/ports/supplies.stamp
	$(PYTHON) scripts/check_layers.py build
	ninja -C build ports_same_bytes
	$(VENV)/bin/pytest tests/ports $(ARGS)

bench: ; bench/run.sh $(ARGS)

fuzz: ; fuzz/run.sh

coverage: $(VENV)/tests.stamp
	@$(NEED) build
	$(PIP) install gcovr
	rm -rf build/coverage
	cmake --preset coverage
	ninja -C build/coverage
	$(CTEST) build/coverage
	$(VENV)/bin/gcovr build/coverage -f src/ -f cli/ --gcov-ignore-parse-errors all \
		--merge-mode-functions merge-use-line-min --txt --print-summary

clean: ; rm -rf build

$(VENV)/tests.stamp: tests/requirements.txt
	@$(NEED) python
	$(PYTHON) -m venv $(VENV)
	$(PIP) install --no-compile -r $<
	touch $@

$(VENV)/spark.stamp: tests/spark/requirements.txt $(VENV)/tests.stamp
	$(PIP) install --no-compile -r $<
	touch $@

build/node/npm.stamp: tests/interop/package.json
	@$(NEED) node
	mkdir -p $(@D) && cp $< $(@D)
	cd $(@D) && npm install --silent --no-audit --no-fund --ignore-scripts
	touch $@

build/ports/supplies.stamp: tests/ports/supplies.py tests/ports/requirements.txt $(VENV)/tests.stamp
	@$(NEED) build clang install node ports
	rm -rf $(@D)/supplies
	$(VENV)/bin/python $<
	touch $@
