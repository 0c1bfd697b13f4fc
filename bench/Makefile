# Builds the drivers. run.sh sets NOCK_BENCH_CACHE, and main.py asks for those that it needs.
CACHE := $(NOCK_BENCH_CACHE)
BUILD := ../build
# What holds nock itself stays out of the cache, which several checkouts may share.
OWN := $(BUILD)/bench/own
NANOARROW_VERSION := 0.10.0
PIP := $(CACHE)/venv/bin/pip --quiet --disable-pip-version-check
FLAGS := -O3 -DNDEBUG -D_GNU_SOURCE -g1
WARNINGS := -Wall -Wextra
PYARROW = $(shell echo $(CACHE)/venv/lib/*/site-packages/pyarrow)
NANOARROW := $(CACHE)/nanoarrow-$(NANOARROW_VERSION)/subprojects/arrow-nanoarrow/src
NOCK_LIBS = $(shell pkg-config --libs libxxhash liblz4 libzstd snappy zlib libbrotlienc libbrotlidec) \
	-lpthread -lm
PROTOCOL := $(CACHE)/driver.o drivers/driver.h

.PHONY: python arrow arrow_rs nanoarrow nock limits pages bare idle command module library
.DELETE_ON_ERROR:

python: $(CACHE)/venv/requirements.txt
arrow: $(CACHE)/bin/arrow
nanoarrow: $(CACHE)/bin/nanoarrow
nock: $(OWN)/nock
limits: $(OWN)/limits
pages: $(OWN)/pages
bare: $(OWN)/bare.so
module: $(OWN)/module.stamp
command: library
idle: ;

library:
	$(MAKE) -C .. configure >&2
	ninja -C $(BUILD) nock libnock.so libnock.a --quiet >&2

$(BUILD)/libnock.a: library ;

$(CACHE)/venv/requirements.txt: requirements.txt
	../scripts/packages.sh python
	python3 -m venv $(CACHE)/venv
	$(PIP) install -r $<
	cp $< $@

$(OWN)/module.stamp: $(BUILD)/libnock.a $(wildcard ../python/*.[ch] ../python/*/*.[chp]*)
	$(PIP) install --upgrade --no-deps --target $(OWN)/module .. \
		--config-settings build-dir=build/bench/wheel
	touch $@

$(CACHE)/driver.o: drivers/driver.c drivers/driver.h
	mkdir -p $(CACHE)/bin
	$(CC) $(FLAGS) $(WARNINGS) -c $< -o $@

$(OWN)/nock $(OWN)/limits $(OWN)/pages: $(OWN)/%: drivers/%.c $(PROTOCOL) $(BUILD)/libnock.a
	mkdir -p $(OWN)
	$(CC) $(FLAGS) $(WARNINGS) -I../include -I../src $(filter-out %.h,$^) $(NOCK_LIBS) -o $@

$(OWN)/bare.so: drivers/bare.c $(CACHE)/venv/requirements.txt
	mkdir -p $(OWN)
	$(CC) $(FLAGS) $(WARNINGS) -fno-plt -fPIC -shared $< -o $@ \
		-isystem $$($(CACHE)/venv/bin/python -c 'import sysconfig; print(sysconfig.get_path("include"))')

$(CACHE)/bin/arrow: drivers/arrow.cc $(PROTOCOL) $(CACHE)/venv/requirements.txt
	$(CXX) -std=c++20 $(FLAGS) -Wall -isystem $(PYARROW)/include $< $(CACHE)/driver.o \
		$(PYARROW)/libarrow.so.* -Wl,-rpath,$(PYARROW) -o $@

arrow_rs:
	RUSTFLAGS="-C target-cpu=native" cargo build --quiet --release --manifest-path drivers/arrow_rs/Cargo.toml \
		--target-dir $(CACHE)/cargo
	mkdir -p $(CACHE)/bin && ln -sf ../cargo/release/arrow_rs_driver $(CACHE)/bin/arrow_rs

$(NANOARROW)/nanoarrow/nanoarrow_config.h:
	$(PIP) download --no-deps --no-binary nanoarrow -d $(CACHE) nanoarrow==$(NANOARROW_VERSION)
	tar -xzf $(CACHE)/nanoarrow-$(NANOARROW_VERSION).tar.gz -C $(CACHE)
	sed -e 's/"@NANOARROW_VERSION@"/"$(NANOARROW_VERSION)"/' -e 's/^@.*//' -e 's/@.*@/0/' $@.in >$@

$(CACHE)/libnanoarrow.a: $(NANOARROW)/nanoarrow/nanoarrow_config.h
	cd $(NANOARROW) && flatcc=$$(echo ../../flatcc-*/) && \
	$(CC) $(FLAGS) -DNANOARROW_IPC_WITH_LZ4 -DNANOARROW_IPC_WITH_ZSTD -I. -I$$flatcc/include -c \
		nanoarrow/common/*.c nanoarrow/ipc/*.c \
		$$(printf "$$flatcc/src/runtime/%s.c " builder emitter refmap verifier) && \
	$(AR) rcs $@ *.o

$(CACHE)/bin/nanoarrow: drivers/nanoarrow.c $(PROTOCOL) $(CACHE)/libnanoarrow.a
	$(CC) $(FLAGS) $(WARNINGS) -isystem $(NANOARROW) $(filter-out %.h,$^) -llz4 -lzstd -o $@
