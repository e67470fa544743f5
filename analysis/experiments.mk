# Every analysis/experiments/PAPER-NAME.json is compiled into tilelab, for `reproduce`.

prerequisites: $(BUILD)/generated/experiments.inc
$(BUILD)/generated/experiments.inc: FORCE
	@mkdir -p $(@D)
	@for name in $(sort $(call stems,analysis/experiments/*.json)); do \
		echo "{\"$$name\", (const unsigned char[]){"; \
		od -An -v -tu1 analysis/experiments/$$name.json | sed 's/[0-9][0-9]*/&,/g'; \
		echo "0}},"; done >$@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi
