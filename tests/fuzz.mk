# `make fuzz` runs each tests/fuzz/NAME_fuzz.c under libFuzzer for FUZZ_SECONDS, starting from
# tests/fuzz/seeds/NAME; `ONLY=NAME` picks one. An input that fails is left in $(BUILD)/fuzz.

FUZZ_SECONDS ?= 600
FUZZERS := $(or $(ONLY),$(patsubst %_fuzz,%,$(call stems,tests/fuzz/*_fuzz.c)))

$(BUILD)/%_fuzz: $(BUILD)/obj/tests/fuzz/%_fuzz.o $(BUILD)/obj/tests/fuzz/input.o $(FRONT) $(CORE)
	$(call link,-fsanitize=fuzzer $(FRONT_LIBS) $(CORE_LIBS))

.PHONY: fuzz
fuzz:
	@mk/packages.sh install build fuzz
	@$(MAKE) --no-print-directory -j$(JOBS) BUILD=$(BUILD)/fuzz CC=clang CXX=clang++ \
		CFLAGS='-O1 -g' SANITIZE=address,undefined,fuzzer-no-link \
		$(FUZZERS:%=$(BUILD)/fuzz/%_fuzz)
	@set -e; for name in $(FUZZERS); do \
		mkdir -p $(BUILD)/fuzz/corpus/$$name; \
		$(BUILD)/fuzz/$${name}_fuzz -max_total_time=$(FUZZ_SECONDS) -timeout=5 \
			-malloc_limit_mb=256 -artifact_prefix=$(BUILD)/fuzz/$$name- \
			$(BUILD)/fuzz/corpus/$$name tests/fuzz/seeds/$$name; done
