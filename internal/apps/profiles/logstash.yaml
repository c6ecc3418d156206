name: logstash
title: Logstash
images: [logstash/logstash, logstash/logstash-oss, library/logstash, elastic/logstash]
programs: [logstash]
config:
  flags: [-f, --path.config]
  from: {directive: /path/config}
  default: [pipelines.yml]
  startup: [logstash.yml]
  dir: {flags: [--path.settings], env: [LS_SETTINGS_DIR]}
  syntax: yaml
  extensions: [.conf, .cfg]
  includes: [/path/config]
reload:
  by: watch
  # Not the variable: the entrypoint would write it into a logstash.yml that may be read-only.
  enable:
    - arg: --config.reload.automatic
      setBy: {flags: [-r], directive: /config/reload/automatic}
  unless:
    - flags: [-e, --config.string]
      directive: /config/string
      reason: its pipeline is given by -e or config.string, which rules that out
layout:
  runsArgs: true
  defaultArgs: []
  looseEnv: true
  configDir: /usr/share/logstash/config
  imageIncludes: [/usr/share/logstash/pipeline]
  replaceDirs: [/usr/share/logstash/pipeline]
  needs: [/usr/share/logstash/pipeline/logstash.conf] # the input for Beats, which other files may count on
  needsUnless: beats {
  hides: its sample pipeline
  linkDir: /usr/share/logstash/config
  checksums:
    pipelinechecksum: /usr/share/logstash/pipeline
    configchecksum: /usr/share/logstash/config
    patternchecksum: /usr/share/logstash/patterns
---
# The entrypoint copies the pipelines, so Logstash is pointed at the originals.
name: logstash-bitnami
extends: logstash
images: [bitnami/logstash, bitnamilegacy/logstash]
config:
  startup: [/bitnami/logstash/config/logstash.yml]
reload:
  unless:
    - flags: [-e, --config.string]
      env: [LOGSTASH_PIPELINE_CONF_STRING, LOGSTASH_CONF_STRING]
      directive: /config/string
      reason: its pipeline is given as a string, which rules that out
    - env: [LOGSTASH_ENABLE_MULTIPLE_PIPELINES]
      reason: it has multiple pipelines, whose pipelines.yml the image copies at start-up
    - env: [LOGSTASH_EXTRA_ARGS, LOGSTASH_EXTRA_FLAGS_FILE]
      reason: its flags come from another variable than LOGSTASH_EXTRA_FLAGS
layout:
  runsArgs: true
  startScripts: [/opt/bitnami/scripts/logstash/entrypoint.sh, /opt/bitnami/scripts/logstash/run.sh]
  entrypointArgs: [-f, /opt/bitnami/logstash/pipeline]
  replaceDirs: [/bitnami/logstash/pipeline, /bitnami/logstash/config]
  argsEnv: LOGSTASH_EXTRA_FLAGS
  env:
    LOGSTASH_PIPELINE_CONF_FILENAME: $(LOGSTASH_CONF_FILENAME)
    LOGSTASH_CONF_FILENAME: logstash.conf
  copiesFrom:
    - /bitnami/logstash/pipeline
    - /bitnami/logstash/config/$(LOGSTASH_PIPELINE_CONF_FILENAME)
