.PHONY: bench

bench: all ## measure the project against its targets; wants a quiet machine
	@failed=0; for script in bench/[0-9][0-9]-*.sh; do \
		MDRIVER='$(abspath $(PROGRAM))' BUILD='$(abspath $(BUILD))' $$script || failed=1; \
	done; exit $$failed
