# The sidecar's image. BASE must hold helm; the image of your Argo CD does.
ARG BASE
ARG CHARTMEND=localhost/chartmend:dev

FROM $CHARTMEND AS chartmend

FROM $BASE
COPY --from=chartmend /chartmend /usr/local/bin/
COPY plugin.yaml /home/argocd/cmp-server/config/
# The root is read-only, and a chart's dependencies are pulled into a cache.
ENV XDG_CACHE_HOME=/tmp/cache
USER 999
