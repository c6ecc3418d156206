package main

import "slices"

// A shape is the part of a schema that chartmend checks. It has no prose.
type shape struct {
	Type       string            `json:"type,omitempty"`
	Default    any               `json:"default,omitempty"`
	Enum       []string          `json:"enum,omitempty"`
	Required   []string          `json:"required,omitempty"`
	Properties map[string]*shape `json:"properties,omitempty"`
	Items      *shape            `json:"items,omitempty"`
	Values     *shape            `json:"additionalProperties,omitempty"`
	Nullable   bool              `json:"nullable,omitempty"`
	Open       bool              `json:"x-kubernetes-preserve-unknown-fields,omitempty"`
	limits
}

type limits struct {
	Pattern   string  `json:"pattern,omitempty"`
	Minimum   float64 `json:"minimum,omitempty"`
	Maximum   float64 `json:"maximum,omitempty"`
	MinLength int     `json:"minLength,omitempty"`
	MaxLength int     `json:"maxLength,omitempty"`
	MinItems  int     `json:"minItems,omitempty"`
	MaxItems  int     `json:"maxItems,omitempty"`
}

// admit widens s to all that other accepts, since a cluster may run either release.
func (s *shape) admit(other *shape) {
	if s.Type != other.Type {
		*s = shape{}
		return
	}
	if s.limits != other.limits {
		s.limits = limits{}
	}
	if s.Default == nil {
		s.Default = other.Default
	}
	if s.Enum == nil || other.Enum == nil {
		s.Enum = nil
	} else {
		s.Enum = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.Enum, other.Enum))))
	}
	s.Nullable, s.Open = s.Nullable || other.Nullable, s.Open || other.Open
	s.Required = slices.DeleteFunc(s.Required, func(name string) bool { return !slices.Contains(other.Required, name) })
	for name, property := range other.Properties {
		if own := s.Properties[name]; own != nil {
			own.admit(property)
		} else {
			s.Properties[name] = property
		}
	}
	if s.Items != nil && other.Items != nil {
		s.Items.admit(other.Items)
	}
	if s.Values != nil && other.Values != nil {
		s.Values.admit(other.Values)
	}
}
