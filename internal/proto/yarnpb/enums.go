// Package yarnpb has the messages of YARN's protocols.
package yarnpb

import (
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// Word is an enum value in Hadoop's spelling, as W: APP_NEW_SAVING gives NEW_SAVING. An unset value gives "".
func Word[W ~string, E protoreflect.Enum](value *E) W {
	if value == nil {
		return ""
	}
	found := (*value).Descriptor().Values().ByNumber((*value).Number())
	if found == nil {
		return ""
	}
	return W(withoutPrefix(found))
}

// Value is the reverse of [Word]. It is nil for a word that the enum lacks.
func Value[E interface {
	~int32
	protoreflect.Enum
}, W ~string](word W) *E {
	values := E(0).Descriptor().Values()
	for i := range values.Len() {
		if withoutPrefix(values.Get(i)) == string(word) {
			return new(E(values.Get(i).Number()))
		}
	}
	return nil
}

func withoutPrefix(value protoreflect.EnumValueDescriptor) string {
	_, word, _ := strings.Cut(string(value.Name()), "_")
	return word
}
