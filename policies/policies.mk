# A policy's hooks have fixed signatures, and few need all of their arguments.
$(BUILD)/obj/policies/%.o: OBJECT_FLAGS += -Wno-unused-parameter
