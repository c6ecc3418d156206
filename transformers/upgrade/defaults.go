package upgrade

import (
	"cmp"
	"slices"
	"strings"

	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The server's defaulting is no library, so this file repeats it. e2e/upgrade compares the two.

func fill[T comparable](field *T, value T) { *field = cmp.Or(*field, value) }

func fillPointer[T any](field **T, value T) {
	if *field == nil {
		*field = &value
	}
}

func defaultClaims(claims *[]core.PersistentVolumeClaim) {
	*claims = append([]core.PersistentVolumeClaim{}, *claims...)
	for i := range *claims {
		claim := &(*claims)[i]
		claim.TypeMeta = meta.TypeMeta{}
		fill(&claim.Status.Phase, core.ClaimPending)
		fillPointer(&claim.Spec.VolumeMode, core.PersistentVolumeFilesystem)
	}
}

func defaultPodSpec(pod *core.PodSpec) {
	fill(&pod.DNSPolicy, core.DNSClusterFirst)
	fill(&pod.RestartPolicy, core.RestartPolicyAlways)
	fill(&pod.SchedulerName, core.DefaultSchedulerName)
	fill(&pod.ServiceAccountName, pod.DeprecatedServiceAccount)
	pod.DeprecatedServiceAccount = ""
	fillPointer(&pod.SecurityContext, core.PodSecurityContext{})
	fillPointer(&pod.TerminationGracePeriodSeconds, core.DefaultTerminationGracePeriodSeconds)
	for _, c := range containersOf(pod) {
		defaultContainer(c)
	}
	for i := range pod.Volumes {
		defaultVolume(&pod.Volumes[i].VolumeSource)
	}
}

func containersOf(pod *core.PodSpec) (all []*core.Container) {
	for _, list := range [][]core.Container{pod.Containers, pod.InitContainers} {
		for i := range list {
			all = append(all, &list[i])
		}
	}
	return all
}

func defaultContainer(c *core.Container) {
	name, _, hasDigest := strings.Cut(c.Image[strings.LastIndexByte(c.Image, '/')+1:], "@")
	if _, tag, _ := strings.Cut(name, ":"); tag == "latest" || tag == "" && !hasDigest {
		fill(&c.ImagePullPolicy, core.PullAlways)
	}
	fill(&c.ImagePullPolicy, core.PullIfNotPresent)
	fill(&c.TerminationMessagePath, core.TerminationMessagePathDefault)
	fill(&c.TerminationMessagePolicy, core.TerminationMessageReadFile)
	for i := range c.Ports {
		fill(&c.Ports[i].Protocol, core.ProtocolTCP)
	}
	for _, variable := range c.Env {
		if variable.ValueFrom != nil {
			defaultFieldRef(variable.ValueFrom.FieldRef)
		}
	}
	for _, probe := range []*core.Probe{c.LivenessProbe, c.ReadinessProbe, c.StartupProbe} {
		if probe == nil {
			continue
		}
		fill(&probe.TimeoutSeconds, 1)
		fill(&probe.PeriodSeconds, 10)
		fill(&probe.SuccessThreshold, 1)
		fill(&probe.FailureThreshold, 3)
		defaultHTTPGet(probe.HTTPGet)
		if probe.GRPC != nil {
			fillPointer(&probe.GRPC.Service, "")
		}
	}
	if c.Lifecycle != nil {
		for _, hook := range []*core.LifecycleHandler{c.Lifecycle.PostStart, c.Lifecycle.PreStop} {
			if hook != nil {
				defaultHTTPGet(hook.HTTPGet)
			}
		}
	}
}

func defaultHTTPGet(get *core.HTTPGetAction) {
	if get != nil {
		fill(&get.Path, "/")
		fill(&get.Scheme, core.URISchemeHTTP)
	}
}

func defaultFieldRef(ref *core.ObjectFieldSelector) {
	if ref != nil {
		fill(&ref.APIVersion, "v1")
	}
}

func defaultVolume(v *core.VolumeSource) {
	var files []core.DownwardAPIVolumeFile
	switch {
	case *v == core.VolumeSource{}:
		v.EmptyDir = &core.EmptyDirVolumeSource{}
	case v.Secret != nil:
		fillPointer(&v.Secret.DefaultMode, core.SecretVolumeSourceDefaultMode)
	case v.ConfigMap != nil:
		fillPointer(&v.ConfigMap.DefaultMode, core.ConfigMapVolumeSourceDefaultMode)
	case v.HostPath != nil:
		fillPointer(&v.HostPath.Type, core.HostPathUnset)
	case v.Ephemeral != nil && v.Ephemeral.VolumeClaimTemplate != nil:
		fillPointer(&v.Ephemeral.VolumeClaimTemplate.Spec.VolumeMode, core.PersistentVolumeFilesystem)
	case v.DownwardAPI != nil:
		fillPointer(&v.DownwardAPI.DefaultMode, core.DownwardAPIVolumeSourceDefaultMode)
		files = v.DownwardAPI.Items
	case v.Projected != nil:
		fillPointer(&v.Projected.DefaultMode, core.ProjectedVolumeSourceDefaultMode)
		for _, source := range v.Projected.Sources {
			if source.ServiceAccountToken != nil {
				fillPointer(&source.ServiceAccountToken.ExpirationSeconds, 3600)
			}
			if source.DownwardAPI != nil {
				files = slices.Concat(files, source.DownwardAPI.Items)
			}
		}
	}
	for _, file := range files {
		defaultFieldRef(file.FieldRef)
	}
}

// defaultPod adds what only a Pod gets, and not a template.
func defaultPod(pod *core.PodSpec) {
	defaultPodSpec(pod)
	fill(&pod.ServiceAccountName, "default")
	fillPointer(&pod.EnableServiceLinks, core.DefaultEnableServiceLinks)
	for _, c := range containersOf(pod) {
		for name, limit := range c.Resources.Limits {
			if _, requested := c.Resources.Requests[name]; !requested {
				if c.Resources.Requests == nil {
					c.Resources.Requests = core.ResourceList{}
				}
				c.Resources.Requests[name] = limit
			}
		}
		for i := range c.Ports {
			if pod.HostNetwork {
				fill(&c.Ports[i].HostPort, c.Ports[i].ContainerPort)
			}
		}
	}
}
