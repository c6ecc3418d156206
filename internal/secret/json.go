package secret

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"strings"
)

// MaskJSON returns an object with the placeholder for each value of a Secret in it, at any depth: a
// ResourceSet or a release's values may hold one. Under data that is base64, so the Secret stays valid.
func MaskJSON(object []byte) ([]byte, error) {
	if !bytes.Contains(object, []byte(`"Secret"`)) {
		return object, nil
	}
	var root any
	decoder := json.NewDecoder(bytes.NewReader(object))
	decoder.UseNumber()
	if err := decoder.Decode(&root); err != nil {
		return nil, err
	}
	maskSecrets(root)
	return json.Marshal(root)
}

func maskSecrets(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			maskSecrets(item)
		}
	case map[string]any:
		for key, field := range value {
			if value["kind"] != "Secret" || !isObject(value) {
				maskSecrets(field)
				continue
			}
			switch key {
			case "apiVersion", "kind", "type", "immutable":
			case "metadata":
				metadata, _ := field.(map[string]any)
				annotations, _ := metadata["annotations"].(map[string]any)
				for name, text := range annotations {
					if text, _ := text.(string); strings.Contains(text, `"data"`) || strings.Contains(text, `"stringData"`) { // a copy, as kubectl keeps
						annotations[name] = Placeholder
					}
				}
			case "sops": // Flux drops it when it decrypts
				delete(value, key)
			case "data":
				value[key] = masked(field, base64.StdEncoding.EncodeToString([]byte(Placeholder)))
			default: // an unknown field may be data that is misspelt
				value[key] = masked(field, Placeholder)
			}
		}
	}
}

// isObject tells an object from a reference to one.
func isObject(fields map[string]any) bool {
	return fields["metadata"] != nil || fields["data"] != nil || fields["stringData"] != nil
}

func masked(value any, mask string) any {
	fields, ok := value.(map[string]any)
	if !ok && value != nil {
		return mask
	}
	for key := range fields {
		fields[key] = mask
	}
	return value
}
