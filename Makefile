# Builds and installs the command and the C library on Linux. docs/c.md lists the variables.

PREFIX ?= /usr/local
PROFILE ?= release
CARGO ?= cargo
CARGO_FLAGS ?= --package ferry-cli --package ferry-c
CARGO_TARGET_DIR ?= target

version := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
# crates/ferry-c/build.rs gives the library this name.
soname := libferry.so.0
# What `rustc --print native-static-libs` names, less those that every C compiler adds.
system_libraries := -lutil -lrt -lpthread -lm -ldl

built := $(CARGO_TARGET_DIR)/$(if $(filter dev,$(PROFILE)),debug,$(PROFILE))
prefix := $(shell realpath --canonicalize-missing --no-symlinks -- "$$(echo "$(PREFIX)" | sed "s|^~/|$$HOME/|")")
root := $(DESTDIR)$(prefix)
# Programs then find a library that is outside the system's folders.
rpath := $(if $(filter /usr,$(prefix)),,-Wl,-rpath,$${libdir})
fill := sed -e 's/@VERSION@/$(version)/' -e 's/@SONAME@/$(soname)/' -e 's/@RPATH@/$(rpath)/' \
	-e 's/@SYSTEM_LIBRARIES@/$(system_libraries)/'

.PHONY: all install install-blitzmax header linux blitzmax-folder

all:
	$(CARGO) build --locked --profile $(PROFILE) --target-dir "$(CARGO_TARGET_DIR)" $(CARGO_FLAGS)

linux:
	@test "$$(uname -s)" = Linux || { echo "this installs only on Linux: see docs/c.md" >&2; exit 2; }

install: linux all
	install -d "$(root)/bin" "$(root)/include" "$(root)/lib/pkgconfig" "$(root)/lib/cmake/ferry"
	install -m 755 "$(built)/ferry" "$(root)/bin"
	install -m 644 include/ferry.h "$(root)/include"
	install -m 644 "$(built)/libferry.a" "$(root)/lib"
	install -m 755 "$(built)/libferry.so" "$(root)/lib/libferry.so.$(version)"
	ln -sf libferry.so.$(version) "$(root)/lib/$(soname)"
	ln -sf $(soname) "$(root)/lib/libferry.so"
	umask 022; set -e; for name in ferry.pc ferry-static.pc; do \
		{ echo "prefix=$(prefix)" | sed 's/[ #]/\\&/g'; $(fill) crates/ferry-c/package/$$name.in; } \
			>"$(root)/lib/pkgconfig/$$name"; \
	done
	umask 022; set -e; for name in ferry-config.cmake ferry-config-version.cmake; do \
		$(fill) crates/ferry-c/package/$$name.in >"$(root)/lib/cmake/ferry/$$name"; \
	done

module := $(BLITZMAX)/mod/ferry.mod/gpu.mod

blitzmax-folder:
	@test -d "$(BLITZMAX)/mod" || { echo "BLITZMAX must name BlitzMax's folder" >&2; exit 2; }

install-blitzmax: linux blitzmax-folder all
	cp -R bindings/blitzmax/ferry.mod "$(BLITZMAX)/mod"
	install -D -m 755 "$(built)/libferry.so" "$(module)/lib/linux_x64/$(soname)"
	ln -sf $(soname) "$(module)/lib/linux_x64/libferry.so"

CBINDGEN ?= cbindgen
HEADER ?= include/ferry.h

header:
	$(CBINDGEN) --quiet --config crates/ferry-c/cbindgen.toml --output "$(HEADER)" crates/ferry-c/src/lib.rs
