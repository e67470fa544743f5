# PETSc is needed by `make bench` alone, so its flags are looked up only there.

PETSC_CPPFLAGS = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I PETSc))
$(BUILD)/obj/bench/petsc_peer.o: OBJECT_FLAGS += $(PETSC_CPPFLAGS)
$(BUILD)/bench/petsc_peer: PEER_LIBS = $(shell pkg-config --libs PETSc) $(MPI_LIBS)
LINT_SKIPPED += bench/petsc_peer.c
