# The generated traces are checked in, so that they need no build and other drivers can use them.
.PHONY: traces

traces: $(PROGRAM) ## write the bundled synthetic and reference traces again from their workloads
	@set -e; for trace in traces/synthetic/*.rep traces/references/*.rep; do \
		'$(abspath $(PROGRAM))' generate "traces/workloads/$$(basename "$$trace" .rep).yaml" \
			-o "$$trace"; \
	done
