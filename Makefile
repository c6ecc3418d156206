# build, test and demo need only Go and make. .ci/install provides what lint and e2e need.

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
IMAGE   ?= localhost/chartmend:dev
ENGINE  ?= $(if $(shell command -v podman),podman,docker)
# podman 4.3 does not define this itself, and would then look for a builder of the target's architecture.
BUILDPLATFORM ?= linux/$(subst x86_64,amd64,$(subst aarch64,arm64,$(shell uname -m)))

# The binary is static, and every target compiles with the same setting so that all share one build cache.
export CGO_ENABLED := 0
# Where .ci/install links its programs.
export PATH := $(or $(CHARTMEND_TOOLS),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/chartmend/tools)/bin:$(PATH)

.PHONY: help build test update schema demo lint e2e image bench

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9]+:.*## / { printf "  %-6s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/chartmend
	go build -ldflags '-X github.com/chartmend/chartmend/internal/cli.stamp=$(VERSION)' -o bin/chartmend .

test: ## Run the unit tests; with CHARTMEND_CORPUS, on real charts too
	go test ./...

update: ## Rewrite the fixtures' expectations, the config's schema and the tables in docs/
	CHARTMEND_UPDATE=1 go test -p 1 ./internal/manual ./transformers/... ./internal/config ./internal/scenarios -run 'Fixtures$$|IsGenerated'

schema: ## Rewrite the tables of built-in kinds, from a real API server, and of Flux's, from its CRDs
	cd e2e && go run ./schema/fluxtable ../internal/schema/flux.txt
	cd e2e && CHARTMEND_UPDATE=1 go test -count=1 ./schema/table

# diff exits 1 when it finds something to repair, which is the point here.
demo: build ## Show the repairs of examples/quickstart
	@echo bin/chartmend diff --reload examples/quickstart
	@bin/chartmend diff --reload examples/quickstart || test $$? -eq 1

lint: ## Run go vet, golangci-lint, shellcheck and actionlint
	go vet ./...
	cd e2e && go vet ./...
	golangci-lint run && cd e2e && golangci-lint run
	git grep -lIE '^#!.*(/|env )(ba)?sh' -- .ci '*.sh' | xargs shellcheck && actionlint .github/workflows/*.yaml examples/pull-request/*.yaml

# The tests spend much of their time waiting for servers, so more packages run at once than there are cores.
e2e: build ## Run the end-to-end tests; see e2e/README.md
	cd e2e && CHARTMEND_BIN='$(CURDIR)/bin/chartmend' go test -count=1 -vet=off -p 4 -timeout 15m $(or $(ARGS),./...)

image: ## Build the function's image, as IMAGE, with podman or docker
	$(ENGINE) build --build-arg VERSION='$(VERSION)' --build-arg BUILDPLATFORM=$(BUILDPLATFORM) --tag '$(IMAGE)' $(IMAGE_FLAGS) .

bench: ## Measure speed and memory; see docs/performance.md for FILE and ARGS
	go run ./internal/bench $(ARGS) $(FILE)
