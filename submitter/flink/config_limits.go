package flink

import (
	"fmt"

	"go.yaml.in/yaml/v3"
)

// The limits hold with aliases followed, and nested keys joined.
const (
	maxConfigSize = 4 << 20
	maxYAMLNodes  = 20_000
	maxYAMLDepth  = 100
)

// boundedYAML parses a document that is safe to decode. The library compares each key of a map with every other, words
// an error for each pair that is equal, and counts an alias as one node however long its text.
func boundedYAML(data []byte) (*yaml.Node, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(data, &document); err != nil {
		return nil, err
	}
	return &document, new(yamlSize).add(&document, 0, 0)
}

type yamlSize struct{ nodes, bytes int }

func (s *yamlSize) add(node *yaml.Node, depth, keyLength int) error {
	line := node.Line
	node = resolved(node)
	s.nodes, s.bytes = s.nodes+1, s.bytes+keyLength+len(node.Value)
	switch {
	case depth > maxYAMLDepth:
		return fmt.Errorf("line %d: nested more than %d deep, or an alias contains itself", line, maxYAMLDepth)
	case s.nodes > maxYAMLNodes:
		return fmt.Errorf("line %d: more than %d keys and values", line, maxYAMLNodes)
	case s.bytes > maxConfigSize:
		return fmt.Errorf("line %d: more than %d MB with aliases and nested keys written out", line, maxConfigSize>>20)
	}
	keys := map[string]int{} // to their lines
	for i, child := range node.Content {
		length := keyLength
		if node.Kind == yaml.MappingNode && i%2 == 1 {
			length += len(node.Content[i-1].Value)
		} else if node.Kind == yaml.MappingNode {
			if first, repeated := keys[child.Value]; repeated {
				return fmt.Errorf("line %d: mapping key %q already defined at line %d", child.Line, child.Value, first)
			}
			keys[child.Value] = child.Line
		}
		if err := s.add(child, depth+1, length); err != nil {
			return err
		}
	}
	return nil
}
