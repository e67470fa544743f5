# A policy's hooks have fixed signatures, and few need all of their arguments. Its structs are
# made to be filled in partly.
$(BUILD)/obj/policies/%.o: OBJECT_FLAGS += -Wno-unused-parameter -Wno-missing-field-initializers
