package crdregex

import (
	"fmt"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/chartmend/chartmend/internal/subst"
)

// Flux describes the variable substitution (postBuild) that Flux runs after the build.
type Flux struct {
	// Variables names your own variables: the ${...} that are meant to be substituted.
	// They are left as they are, and their object is not opted out of substitution.
	// Listing them, even as [], lets for: flux shield all other $ text.
	Variables []string `json:"variables,omitzero"`

	// Protect selects objects, such as dashboards and scripts, to opt out of substitution.
	Protect []types.Selector `json:"protect,omitempty"`
}

// Validate refuses a name that Flux lets no variable have.
func (f Flux) Validate() error {
	for i, name := range f.Variables {
		if !subst.ValidName(name) {
			return fmt.Errorf("variables[%d]: %q is not a variable's name; write it without ${}, in letters, digits and underscores, with no digit first", i, name)
		}
	}
	return nil
}
