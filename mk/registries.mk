# Registries follow from file names, so a new policy, workload or command is one new file.
# $(call registry,NAME,ENTRIES) writes NAME.inc with a TL_ENTRY(entry) line for each entry; a source
# defines TL_ENTRY and includes it.

define registry
prerequisites: $(BUILD)/generated/$(1).inc
$(BUILD)/generated/$(1).inc: FORCE
	@mkdir -p $$(@D)
	@for entry in $(sort $(2)); do echo "TL_ENTRY($$$$entry)"; done >$$@.new
	@if cmp -s $$@.new $$@; then rm $$@.new; else mv $$@.new $$@; fi
endef

stems = $(basename $(notdir $(wildcard $(1))))

$(foreach axis,select evict split distribute,\
	$(eval $(call registry,$(axis)_policies,$(call stems,policies/$(axis)/*.c))))
$(eval $(call registry,workloads,$(patsubst %_workload,%,$(call stems,workloads/*/*_workload.c))))
$(eval $(call registry,commands,$(call stems,cli/commands/*.c)))

.PHONY: FORCE
FORCE:
