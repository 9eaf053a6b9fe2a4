# Installing, and the source tarball. The folders reach the script through the environment, where
# no character needs quoting.
export PREFIX ?= /usr/local
export DESTDIR
DIST := mdriver-$(VERSION)

.PHONY: install uninstall dist

install: all ## install under PREFIX (/usr/local), and DESTDIR if it is set
	@packaging/install.sh install '$(PROGRAM)' '$(BUILD)'

uninstall: ## remove what install put there
	@packaging/install.sh uninstall

dist: ## write the last commit as a source tarball
	git archive --prefix=$(DIST)/ -o $(DIST).tar.gz HEAD
