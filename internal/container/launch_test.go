package container_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/chartmend/chartmend/internal/container"
)

func TestALaunchShowsTheAppsArgumentsOrWhatHidesThem(t *testing.T) {
	image := container.Entrypoint{Programs: []string{"app"}, StartScripts: []string{"/start.sh"}, DefaultArgs: []string{"--default"}}
	for name, test := range map[string]struct {
		command, args []string
		want, hidden  string
	}{
		"the image's CMD":    {nil, nil, "--default", ""},
		"args alone":         {nil, []string{"serve", "-v"}, "serve -v", ""},
		"launchers":          {[]string{"tini", "--", "/start.sh", "/bin/app"}, []string{"-v"}, "-v", ""},
		"a script's end":     {[]string{"sh", "-c"}, []string{"cd /; exec app -v"}, "-v", ""},
		"flags in a script":  {[]string{"sh", "-c"}, []string{"app $FLAGS"}, "", "sh"},
		"a script that runs": {[]string{"bash", "-c", "app & wait"}, nil, "", "bash"},
		"another program":    {[]string{"/run.sh", "app"}, nil, "", "/run.sh"},
	} {
		launch := image.Launch(test.command, test.args, container.Env{})
		assert.Equal(t, test.want, strings.Join(launch.Args, " "), name)
		assert.Equal(t, test.hidden, launch.Hidden, name)
	}
}
