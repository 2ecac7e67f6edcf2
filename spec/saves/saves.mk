# `make test-saves` saves the village on each of SAVE_LUAS, and goes on from there on each other.

SAVE_LUAS ?= 5.4 luajit

.PHONY: test-saves resume-command
test-saves:
	@for lua in $(SAVE_LUAS); do $(MAKE) --no-print-directory LUA=$$lua all || exit 1; done
	@for from in $(SAVE_LUAS); do for to in $(SAVE_LUAS); do [ $$from != $$to ] || continue; \
	  echo "saved on $$from, resumed on $$to"; \
	  WHIM_RESUME_WITH="$$($(MAKE) --no-print-directory LUA=$$to resume-command)" \
	  $(MAKE) --no-print-directory LUA=$$from test SPEC=spec/saves/village_spec.lua || exit 1; \
	done; done

resume-command:
	@echo "$(RUN)"
