package export_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/chartmend/chartmend/internal/export"
	"github.com/chartmend/chartmend/internal/subst"
)

func TestOnlyAComponentAddsObjects(t *testing.T) {
	assert.Contains(t, refused(t, export.Kustomization, chart, addService), "Service web-ws is new, and patches cannot add an object: use --as component")
	assert.Contains(t, refused(t, export.HelmRelease, chart, addService), "--disable some-rule")
}

func TestAHelmReleaseCannotPatchWhatComesFromCRDs(t *testing.T) {
	crd := func(source string) string {
		return source + "\napiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: a.example.com}\n"
	}
	for _, source := range []string{
		"# Source: web/crds/a.yaml", "# Source: crds/a.yaml", "# Source: web/charts/crds/crds/a.yaml",
		"# Source: web/crds/templates/a.yaml", "# Source: https://example.com/a.yaml", "",
	} {
		assert.Contains(t, refused(t, export.HelmRelease, crd(source), annotateLast), "install.crds", source)
		exported(t, export.Kustomization, crd(source), annotateLast)
	}
	for _, source := range []string{"# Source: web/templates/crds/a.yaml", "# Source: web/charts/crds/templates/a.yaml"} {
		assert.Empty(t, exported(t, export.HelmRelease, crd(source), annotateLast).Notes)
	}
}

func TestAHelmReleaseNotesWhatItsPostRendererMayNotGet(t *testing.T) {
	hook := object("batch/v1", "Job", "name: migrate, annotations: {helm.sh/hook: pre-install}")
	assert.Contains(t, exported(t, export.HelmRelease, hook, annotateLast).Notes[0], "Job migrate is a Helm hook")
	beside := "# Source: web/templates/web.yaml\n" + chart
	assert.Contains(t, exported(t, export.HelmRelease, beside, annotateLast).Notes[0], "ConfigMap shop/site names no template")
}

func TestWhatKustomizeRefusesCannotBePatched(t *testing.T) {
	twice := object("v1", "Service", "name: web, name: web")
	assert.Contains(t, refused(t, export.Component, twice, func(o objects) edits {
		return edits{o[0].Root().DuplicateKeys()[0].DropEarlier()}
	}), "the key metadata.name twice")

	assert.Contains(t, refused(t, export.Component, object("v1", "ConfigMap", "name: tcp")+"data: {5432: db}\n", annotateLast), "not a string")

	service := object("v1", "Service", "name: web")
	assert.Contains(t, refused(t, export.Component, service+service, annotateLast), "Service web, since it is in the input twice")
}

func TestAFieldThatKustomizeCannotBuildIsNotCalledOurBug(t *testing.T) {
	rename := func(o objects) edits { return edits{o[1].Get("metadata", "name").Set("other")} }
	for _, field := range []string{"volumes: none", "volumes: [site]", "imagePullSecrets: [registry]"} {
		message := refused(t, export.Component, edited(t, chart, "containers:", field+"\n      containers:"), rename)
		assert.Contains(t, message, "kustomize cannot build Deployment shop/web, with or without the patches")
		assert.NotContains(t, message, "bug")
	}
}

func TestNoPatchFindsAnObjectWithARandomName(t *testing.T) {
	render := func(suffix, hook string) string {
		return chart + object("v1", "Pod", "name: hook-"+suffix+", annotations: {helm.sh/hook: "+hook+"}")
	}
	exportOf := func(hook string, r repair) error {
		first := render("abcde", hook)
		result := mend(t, load(t, first), r)
		result.Delivery.Renders = [2][]byte{[]byte(first), []byte(render("vwxyz", hook))}
		_, err := export.New(result, export.Component, nil)
		return err
	}
	assert.ErrorContains(t, exportOf("post-install", annotateLast), "Pod hook-abcde gets another name in each render")
	assert.ErrorContains(t, exportOf("test", func(o objects) edits { return edits{o[2].Remove()} }), "skipTests: true")
	assert.NoError(t, exportOf("test", plainProbe), "it needs no patch")
}

func TestARewrittenSecretIsRefusedWithItsOwnRemedy(t *testing.T) {
	secret := object("v1", "Secret", "name: db") + "stringData: {host: '${HOST}', pin: 1234, password: a$$b}\n"
	message := refused(t, export.Component, secret, func(o objects) edits {
		return edits{
			o[0].Get("stringData", "password").Set("a$$$$b").OverVariable(),
			o[0].Get("metadata", "annotations", subst.MarkKey).Set(subst.MarkEscaped),
		}
	})
	assert.Contains(t, message, "move your variable to another Secret")
	assert.NotContains(t, message, "a$$")

	result := mend(t, load(t, secret), annotateLast, func(o objects) edits { return edits{o[0].Get("stringData", "pin").Set("1234")} })
	result.Findings[1].Rule = "wrong-type"
	_, err := export.New(result, export.Component, nil)
	assert.ErrorContains(t, err, "--disable wrong-type")
	assert.NotContains(t, err.Error(), "some-rule")
}

func TestMovingAnAccountMustNotMoveItsGrants(t *testing.T) {
	binding := func(subject string) string {
		return object("v1", "ServiceAccount", "name: web") + object("rbac.authorization.k8s.io/v1", "RoleBinding", "name: web") +
			"subjects: [{kind: ServiceAccount, name: web" + subject + "}]\n"
	}
	move := func(o objects) edits {
		return edits{o[0].Get("metadata", "namespace").Set("shop"), o[1].Get("metadata", "namespace").Set("shop")}
	}
	exported(t, export.Component, binding(""), move)
	exported(t, export.Component, binding(", namespace: shop"), move)
	assert.Contains(t, refused(t, export.Component, binding(", namespace: default"), move),
		"RoleBinding shop/web refers to ServiceAccount default/web, and kustomize would point it at ServiceAccount shop/web")
}

func TestASecretsValueIsNeverExported(t *testing.T) {
	const password, encoded = "hunter2hunter2", "aHVudGVyMmh1bnRlcjI="
	secret := object("v1", "Secret", "name: db") + "data: {password: " + encoded + "}\nstringData: {user: MODE-user}\n"
	text := edited(t, chart, "--quiet", "--dsn=root:"+password+"@db") + secret
	for name, r := range map[string]repair{
		"it is changed":   func(o objects) edits { return edits{o[2].Get("stringData", "user").Set("a")} },
		"a fix copies it": func(o objects) edits { return edits{app(o).Get("command").Set(app(o).Get("args"))} },
		"the Secret is new": func(o objects) edits {
			return edits{o[0].AddBeside(load(t, edited(t, secret, "db", "copy")).Objects()[0].Root())}
		},
	} {
		t.Run(name, func(t *testing.T) {
			message := refused(t, export.Component, text, r)
			assert.Contains(t, message, "commit the output of chartmend fix")
			assert.NotContains(t, message, password)
			assert.NotContains(t, message, encoded)
		})
	}

	for name, r := range map[string]repair{
		"its metadata is patched":  annotateLast,
		"a checksum rests on it":   func(o objects) edits { return append(plainProbe(o), o[2].Get("data").Require()) },
		"a fix rests on all of it": func(o objects) edits { return append(annotateLast(o), o[2].Root().Require()) },
		"a guard could quote it":   func(o objects) edits { return edits{app(o).Get("args").Append("--watch")} },
		"it is removed":            func(o objects) edits { return edits{o[2].Remove()} },
		"one of its keys goes":     func(o objects) edits { return edits{o[2].Get("data", "password").Delete()} },
		"its values move":          func(o objects) edits { return edits{o[2].Get("data").Rename("other")} },
	} {
		t.Run("no value is needed when "+name, func(t *testing.T) {
			patches := string(exported(t, export.Component, text, r).Text)
			assert.NotContains(t, patches, password)
			assert.NotContains(t, patches, encoded)
		})
	}
	t.Run("and a default password may be a container's name", func(t *testing.T) {
		named := edited(t, chart, "name: app", "name: postgres") + object("v1", "Secret", "name: db") + "stringData: {password: postgres}\n"
		exported(t, export.Component, named, plainProbe)
	})
}
