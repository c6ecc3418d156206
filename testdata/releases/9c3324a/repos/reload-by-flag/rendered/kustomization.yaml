resources: [site.yaml, feed.yaml]
components:
- chartmend
