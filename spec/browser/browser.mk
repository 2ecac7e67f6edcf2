# `make test-browser` (after `make deps-browser`) opens the inspector in Chromium. Its pages are written
# by the installed rock, from outside the checkout. `make pictures` takes the one in the docs again.

BROWSER_TREE = $(CURDIR)/build/bench/5.4/tree
BROWSER_ENV = WHIM=$(BROWSER_TREE)/bin/whim WHIM_LUA=$(shell sh .ci/find-lua bin 5.4) \
  LUA_PATH='$(BROWSER_TREE)/share/lua/5.4/?.lua;$(BROWSER_TREE)/share/lua/5.4/?/init.lua;;' \
  LUA_CPATH='$(BROWSER_TREE)/lib/lua/5.4/?.so;;'

.PHONY: deps-browser test-browser pictures
deps-browser:
	@sh .ci/deps browser

test-browser: build/bench/5.4/installed
	@for test in spec/browser/*_test.js; do $(BROWSER_ENV) node $$test || exit 1; done

pictures: build/bench/5.4/installed
	@$(BROWSER_ENV) node spec/browser/picture.js
