package secret_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/chartmend/chartmend/internal/secret"
)

func TestAValueIsMaskedHoweverItIsQuoted(t *testing.T) {
	for name, c := range map[string]struct{ value, text, want string }{
		"as it is":         {"hunter2", "bad value hunter2 here", "bad value *** here"},
		"inside a word":    {"opensesame", "dsn=xopensesamex", "dsn=x***x"},
		"quoted twice":     {`a"b\c<`, strconv.Quote(strconv.Quote(`a"b\c<`)), `"\"***\""`},
		"as JSON":          {"a<b>c", `"a\u003cb\u003ec"`, `"***"`},
		"in base64":        {"hunter2", "data: aHVudGVyMg==", "data: ***"},
		"cut off by YAML":  {"opensesameplease", "cannot unmarshal !!str `openses...` into", "cannot unmarshal !!str `***` into"},
		"folded":           {"correct horse battery", "x: correct\n  horse battery\n", "x: ***\n"},
		"one line of many": {"user: a\npass: Tr0ub4dor", "unknown anchor 'Tr0ub4dor'", "unknown anchor '***'"},
		"after an escape":  {"abc", `"x\nabc"`, `"x\n***"`},
		"short":            {"1", "line 1: cannot decode `1`, or a=1", "line 1: cannot decode `***`, or a=***"},
		"as bytes":         {"", fmt.Sprintf("line %d", []byte("pw")), "line ***"},
	} {
		t.Run(name, func(t *testing.T) {
			var values secret.Values
			values.Add(c.value)
			assert.Equal(t, c.want, values.Mask(c.text))
		})
	}
}

func TestTheMessageStaysReadable(t *testing.T) {
	var values secret.Values
	for _, value := range []string{"1", "nginx", "sour", "the file was found at last"} {
		values.Add(value)
	}
	values.Keep("nginx/site.yaml")
	const text = "resources: nginx/site.yaml, line 1: no key found in file"
	assert.Equal(t, text, values.Mask(text))
}
