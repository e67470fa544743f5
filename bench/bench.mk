# The peers' programs: bench/NAME_peer.c becomes $(BUILD)/bench/NAME_peer.

PEER_SOURCES := $(wildcard bench/*_peer.c)
BENCH_PRODUCTS += $(patsubst %.c,$(BUILD)/%,$(PEER_SOURCES))

$(BUILD)/obj/bench/%.o: OBJECT_FLAGS += $(MPI_CPPFLAGS)
$(BUILD)/bench/%_peer: $(BUILD)/obj/bench/%_peer.o
	$(call link,$(PEER_LIBS) $(BLAS_LIBS) -lm)

$(BUILD)/bench/scalapack_peer: PEER_LIBS = -lscalapack-openmpi $(MPI_LIBS)
