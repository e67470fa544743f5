BENCH_PRODUCTS += $(BUILD)/bench/read_matrix
$(BUILD)/bench/read_matrix: $(BUILD)/obj/bench/read_matrix.o $(CORE)
	$(call link,$(CORE_LIBS))
