---
# Source: edge/templates/scripts.yaml
apiVersion: v1
kind: ConfigMap
metadata: {name: scripts, labels: {app.kubernetes.io/managed-by: Helm}, namespace: edge, annotations: {kustomize.toolkit.fluxcd.io/substitute: disabled, chartmend.dev/shielded: opt-out}}
data:
  start.sh: exec edge "${flags[@]}"
---
# Source: edge/templates/settings.yaml
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, labels: {app.kubernetes.io/managed-by: Helm}, namespace: edge, annotations: {chartmend.dev/shielded: escaped}}
data:
  greet.sh: echo "$${USER} in ${REGION}"
---
# Source: edge/templates/gateway.yaml
apiVersion: v1
kind: ConfigMap
metadata: {name: gateway, namespace: edge}
data:
  gateway.yaml: "routes: /etc/gateway/routes.yaml"
  routes.yaml: "[]"
---
# Source: edge/templates/gateway.yaml
apiVersion: apps/v1
kind: Deployment
metadata: {name: gateway, namespace: edge}
spec:
  selector: {matchLabels: {app: gateway}}
  template:
    metadata: {labels: {app: gateway}}
    spec:
      containers:
        - name: gateway
          image: example.com/platform/gateway:1
          args: [--config, /etc/gateway/gateway.yaml]
          startupProbe: {tcpSocket: {port: 7000}, successThreshold: 1}
          volumeMounts:
            - {name: config, mountPath: /etc/gateway}
        - name: config-reloader
          image: quay.io/prometheus-operator/prometheus-config-reloader:v0.93.1
          command:
            - /bin/prometheus-config-reloader
          args:
            - --reload-url=http://127.0.0.1:7000/admin/reload
            - --watched-dir=/etc/gateway
          env:
            - name: CHARTMEND_APP
              value: gateway
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
            readOnlyRootFilesystem: true
            runAsUser: 65534
            seccompProfile:
              type: RuntimeDefault
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - name: config
              mountPath: /etc/gateway
              readOnly: true
      volumes:
        - name: config
          configMap: {name: gateway}
---
# Source: edge/templates/site.yaml
apiVersion: v1
kind: ConfigMap
metadata: {name: site, namespace: edge}
data:
  site.conf: "server { listen 8080; }"
---
# Source: edge/templates/site.yaml
apiVersion: apps/v1
kind: Deployment
metadata: {name: site, namespace: edge}
spec:
  selector: {matchLabels: {app: site}}
  template:
    metadata: {labels: {app: site}}
    spec:
      containers:
        - name: edge
          image: example.com/platform/edge:1
          volumeMounts:
            - {name: site, mountPath: /etc/nginx/conf.d}
        - name: config-reloader
          image: example.com/platform/edge:1
          command:
            - /bin/sh
            - -c
            - |
              process=$1 signal=$2 seconds=$3 state=$4 refused=$5
              shift 5
              log() { printf 'chartmend: %s\n' "$*"; }
              trap 'exit 0' TERM INT QUIT USR1 WINCH
              trap : HUP USR2
              pause() { sleep "$1" & wait $!; }
              give_up() {
                while log "ERROR: this image has no $1, so config changes will NOT be reloaded"; do
                  pause 60 2>/dev/null || { read -r _ </dev/ptmx & wait $!; } || exit 1
                done
              }
              list() {
                "$sum" "$1"/* "$1"/.[!.]* 2>/dev/null
                for entry in "$1"/* "$1"/.[!.]*; do
                  [ ! -d "$entry" ] || list "$entry"
                done
              }
              digest() {
                for dir; do
                  [ "$dir" != -- ] || break
                  [ ! -d "$dir/..data" ] || dir=$dir/..data
                  list "$dir"
                done | "$sum"
              }
              handles() {
                read -r name 2>/dev/null <"/proc/$1/comm" && [ "$name" = "$process" ] || return 1
                for thread in "/proc/$1/task"/*; do
                  while read -r key value; do
                    case $signal:$key$value in
                      *:PPid:*) parent=$value ;;
                      HUP:Sig[BC]??:*[13579bdf] | USR1:Sig[BC]??:*[2367abef]?? | USR2:Sig[BC]??:*[89a-f]??) return 0 ;;
                    esac
                  done 2>/dev/null <"$thread/status"
                done
                return 1
              }
              masters() {
                cd /proc && for pid in [0-9]*; do
                  if handles "$pid" && ! handles "$parent"; then printf '%s ' "$pid"; fi
                done
              }
              check() {
                while [ "$1" != -- ]; do shift; done
                shift
                [ $# -gt 0 ] && [ ! -s "$state/checking" ] || return 0
                [ -z "$timeout" ] || set -- timeout 20 "$@"
                echo yes >"$state/checking"
                "$@" &
                wait $!
                status=$?
                true >"$state/checking"
                [ $status = 0 ] && echo yes >"$state/check-works"
              }
              allowed() {
                case $held in
                  '' | ...............) ;;
                  ..............................)
                    held=
                    if [ "$refused" = force ]; then
                      log "leaving the verdict to $process, which keeps its old config if the new one is bad"
                      return 0
                    fi
                    ;;
                  *) return 1 ;;
                esac
                check "$@" && return 0
                if [ -s "$state/check-works" ]; then
                  log "refused the new config: its check failed, so $process keeps the old one"
                  return 1
                fi
                log "the check has never passed in this container; reloading without it"
              }
              send() {
                sent=''
                for pid in $pids; do kill -s "$signal" "$pid" && sent="$sent $pid"; done
                [ -n "$sent" ]
              }
              remember() { applied=$1 && echo "$1" >"$state/applied"; }
              sleep 0 2>/dev/null || give_up sleep
              for sum in sha256sum sha1sum md5sum cksum ''; do
                "$sum" </dev/null >/dev/null 2>&1 && break
              done
              [ -n "$sum" ] || give_up "sha256sum, sha1sum, md5sum or cksum"
              timeout=`timeout 5 echo yes 2>/dev/null`
              [ ! -s "$state/checking" ] || log "the check was killed, perhaps for memory; reloading without it"
              process=`printf %.15s "$process"`
              read -r applied 2>/dev/null <"$state/applied" || remember "`digest "$@"`"
              log "watching the config of $process"
              pids='' age='' held='' last=''
              while :; do
                now=`digest "$@"`
                [ "$now" = "$last" ] || held='' told=''
                last=$now age=$age.
                if [ -z "$pids" ] || [ "$now" != "$applied" ]; then
                  found=`masters`
                  if [ "$found" != "$pids" ]; then
                    age=
                    [ "$now" = "$applied" ] || applied=unknown
                  fi
                  if [ -n "$found" ] && [ -z "$pids" ] && [ "$now" = "$applied" ]; then
                    check "$@" || log "the check fails on the config that $process is running"
                  fi
                  pids=$found
                fi
                case $age in ...*) age=.. ;; esac
                if [ -z "$now" ] || [ "$now" = "$applied" ]; then
                  :
                elif [ -z "$pids" ]; then
                  [ -n "$told" ] || log "the config changed; waiting for a process named $process that handles $signal"
                  told=yes
                elif [ "$age" = .. ]; then
                  if ! allowed "$@"; then
                    held=$held.
                  elif [ "`digest "$@"`" != "$now" ]; then
                    log "the config changed again during its check"
                  elif send; then
                    remember "$now"
                    log "reloaded $process: sent $signal to$sent"
                  else
                    log "ERROR: cannot signal $process; this container must run as the same user"
                  fi
                fi
                pause "$seconds"
              done
            - watch
          args:
            - nginx
            - HUP
            - "2"
            - /.chartmend/state
            - force
            - /etc/nginx/conf.d
            - --
            - nginx
            - -t
            - -q
          env:
            - name: CHARTMEND_APP
              value: edge
          volumeMounts:
            - name: site
              mountPath: /etc/nginx/conf.d
              readOnly: true
            - name: chartmend-state
              mountPath: /.chartmend/state
      volumes:
        - name: site
          configMap: {name: site}
        - name: chartmend-state
          emptyDir:
            medium: Memory
      shareProcessNamespace: true
