# make install    copies the build to PREFIX, below DESTDIR if that is set
# make uninstall  removes it again, given the same variables
# make deb        packs the same files as a Debian package, in build/

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
UNITDIR ?= $(PREFIX)/lib/systemd/system
DOCDIR = $(PREFIX)/share/doc/fracture

# The programs look for the decoder relative to themselves, so neither place is a setting.
INSTALLED_PROGRAMS := fracture fractured
DECODER_DIR = $(PREFIX)/libexec/fracture

DEB_MAINTAINER ?= Fracture maintainers <root@localhost>
DEB_ROOT = $(abspath $(BUILD))/deb/debian/fracture

# Listing the libraries, rather than requiring their modules, spares users of the shared library their -dev packages.
STATIC_LIBRARIES = $(filter-out $(if $(FOREIGN),-L$(SYSROOT)/%),$(shell $(PKG_CONFIG) --static --libs $(LIB_MODULES))) -lmeshoptimizer -lstdc++ -lm -pthread

# $(call fill,SOURCE,SED ARGUMENTS,DESTINATION) installs an edited copy of a text file.
fill = sed $(2) $(1) | install -D -m 644 /dev/stdin "$(DESTDIR)$(3)"

.PHONY: install uninstall deb

install: all
	$(if $(filter /%,$(firstword $(PREFIX))),,$(error PREFIX must be an absolute path, not "$(PREFIX)"))
	install -D -t "$(DESTDIR)$(PREFIX)/bin" $(addprefix $(BUILD)/,$(INSTALLED_PROGRAMS))
	install -D -t "$(DESTDIR)$(DECODER_DIR)" $(BUILD)/fracture-decode
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/include" lib/include/fracture.h lib/include/fracture_geometry.h
	install -D -m 644 -t "$(DESTDIR)$(LIBDIR)" $(BUILD)/libfracture.a $(BUILD)/$(SHARED_LIBRARY)
	install -D -m 644 -t "$(DESTDIR)$(DOCDIR)" LICENSE NOTICE
	ln -sf $(SHARED_LIBRARY) "$(DESTDIR)$(LIBDIR)/$(SONAME)"
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/libfracture.so"
	@$(call fill,lib/fracture.pc.in,-e 's|@PREFIX@|$(PREFIX)|' -e 's|@LIBDIR@|$(LIBDIR)|' \
		-e 's|^libdir=$(PREFIX)/|libdir=$${prefix}/|' -e 's|@VERSION@|$(VERSION)|' \
		-e 's|@STATIC_LIBRARIES@|$(STATIC_LIBRARIES)|',$(LIBDIR)/pkgconfig/fracture.pc)
	@$(call fill,server/fractured.service,'s|=/usr/local/bin/|=$(PREFIX)/bin/|',$(UNITDIR)/fractured.service)

uninstall:
	rm -f $(foreach name,$(INSTALLED_PROGRAMS),"$(DESTDIR)$(PREFIX)/bin/$(name)")
	rm -f $(foreach name,libfracture.a libfracture.so $(SONAME) $(SHARED_LIBRARY),"$(DESTDIR)$(LIBDIR)/$(name)")
	rm -f "$(DESTDIR)$(PREFIX)/include/fracture.h" "$(DESTDIR)$(PREFIX)/include/fracture_geometry.h"
	rm -f "$(DESTDIR)$(LIBDIR)/pkgconfig/fracture.pc"
	rm -f "$(DESTDIR)$(UNITDIR)/fractured.service" "$(DESTDIR)$(DECODER_DIR)/fracture-decode"
	rm -f "$(DESTDIR)$(DOCDIR)/LICENSE" "$(DESTDIR)$(DOCDIR)/NOTICE"
	for folder in "$(DESTDIR)$(DECODER_DIR)" "$(DESTDIR)$(DOCDIR)"; do \
		[ ! -d "$$folder" ] || rmdir --ignore-fail-on-non-empty "$$folder"; done

deb: all
	@rm -rf $(BUILD)/deb
	@$(MAKE) --silent install DESTDIR=$(DEB_ROOT) PREFIX=/usr UNITDIR=/lib/systemd/system \
		LIBDIR=/usr/lib/$(if $(FOREIGN),$(TRIPLET),$$(dpkg-architecture --query DEB_HOST_MULTIARCH))
	@$(if $(FOREIGN),SYSROOT=$(SYSROOT) EMULATOR='$(EMULATOR)' CC='$(CC)' dpkg-architecture --host-arch $(FOREIGN) --command) \
		.make/deb/pack.sh $(BUILD) $(VERSION) '$(DEB_MAINTAINER)'
