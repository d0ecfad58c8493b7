package flink

import (
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// parseYAML reads config.yaml, whose nested keys are joined by dots.
func parseYAML(data []byte) (map[string]setting, error) {
	document, err := boundedYAML(data)
	if err != nil {
		return nil, err
	}
	var decoded any // decoding refuses a value that does not fit its tag
	if err := document.Decode(&decoded); err != nil {
		return nil, err
	}
	settings := map[string]setting{}
	if decoded == nil {
		return settings, nil
	}
	if document.Content[0].Kind != yaml.MappingNode {
		return nil, errors.New("it does not hold keys and values (missing space after ':'?)")
	}
	return settings, flatten(document.Content[0], "", settings)
}

func flatten(mapping *yaml.Node, prefix string, into map[string]setting) (err error) {
	for i := 0; i+1 < len(mapping.Content) && err == nil; i += 2 {
		name, value := mapping.Content[i], resolved(mapping.Content[i+1])
		switch key := prefix + name.Value; {
		case name.Tag == "!!merge":
			err = fmt.Errorf("line %d: Flink does not read YAML's merge key", name.Line)
		case value.Kind == yaml.MappingNode:
			err = flatten(value, key+".", into)
		case value.Kind == yaml.SequenceNode:
			into[key], err = sequenceSetting(value)
		case value.Tag != "!!null":
			into[key] = setting{text: value.Value, fromFile: true}
		}
	}
	return err
}

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// sequenceSetting keeps a list of maps as YAML text, which Flink parses when it needs the value.
func sequenceSetting(sequence *yaml.Node) (setting, error) {
	items := []string{}
	for _, item := range sequence.Content {
		if item = resolved(item); item.Kind != yaml.ScalarNode {
			var value any
			if err := sequence.Decode(&value); err != nil {
				return setting{}, err
			}
			text, err := yaml.Marshal(value)
			return setting{text: string(text), fromFile: true}, err
		}
		items = append(items, item.Value)
	}
	return setting{text: joinList(items), items: items, fromFile: true}, nil
}

func parseYAMLList(text string) (items []string, ok bool) {
	if strings.HasPrefix(strings.TrimSpace(text), "[") {
		document, err := boundedYAML([]byte(text))
		ok = err == nil && document.Decode(&items) == nil
	}
	return items, ok
}

// marshalYAML quotes every value, so that none is taken for a number or a null.
func (c *Config) marshalYAML() ([]byte, error) {
	quoted := func(text string) *yaml.Node {
		return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: text}
	}
	root := &yaml.Node{Kind: yaml.MappingNode}
	for _, key := range c.Keys() {
		s := c.settings[key]
		value := quoted(s.text)
		if s.items != nil {
			value = &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
			for _, item := range s.items {
				value.Content = append(value.Content, quoted(item))
			}
		}
		root.Content = append(root.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: key}, value)
	}
	return yaml.Marshal(root)
}
