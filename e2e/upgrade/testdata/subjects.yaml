# The objects that the random changes start from, and the values that their fields may take.
setup:
- {apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}
- {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: grows}, provisioner: example.com/a, allowVolumeExpansion: true}
- {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fixed}, provisioner: example.com/a}
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: queues.example.com}
  spec:
    group: example.com
    names: {kind: Queue, plural: queues}
    scope: Namespaced
    versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              x-kubernetes-validations: [{rule: self.region == oldSelf.region}]
              properties:
                size: {type: integer}
                region: {type: string, default: eu}
                engine: {type: string, x-kubernetes-validations: [{rule: self == oldSelf}]}
                zones: {type: array, maxItems: 9, x-kubernetes-list-type: set, items: {type: string, maxLength: 9}, x-kubernetes-validations: [{rule: self == oldSelf}]}
                store: {type: object, properties: {size: {type: integer}, class: {type: string, default: slow}}, x-kubernetes-validations: [{rule: self == oldSelf}]}
                shards:
                  type: array
                  maxItems: 9
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name]
                    properties:
                      name: {type: string}
                      kind: {type: string, maxLength: 9, x-kubernetes-validations: [{rule: self == oldSelf}]}
subjects:
- object: {apiVersion: apps/v1, kind: Deployment, spec: {selector: {matchLabels: {a: x}}, template: {metadata: {labels: {a: x, b: x}}, spec: {containers: [{name: a, image: "app:1"}]}}}}
  fields:
  - {at: spec.selector, values: [{matchLabels: {a: x, b: x}}, {matchLabels: {a: x}, matchExpressions: []}, {matchExpressions: [{key: a, operator: Exists}]}]}
  - {at: spec.template.spec.containers.0.image, values: ["app:2"]}
  - {at: spec.strategy, values: [{}, {type: Recreate}, {type: RollingUpdate}, {rollingUpdate: {}}, {rollingUpdate: {maxSurge: 1}}]}
  - {at: spec.replicas, values: [2]}
- object: {apiVersion: apps/v1, kind: DaemonSet, spec: {selector: {matchLabels: {a: x}}, template: {metadata: {labels: {a: x, b: x}}, spec: {containers: [{name: a, image: "app:1"}]}}}}
  fields:
  - {at: spec.selector, values: [{matchLabels: {a: x, b: x}}, {matchLabels: {a: x}, matchExpressions: []}, {matchExpressions: [{key: a, operator: Exists}]}]}
  - {at: spec.template.spec.containers.0.image, values: ["app:2"]}
  - {at: spec.updateStrategy, values: [{type: OnDelete}, {type: RollingUpdate}]}
- object: {apiVersion: apps/v1, kind: StatefulSet, spec: {selector: {matchLabels: {a: x}}, template: {metadata: {labels: {a: x, b: x}}, spec: {containers: [{name: a, image: "app:1"}]}}}}
  fields:
  - {at: spec.selector, values: [{matchLabels: {a: x, b: x}}, {matchLabels: {a: x}, matchExpressions: []}, {matchExpressions: [{key: a, operator: Exists}]}]}
  - {at: spec.template.spec.containers.0.image, values: ["app:2"]}
  - {at: spec.serviceName, values: ["", s, t]}
  - {at: spec.podManagementPolicy, values: [OrderedReady, Parallel]}
  - {at: spec.revisionHistoryLimit, values: [3]}
  - {at: spec.updateStrategy, values: [{}, {type: OnDelete}, {type: RollingUpdate}, {rollingUpdate: {partition: 1}}]}
- object: {apiVersion: apps/v1, kind: StatefulSet, spec: {selector: {matchLabels: {a: x}}, template: {metadata: {labels: {a: x, b: x}}, spec: {containers: [{name: a, image: "app:1"}]}}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}
  fields:
  - {at: spec.volumeClaimTemplates, values: [[],
      [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}}],
      [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}],
      [{metadata: {name: d, annotations: {}}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}],
      [{metadata: {name: d, labels: {a: b}}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}],
      [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, volumeMode: Filesystem}}],
      [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, storageClassName: ""}}],
      [{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]]}
  - {at: spec.replicas, values: [2]}
- object: {apiVersion: batch/v1, kind: Job, spec: {template: {metadata: {labels: {a: x, b: x}}, spec: {restartPolicy: Never, containers: [{name: a, image: "app:1"}]}}}}
  fields:
  - {at: spec.template.spec.containers.0.image, values: ["app:2", app]}
  - {at: spec.template.spec.containers.0.imagePullPolicy, values: [IfNotPresent, Always]}
  - {at: spec.template.spec.containers.0.env, values: [[], [{name: A, value: ""}], [{name: A}], [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}], [{name: A, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.name}}}]]}
  - {at: spec.template.spec.containers.0.resources, values: [{}, {limits: {cpu: 1}}, {limits: {cpu: 1000m}}, {limits: {cpu: 1}, requests: {cpu: 1}}]}
  - {at: spec.template.spec.containers.0.securityContext, values: [{}, {privileged: false}]}
  - {at: spec.template.spec.containers.0.stdin, values: [false, true]}
  - {at: spec.template.spec.containers.0.ports, values: [[{containerPort: 80}], [{containerPort: 80, protocol: TCP}]]}
  - {at: spec.template.spec.containers.0.livenessProbe, values: [{httpGet: {port: 80}}, {httpGet: {port: 80, path: /, scheme: HTTP}, periodSeconds: 10}]}
  - {at: spec.template.spec.containers.0.terminationMessagePolicy, values: [File]}
  - {at: spec.template.spec.securityContext, values: [{}, {runAsUser: 0}]}
  - {at: spec.template.spec.dnsPolicy, values: [ClusterFirst, Default]}
  - {at: spec.template.spec.terminationGracePeriodSeconds, values: [30, 5]}
  - {at: spec.template.spec.nodeSelector, values: [{}, {a: b}]}
  - {at: spec.template.spec.tolerations, values: [[], [{key: a, operator: Exists}]]}
  - {at: spec.template.spec.enableServiceLinks, values: [true, false]}
  - {at: spec.template.spec.volumes, values: [[{name: v}], [{name: v, emptyDir: {}}], [{name: v, secret: {secretName: s}}], [{name: v, secret: {secretName: s, defaultMode: 420}}]]}
  - {at: spec.template.metadata.annotations, values: [{}, {a: b}]}
  - {at: spec.suspend, values: [true]}
- object: {apiVersion: batch/v1, kind: Job, spec: {template: {metadata: {labels: {a: x, b: x}}, spec: {restartPolicy: Never, containers: [{name: a, image: "app:1"}]}}}}
  fields:
  - {at: spec.completions, values: [1, 3]}
  - {at: spec.parallelism, values: [1, 3]}
  - {at: spec.completionMode, values: [NonIndexed, Indexed]}
  - {at: spec.backoffLimit, values: [1]}
  - {at: spec.managedBy, values: [example.com/x]}
  - {at: spec.podFailurePolicy, values: [{rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}]}]}
- object: {apiVersion: v1, kind: Pod, spec: {containers: [{name: a, image: "app:1"}]}}
  fields:
  - {at: spec.containers.0.image, values: ["app:2", app]}
  - {at: spec.containers.0.imagePullPolicy, values: [IfNotPresent, Always]}
  - {at: spec.containers.0.env, values: [[], [{name: A, value: ""}], [{name: A}], [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}], [{name: A, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.name}}}]]}
  - {at: spec.containers.0.resources, values: [{}, {limits: {cpu: 1}}, {limits: {cpu: 1000m}}, {limits: {cpu: 1}, requests: {cpu: 1}}]}
  - {at: spec.containers.0.securityContext, values: [{}, {privileged: false}]}
  - {at: spec.containers.0.stdin, values: [false, true]}
  - {at: spec.containers.0.ports, values: [[{containerPort: 80}], [{containerPort: 80, protocol: TCP}]]}
  - {at: spec.containers.0.livenessProbe, values: [{httpGet: {port: 80}}, {httpGet: {port: 80, path: /, scheme: HTTP}, periodSeconds: 10}]}
  - {at: spec.containers.0.terminationMessagePolicy, values: [File]}
  - {at: spec.securityContext, values: [{}, {runAsUser: 0}]}
  - {at: spec.dnsPolicy, values: [ClusterFirst, Default]}
  - {at: spec.terminationGracePeriodSeconds, values: [30, 5]}
  - {at: spec.nodeSelector, values: [{}, {a: b}]}
  - {at: spec.tolerations, values: [[], [{key: a, operator: Exists}]]}
  - {at: spec.enableServiceLinks, values: [true, false]}
  - {at: spec.volumes, values: [[{name: v}], [{name: v, emptyDir: {}}], [{name: v, secret: {secretName: s}}], [{name: v, secret: {secretName: s, defaultMode: 420}}]]}
  - {at: spec.activeDeadlineSeconds, values: [5, 9]}
- object: {apiVersion: v1, kind: Service, spec: {ports: [{port: 80}]}}
  fields:
  - {at: spec.clusterIP, values: [None, ""]}
  - {at: spec.type, values: [ClusterIP, NodePort, LoadBalancer]}
  - {at: spec.selector, values: [{a: b}]}
  - {at: spec.sessionAffinity, values: [ClientIP]}
- object: {apiVersion: v1, kind: Service, spec: {type: LoadBalancer, ports: [{port: 80}]}}
  fields:
  - {at: spec.loadBalancerClass, values: [example.com/a, example.com/b]}
  - {at: spec.externalTrafficPolicy, values: [Local, Cluster]}
  - {at: spec.type, values: [ClusterIP]}
- object: {apiVersion: v1, kind: PersistentVolumeClaim, spec: {storageClassName: grows, accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}
  fields:
  - {at: spec.resources.requests.storage, values: [1Gi, 2048Mi, 3Gi]}
  - {at: spec.storageClassName, values: [fixed, ""]}
  - {at: spec.accessModes, values: [[ReadWriteMany]]}
  - {at: spec.volumeMode, values: [Filesystem, Block]}
  - {at: spec.selector, values: [{matchLabels: {a: b}}]}
  - {at: metadata.labels, values: [{a: b}]}
- object: {apiVersion: v1, kind: PersistentVolume, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /a}}}
  fields:
  - {at: spec.hostPath, values: [{path: /b}, {path: /a, type: ""}]}
  - {at: spec.capacity.storage, values: [2Gi]}
  - {at: spec.volumeMode, values: [Filesystem, Block]}
  - {at: spec.storageClassName, values: [x]}
  - {at: spec.nodeAffinity, values: [{required: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}]}
- object: {apiVersion: v1, kind: Secret, data: {a: YQ==}}
  fields:
  - {at: type, values: [Opaque, example.com/x]}
  - {at: immutable, values: [true, false]}
  - {at: data, values: [{a: Yg==}, {a: YQ==, b: ""}]}
  - {at: metadata.labels, values: [{a: b}]}
- object: {apiVersion: v1, kind: ConfigMap, immutable: true, data: {a: b}}
  fields:
  - {at: immutable, values: [false]}
  - {at: data, values: [{a: c}, {}]}
  - {at: binaryData, values: [{}, {b: YQ==}]}
  - {at: metadata.labels, values: [{a: b}]}
- object: {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, roleRef: {kind: Role, name: a}}
  fields:
  - {at: roleRef.apiGroup, values: [rbac.authorization.k8s.io]}
  - {at: roleRef.kind, values: [ClusterRole]}
  - {at: roleRef.name, values: [b]}
  - {at: subjects, values: [[{kind: User, name: u}]]}
- object: {apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: example.com/a}
  fields:
  - {at: provisioner, values: [example.com/b]}
  - {at: parameters, values: [{}, {a: b}]}
  - {at: reclaimPolicy, values: [Delete, Retain]}
  - {at: volumeBindingMode, values: [Immediate, WaitForFirstConsumer]}
  - {at: allowVolumeExpansion, values: [true]}
- object: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, spec: {podInfoOnMount: false}}
  fields:
  - {at: spec.attachRequired, values: [true, false]}
  - {at: spec.volumeLifecycleModes, values: [[Persistent], [Ephemeral]]}
  - {at: spec.podInfoOnMount, values: [true]}
  - {at: spec.fsGroupPolicy, values: [File]}
- object: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, value: 1}
  fields:
  - {at: value, values: [2]}
  - {at: preemptionPolicy, values: [PreemptLowerPriority, Never]}
  - {at: description, values: [a]}
- object: {apiVersion: v1, kind: ResourceQuota, spec: {hard: {pods: 9000}}}
  fields:
  - {at: spec.scopes, values: [[], [BestEffort], [BestEffort, Terminating], [Terminating, BestEffort]]}
  - {at: spec.hard.pods, values: [9001]}
- object: {apiVersion: example.com/v1, kind: Queue, spec: {size: 1}}
  fields:
  - {at: spec.size, values: [2]}
  - {at: spec.region, values: [eu, us]}
  - {at: spec.engine, values: [disk, memory]}
  - {at: spec.zones, values: [[a, b], [b, a], [a]]}
  - {at: spec.store, values: [{size: 1}, {size: 1, class: slow}, {size: 1, class: fast}]}
  - {at: spec.shards, values: [[{name: a, kind: x}], [{name: a, kind: z}], [{name: b, kind: z}, {name: a, kind: x}]]}
