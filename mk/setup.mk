# The two commands for a fresh machine. Only these install packages.
JOBS = $(if $(findstring jobserver,$(MAKEFLAGS)),,-j$(shell nproc))

.PHONY: run test

run: ## install what is missing, build, compare the allocators, write report/
	@CC='$(CC)' scripts/packages.sh install run
	@$(MAKE) -s $(JOBS) all
	./mdriver --report report

test: ## install what is missing, build, run the tests
	@CC='$(CC)' scripts/packages.sh install test
	@$(MAKE) -s $(JOBS) check

$(BUILD)/packages-checked:
	@CC='$(CC)' scripts/packages.sh check build
	@mkdir -p $(@D) && touch $@
