package manifest

// Walk yields v and every value below it, parents first: for found := range v.Walk.
func (v Value) Walk(yield func(Value) bool) { v.walk(yield) }

func (v Value) walk(yield func(Value) bool) bool {
	if !yield(v) {
		return false
	}
	for _, field := range v.Fields() {
		if !field.walk(yield) {
			return false
		}
	}
	for _, item := range v.All {
		if !item.walk(yield) {
			return false
		}
	}
	return true
}
